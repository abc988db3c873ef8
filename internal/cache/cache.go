// Package cache keeps the results of a job's tasks, so that a later job need not run
// them again. It is the [engine.Cache] behind run --cache.
//
// A result depends on two kinds of things. Those known before the task runs make its
// key: this build, the job's settings, the environment, and the task's input. The files
// that its commands read are known only afterwards, from watching them. So a key leads
// to a few variants, each with a set of dependencies, and the variant whose set still
// holds is reused:
//
//	key → variants ─┬→ dependencies, which most tasks of a phase share
//	                └→ result, named by its own digest
//
// The input file's name is not in the key, so a renamed log is found again. A result that
// may depend on that name, or on the task's number, goes under a second key that has the name.
//
// A reduce task's input is the map tasks' results, so its key is made of their digests.
//
// When in doubt, the task runs. docs/cache.md has the promise and its limits.
package cache

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"linemill/engine"
	"linemill/internal/cache/depend"
	"linemill/internal/cache/store"
)

// A Job is what the cache must know of a job, besides its tasks' input.
type Job struct {
	Map, Reduce Step
	// Env returns the variables that a task gets on top of this process's.
	Env func(engine.Task) []string

	// Watches says that commands can be watched here.
	Watches bool
	// Depends are files and directories that count as read by every command.
	Depends []string
	// Outputs are the job's own files, which do not count as part of a directory in Depends.
	Outputs []fs.FileInfo
}

// A Step is what all map tasks, or all reduce tasks, have in common.
type Step struct {
	// Settings are the flags and other facts that could change a task's result.
	Settings []Setting
	// Commands is the text of the commands that a task runs; "" if it has only built-ins.
	Commands string
}

// A Setting has a name that can start a sentence: "--map changed". Its value is never stored.
type Setting struct{ Name, Value string }

// A Cache serves one run of a job.
type Cache struct {
	job    Job
	began  time.Time
	store  *store.Store
	files  *depend.Files
	phases map[engine.Phase]*phase

	mu         sync.Mutex
	mapResults map[int]store.Key // by task; zero for one that has no digest
	summary    summary
}

// New returns a cache that keeps the job's results in s.
func New(job Job, s *store.Store) (*Cache, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	build, err := buildDigest()
	if err != nil {
		return nil, fmt.Errorf("linemill cannot read its own program: %w", err)
	}
	c := &Cache{job: job, began: time.Now(), store: s, files: &depend.Files{Dir: dir, TempDirs: tempDirs(job.Env(engine.Task{}))}, mapResults: map[int]store.Key{}}
	c.phases = map[engine.Phase]*phase{
		engine.Mapping:  c.newPhase(engine.Mapping, job.Map, build),
		engine.Reducing: c.newPhase(engine.Reducing, job.Reduce, build),
	}
	return c, nil
}

// tempDirs returns the temporary directories of tasks that get the given variables.
func tempDirs(env []string) (dirs []string) {
	own, _ := lookUpVariable(env, "TMPDIR")
	for _, dir := range []string{cmp.Or(own, "/tmp"), "/tmp", "/var/tmp", "/dev/shm"} {
		dir, _ = filepath.Abs(dir) // New has found the working directory
		if dir, err := filepath.EvalSymlinks(dir); err == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Open implements [engine.Cache].
func (c *Cache) Open(_ context.Context, t engine.Task, writeInput func(io.Writer) error) engine.CacheEntry {
	task := &task{Task: t, cache: c, phase: c.phases[t.Phase], writeInput: writeInput}
	if task.whyNotKept = task.makeKey(); task.whyNotKept == nil {
		task.lookUp()
	}
	return task
}
