package cache

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"linemill/engine"
	"linemill/internal/cache/depend"
	"linemill/internal/cache/store"
	"linemill/internal/cache/watch"
)

// A task is the cache's side of one map or reduce task: an [engine.CacheEntry].
type task struct {
	engine.Task
	cache      *Cache
	phase      *phase
	writeInput func(io.Writer) error

	began                   time.Time
	env                     []string
	input, key, keyWithName store.Key
	namedInInput            []string // the volatile variables that the input names

	saved     *store.Entry // nil on a miss
	caveat    string       // of the saved result
	reason    string       // why the lookup missed
	resultKey store.Key

	// If the task runs:
	recorder   *depend.Recorder // nil until it starts a command
	watcher    *watch.Watcher
	result     digest
	writer     *store.Writer // nil if the result is only digested
	whyNotKept error         // nil while the result may still be stored
}

func (t *task) Saved() *io.SectionReader {
	if t.saved == nil {
		return nil
	}
	return t.saved.SectionReader
}

func (t *task) ForkExec(path string, argv []string, attr *syscall.ProcAttr) (pid int, err error) {
	if t.recorder == nil {
		t.startRecording()
	}
	// The search along PATH was linemill's own, and so was not watched.
	if t.recorder.Search(argv[0]) != path {
		t.recorder.Untracked("ran " + path + ", which is no longer the first on PATH")
	}
	if t.watcher == nil {
		return syscall.ForkExec(path, argv, attr)
	}
	return t.watcher.ForkExec(path, argv, attr)
}

func (t *task) startRecording() {
	job := &t.cache.job
	t.recorder = t.cache.files.NewRecorder(t.phase.Commands)
	for _, variable := range os.Environ() { // as in sh -c "$MAPPER"
		_, value, _ := strings.Cut(variable, "=")
		t.recorder.Mention(value)
	}
	t.recorder.Mention(strings.Join(t.namedInInput, " ")) // the input may be commands
	for _, path := range job.Depends {
		t.recorder.Declare(path, job.Outputs)
	}
	if job.Watches {
		t.watcher = watch.New(t.recorder)
		return
	}
	for _, path := range t.phase.namedFiles { // one may be a script that --depends has left out
		t.recorder.Read(path)
	}
}

// Disturbance makes the task run again unwatched, unless that would repeat its side effects.
func (t *task) Disturbance() error {
	if t.watcher == nil {
		return nil
	}
	if t.watcher.Close(); !t.watcher.Disturbed() {
		return nil
	}
	t.watcher, t.whyNotKept = nil, errors.New("a task got a signal while it was watched, and ran again unwatched")
	if effect := t.recorder.Unfit(); effect != nil {
		return fmt.Errorf("%s, and it is not safe to try again, since %w; run the job without the cache", engine.ErrDisturbed.Error(), effect)
	}
	return engine.ErrDisturbed
}

func (t *task) NewResult() io.Writer {
	t.discardResult()
	t.result = newDigest("result")
	if t.whyNotKept != nil || t.recorder != nil && t.recorder.Unfit() != nil {
		return t.result
	}
	t.writer = t.cache.store.NewWriter()
	return io.MultiWriter(t.result, t.writer)
}

func (t *task) discardResult() {
	if t.writer != nil {
		t.writer.Discard()
		t.writer = nil
	}
}

func (t *task) Close(outcome engine.CacheOutcome) {
	if t.saved != nil {
		_ = t.saved.Close() // it was only read
	}
	if t.watcher != nil {
		t.watcher.Close()
	}
	switch outcome {
	case engine.Ran:
		t.resultKey = t.result.key()
		t.whyNotKept = t.keep()
	case engine.RanUnsaved:
		t.resultKey, t.whyNotKept = store.Key{}, errors.New("a task's result could not be read back")
	case engine.SkippedMany:
		t.resultKey, t.whyNotKept = store.Key{}, errors.New("a task skipped too many bad lines")
	}
	t.discardResult()
	if t.whyNotKept != nil { // the task may have written what others read
		t.phase.verdicts.Clear()
	}
	t.cache.count(t, outcome)
}

// keep stores the task's result, or returns the reason why not.
func (t *task) keep() (err error) {
	if t.whyNotKept != nil {
		return t.whyNotKept
	}
	var set depend.Set
	if t.recorder != nil {
		if set, err = t.recorder.Finish(); err != nil {
			return err
		}
	}
	if err := t.checkInput(); err != nil {
		return err
	}
	setKey, err := t.phase.saveSet(set)
	if err == nil {
		err = t.writer.Commit(t.resultKey)
	}
	if err == nil {
		err = t.addVariant(set, setKey)
	}
	return storeFailure(err)
}

// storeFailure leaves out the path, which is that of a temporary file.
func storeFailure(err error) error {
	if errors.Is(err, store.ErrFull) {
		return errors.New("the job's results do not all fit within --cache-size")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("the cache could not be written (%w)", errno)
	}
	return err
}
