// Package progress shows a job on a terminal: a [Bar] while it runs, and a
// [Summary] when it is over.
//
// The bar is one line that is drawn over and over, and it shares the screen with
// the job's data and its tasks' stderr. So it steps aside: it is erased before
// anything else is written, and comes back once the screen is quiet.
package progress

import (
	"os"
	"sync"
	"time"

	"linemill/engine"
	"linemill/internal/observe/profile"
)

const (
	eraseToEnd = "\x1b[K" // of the line
	// quietTime lets the reader of a pipe, such as head, print what it was given.
	quietTime = 500 * time.Millisecond
)

// A Bar draws a job's progress, once that has run for a second.
type Bar struct {
	terminal *Terminal
	colour   bool
	began    time.Time

	mu      sync.Mutex
	meter   meter
	hinter  hinter
	drawn   bool
	stopped bool

	// Of the data on its way to the same screen:
	writing   bool
	lastWrite time.Time
	midLine   bool
}

// NewBar returns a bar for a job that starts now.
func NewBar(t *Terminal, speedups Speedups) *Bar {
	return &Bar{terminal: t, hinter: hinter{Speedups: speedups}, colour: os.Getenv("NO_COLOR") == "", began: time.Now(), stopped: os.Getenv("TERM") == "dumb"}
}

// Observe takes the job's next event, before anyone who might print it.
func (b *Bar) Observe(event engine.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.meter.observe(event)
	b.hinter.observe(event)
	switch e := event.(type) {
	case engine.Message, engine.Warning:
		b.erase()
	case engine.TaskEnded:
		if e.Err != nil {
			b.erase()
		}
	case engine.Progress:
		if time.Since(b.began) >= hintAfter && !b.writing && !b.midLine {
			if hint := b.hinter.hint(e.InputSize); hint != "" {
				b.erase()
				b.terminal.write("linemill: hint: " + hint + "\n")
			}
		}
		isBusy := b.writing || b.midLine || time.Since(b.lastWrite) < quietTime
		if !b.stopped && !isBusy && time.Since(b.began).Seconds() >= profile.Noticeable {
			b.draw()
		}
	}
}

func (b *Bar) draw() {
	if columns := b.terminal.columns(); columns > 0 {
		b.drawn = true
		columns -= len("^C ") // the terminal's echo of Ctrl-C must not wrap the line either
		b.terminal.write("\r" + b.meter.line(time.Since(b.meter.began), columns, b.colour) + eraseToEnd)
	}
}

func (b *Bar) erase() {
	if b.drawn {
		b.drawn = false
		b.terminal.write("\r" + eraseToEnd)
	}
}

// Stop erases the bar for good.
func (b *Bar) Stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.erase()
	b.stopped = true
}
