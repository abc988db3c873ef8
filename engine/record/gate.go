package record

import (
	"context"
	"sync"

	"linemill/sortx"
)

// A Gate lets one task at a time hold giant records. A record is in memory whole, and
// is copied on its way, so all workers together could hold many times their budget.
type Gate struct {
	giant int
	taken chan struct{}
}

// NewGate returns a gate for records of more than the given size.
func NewGate(giant int) *Gate { return &Gate{giant, make(chan struct{}, 1)} }

// A Pass is one task's claim on a gate. The task takes the gate at its first giant
// record, and keeps it to the end: a mapper's input and output both need it at once.
// A nil Pass guards nothing.
type Pass struct {
	gate  *Gate
	ctx   context.Context
	await func() error // stands in for the gate, if not nil

	mu               sync.Mutex
	isHeld, metGiant bool
}

// NewPass returns a pass that must be released. It stops waiting when ctx is done.
func (g *Gate) NewPass(ctx context.Context) *Pass { return &Pass{gate: g, ctx: ctx} }

// NewLonePass returns a pass of no shared gate. At a record of more than the given size it
// calls await, perhaps many times. It need not be released.
func NewLonePass(giant int, await func() error) *Pass {
	return &Pass{gate: &Gate{giant: max(giant, window)}, await: await}
}

// Guard returns a format that waits for the gate before it reads on in a giant record.
func (p *Pass) Guard(format Format) Format {
	if p == nil {
		return format
	}
	return guarded{format, p}
}

// MetGiant reports whether the task has ever taken the gate.
func (p *Pass) MetGiant() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.metGiant
}

// Release lets the next task through.
func (p *Pass) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isHeld {
		<-p.gate.taken
	}
	p.isHeld = false
}

func (p *Pass) take() error {
	if p.await != nil {
		return p.await()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isHeld {
		return nil
	}
	select {
	case p.gate.taken <- struct{}{}:
		p.isHeld, p.metGiant = true, true
		return nil
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}

type guarded struct {
	Format
	pass *Pass
}

// Cut is shown about as much data as the longest record that is in sight.
func (g guarded) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	if len(data) > g.pass.gate.giant {
		if err := g.pass.take(); err != nil {
			return spans, 0, false, err
		}
	}
	return g.Format.Cut(spans, data, final)
}
