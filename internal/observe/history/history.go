// Package history keeps the profiles of a user's running and recent jobs.
//
// Each job is one file of two lines of JSON. The first is written at the start.
// The second is overwritten as the job goes on, and when it ends; a reader that
// finds it torn falls back on the first. Nothing is synced, since a job must not
// wait for its history. docs/observing.md describes the format.
//
// A running job holds a POSIX lock on its file. The kernel drops that however
// the process ends, and tells others who holds it. So no process id is stored,
// and none can be mistaken for a later process's.
package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linemill/internal/message"
	"linemill/internal/observe/profile"
	"linemill/internal/userdir"
)

const (
	suffix = ".jsonl"
	// lastID stands for the id of the job that started last.
	lastID = "last"
)

// A Store is a directory of jobs.
type Store struct{ dir string }

// Default returns the user's own store, which may not exist yet.
func Default() (Store, error) {
	dir, err := userdir.State()
	if err != nil {
		return Store{}, fmt.Errorf("there is no place for the history of jobs: %w", err)
	}
	return Store{filepath.Join(dir, "jobs")}, nil
}

// A Job is a line of a job's file.
type Job struct {
	*profile.Profile
	// Host is where it ran. A home may be shared by several.
	Host string `json:"host"`
}

// NewID returns the id of a job that starts at t. Ids sort by time, and are what
// Hadoop's have after "job_".
func NewID(t time.Time) string {
	return strings.Replace(t.UTC().Format("20060102150405.0000"), ".", "_", 1)
}

func isID(id string) bool {
	return len(id) == len("20060102150405_0000") && strings.Trim(id, "0123456789_") == ""
}

func (s Store) path(id string) string { return filepath.Join(s.dir, id+suffix) }

// ids returns the ids of all jobs, the newest first.
func (s Store) ids() (ids []string, err error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range slices.Backward(entries) {
		if id, ok := strings.CutSuffix(entry.Name(), suffix); ok && isID(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// All returns the jobs, the newest first. It tells warn of those that it cannot read.
func (s Store) All(warn func(error)) (jobs []*Job, err error) {
	ids, err := s.ids()
	for _, id := range ids {
		if job, err := s.read(id); err == nil {
			jobs = append(jobs, job)
		} else if !errors.Is(err, fs.ErrNotExist) {
			warn(err)
		}
	}
	return jobs, err
}

// An UnknownError is an id that names no job.
type UnknownError struct{ ID string }

func (e *UnknownError) Error() string {
	if e.ID == lastID {
		return "there are no jobs in the history"
	}
	return fmt.Sprintf("there is no job %q in the history", e.ID)
}

// Find returns the job with the given id, which may be "last" or start with "job_".
func (s Store) Find(name string) (_ *Job, err error) {
	var ids []string
	if id := strings.TrimPrefix(name, "job_"); isID(id) {
		ids = []string{id}
	} else if name == lastID {
		if ids, err = s.ids(); err != nil {
			return nil, err
		}
	}
	for _, id := range ids {
		if job, err := s.read(id); !errors.Is(err, fs.ErrNotExist) {
			return job, err
		}
	}
	return nil, message.WithHint(&UnknownError{name}, "linemill jobs lists the running and recent ones")
}

func (s Store) read(id string) (*Job, error) {
	// The lock is tried first: a job that has let go of it has written its end.
	_, isRunning := s.holder(id)
	data, err := os.ReadFile(s.path(id))
	if err != nil {
		return nil, err
	}
	if len(data) == 0 { // it is just being made, or the disk was full
		return nil, fs.ErrNotExist
	}
	first, second, _ := bytes.Cut(data, []byte("\n"))
	second, _, _ = bytes.Cut(second, []byte("\n"))
	var format struct{ Version int }
	if json.Unmarshal(first, &format) == nil && format.Version > profile.Version {
		return nil, fmt.Errorf("%s has format version %d, and this linemill reads up to %d; use a newer one", s.path(id), format.Version, profile.Version)
	}
	for _, line := range [][]byte{second, first} {
		job := &Job{Profile: new(profile.Profile)}
		if json.Unmarshal(line, job) != nil || job.Version < 1 {
			continue
		}
		job.ID = id
		if job.State == profile.Running && !isRunning {
			job.State = profile.Lost
		}
		return job, nil
	}
	return nil, fmt.Errorf("%s is damaged; remove it", s.path(id))
}
