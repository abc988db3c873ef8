package proc

// This file limits how long a task waits for its command. Time in which the
// command waits for us never counts, and neither does a pause of the whole job:
// ticks are counted, not the clock.

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// backgroundGrace is how long a command's background children may outlive it.
const backgroundGrace = time.Second

// awaitBackground gives processes that the command left behind a moment to
// finish. One that is still writing then would lose records if it were killed.
func (r *running) awaitBackground() {
	const longestPause = 5 * time.Millisecond
	var writtenByHalfTime int64
	waited, pause := time.Duration(0), longestPause/64
	for waited < backgroundGrace {
		if r.ctx.Err() != nil || !r.stdout.hasWriters() && !r.stderr.hasWriters() {
			return
		}
		written, logged := r.stdout.moved.Load(), r.stderr.moved.Load()
		if waited < backgroundGrace/2 {
			writtenByHalfTime = written
		}
		time.Sleep(pause)
		if r.stdout.keptUpSince(written) && r.stderr.keptUpSince(logged) {
			waited += pause
		}
		pause = min(2*pause, longestPause)
	}
	r.outcome.LeftChild = r.stdout.hasWriters()
	if r.outcome.LeftChild && r.stdout.moved.Load() > writtenByHalfTime {
		r.fail(r.failure(stage{}, "exited while a background process of its own was still writing: make it wait"))
	}
}

// keptUpSince reports whether we are waiting for the command's output, or have
// read some since the count was at moved. If neither, we hold the command up.
func (p *pipe) keptUpSince(moved int64) bool { return p.waiting.Load() || p.moved.Load() > moved }

// watchForSilence fails a command that neither reads nor writes for its timeout.
func (r *running) watchForSilence() (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		if r.awaitSilence(ctx) {
			r.fail(r.failure(stage{}, fmt.Sprintf("neither read nor wrote for %v", r.Timeout)))
		}
	})
	return func() {
		cancel()
		watcher.Wait()
	}
}

// awaitSilence returns false if ctx ends first.
func (r *running) awaitSilence(ctx context.Context) bool {
	const ticks = 10
	ticker := time.NewTicker(max(r.Timeout/ticks, time.Millisecond))
	defer ticker.Stop()
	for movedBefore, silentTicks := int64(0), 0; silentTicks <= ticks; silentTicks++ {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		read, isStarved := r.inputProgress()
		moved := read + r.stdout.moved.Load() + r.stderr.moved.Load()
		weHoldItUp := isStarved || !r.stdout.waiting.Load() || !r.stderr.waiting.Load()
		if moved != movedBefore || weHoldItUp {
			movedBefore, silentTicks = moved, 0
		}
	}
	return true
}

// inputProgress returns how much the command has read, and whether it has read all
// that the feed has written so far, with more to come.
func (r *running) inputProgress() (read int64, isStarved bool) {
	r.inputMu.Lock()
	defer r.inputMu.Unlock()
	input := r.processes[0].input
	if input == closed {
		return r.outcome.Read, false
	}
	read, hasMore := r.stdin.consumed(input)
	return read, !hasMore && !r.fed.Load()
}

func (r *running) unread() int64 {
	read, _ := r.inputProgress()
	return r.stdin.moved.Load() - read
}
