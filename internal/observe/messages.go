package observe

// This file shows a traceback once. A mapper with a fault usually fails in all its tasks at once.

import (
	"bytes"
	"cmp"
	"slices"

	"linemill/engine"
)

const (
	// maxLines bounds the lines that are remembered, and those that wait in one task.
	maxLines, maxLine = 256, 1 << 10
	// heldTicks of progress are time enough for a command to exit after its last words.
	heldTicks = 20
)

// An echoFilter holds back a task's stderr from the first line that another task has written
// too. If the task then fails, those echoes are dropped. Else all comes out, a little later.
type echoFilter struct {
	next    func(engine.Event)
	writers map[string]engine.Task // of the lines that have come out
	held    map[int]*heldMessages  // by worker
}

type heldMessages struct {
	messages []engine.Message
	ticks    int
}

func withoutEchoes(next func(engine.Event)) func(engine.Event) {
	return (&echoFilter{next: next, writers: map[string]engine.Task{}, held: map[int]*heldMessages{}}).observe
}

func (f *echoFilter) observe(event engine.Event) {
	switch e := event.(type) {
	case engine.Message:
		f.take(e)
		return
	case engine.Progress:
		for worker, held := range f.held {
			if held.ticks++; held.ticks > heldTicks {
				f.release(worker)
			}
		}
	case engine.TaskEnded:
		if held := f.held[e.Task.Worker]; held != nil && e.Err != nil && !e.Retried {
			held.messages = slices.DeleteFunc(held.messages, f.isEcho)
		}
		f.release(e.Task.Worker)
	}
	f.next(event)
}

func (f *echoFilter) isEcho(m engine.Message) bool {
	writer, isKnown := f.writers[string(m.Line)]
	return isKnown && writer != m.Task
}

func (f *echoFilter) take(m engine.Message) {
	held := f.held[m.Task.Worker]
	if held == nil && !f.isEcho(m) {
		if len(f.writers) == maxLines {
			clear(f.writers)
		}
		if len(m.Line) <= maxLine {
			f.writers[string(m.Line)] = m.Task
		}
		f.next(m)
		return
	}
	held, m.Line = cmp.Or(held, new(heldMessages)), bytes.Clone(m.Line)
	if held.messages, f.held[m.Task.Worker] = append(held.messages, m), held; len(held.messages) > maxLines || len(m.Line) > maxLine {
		f.release(m.Task.Worker)
	}
}

func (f *echoFilter) release(worker int) {
	if held := f.held[worker]; held != nil {
		delete(f.held, worker)
		for _, m := range held.messages {
			f.next(m)
		}
	}
}
