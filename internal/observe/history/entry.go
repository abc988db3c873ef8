package history

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"linemill/internal/observe/profile"
)

// An Entry is the file of a job that this process runs.
type Entry struct {
	ID string

	store       Store
	file        *os.File
	host        string
	first, size int64 // the lengths of the first line, and of the file
}

// Begin gives a job its id and its file. The caller removes records and secrets
// from all profiles.
func (s Store) Begin(p *profile.Profile) (_ *Entry, err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	e := &Entry{store: s}
	// An id that is taken gives way to the next.
	for at := p.Started; e.file == nil; at = at.Add(100 * time.Microsecond) {
		e.ID = NewID(at)
		if e.file, err = os.OpenFile(s.path(e.ID), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	e.host, _ = os.Hostname() // Kill gets the same answer
	if err = lock(e.file); err == nil {
		err = e.Update(p)
	}
	if err != nil {
		e.Discard()
		return nil, err
	}
	e.first = e.size
	return e, nil
}

// Update replaces what is known of the job: all that follows the first line.
func (e *Entry) Update(p *profile.Profile) error {
	stored := *p
	stored.ID = e.ID
	line, err := json.Marshal(Job{&stored, e.host})
	if err != nil {
		return err
	}
	if _, err := e.file.WriteAt(append(line, '\n'), e.first); err != nil {
		return err
	}
	before := e.size
	e.size = e.first + int64(len(line)) + 1
	if e.size < before {
		return e.file.Truncate(e.size)
	}
	return nil
}

// End records how the job ended, and prunes older jobs.
func (e *Entry) End(p *profile.Profile) error {
	return errors.Join(e.Update(p), e.file.Close(), e.store.prune(e.ID, e.size > largeJob))
}

// Discard removes the entry of a command line that was refused.
func (e *Entry) Discard() {
	_ = os.Remove(e.file.Name()) // else pruning will
	_ = e.file.Close()
}
