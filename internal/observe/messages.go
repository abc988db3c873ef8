package observe

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"linemill/engine"
)

// maxHeld is how many lines of a task's stderr may wait, and how long each may be.
const maxHeld, maxHeldLine = 256, 1 << 10

// A messageDelay holds each task's stderr for a moment. A mapper with a fault usually fails in
// all its tasks at once, and only the first failure's last words are then shown, in one piece.
type messageDelay struct {
	next      func(engine.Event)
	held      map[int]*heldMessages // by worker
	hasFailed bool
}

type heldMessages struct {
	messages []engine.Message
	ticks    int // of progress, since the first
}

func delayMessages(next func(engine.Event)) func(engine.Event) {
	return (&messageDelay{next: next, held: map[int]*heldMessages{}}).observe
}

func (d *messageDelay) observe(event engine.Event) {
	switch e := event.(type) {
	case engine.Message:
		held := cmp.Or(d.held[e.Task.Worker], new(heldMessages))
		e.Line, d.held[e.Task.Worker] = bytes.Clone(e.Line), held
		if held.messages = append(held.messages, e); len(held.messages) > maxHeld || len(e.Line) > maxHeldLine {
			d.release(e.Task.Worker)
		}
		return
	case engine.Progress:
		for worker, held := range d.held {
			if held.ticks++; held.ticks > 2 {
				d.release(worker)
			}
		}
	case engine.TaskEnded:
		if e.Err != nil && d.hasFailed {
			delete(d.held, e.Task.Worker)
		}
		d.release(e.Task.Worker)
		d.hasFailed = d.hasFailed || e.Err != nil && !e.Retried && !errors.Is(e.Err, context.Canceled)
	}
	d.next(event)
}

func (d *messageDelay) release(worker int) {
	if held := d.held[worker]; held != nil {
		delete(d.held, worker)
		for _, message := range held.messages {
			d.next(message)
		}
	}
}
