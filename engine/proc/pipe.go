package proc

import (
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// errStoppedReading is what a task's feed gets from Write once the command wants
// no more input. That is no failure.
var errStoppedReading = errors.New("the command has stopped reading")

const (
	// stopCheck is how often, in milliseconds, a wait checks whether the task has stopped.
	stopCheck = 100
	// grep empties a full pipe in less than a millisecond, so naps start far shorter.
	shortestNap, longestNap = 125 * time.Microsecond, 4 * time.Millisecond
	// napsFrom is how many bytes must pass before the first nap, which spares a
	// small task the delay.
	napsFrom = 128 << 10
)

// A pipe is our end of a pipe to or from a command. One goroutine reads or writes it.
//
// Most commands read and write 4 KiB at a time. Being woken for each such piece
// costs a tenth of what awk needs to make it. So once a wide pipe has carried some
// data, we nap when little has come, and let the pipe fill or empty meanwhile. Go's
// poller would be woken all the same, so the pipe leaves the poller at that point.
type pipe struct {
	capacity int
	nap      time.Duration
	burst    int // bytes moved since the last wait

	mu     sync.Mutex // guards changes to fd and polled, and makes a write and its count one step
	fd     descriptor
	polled *os.File // owns fd while Go's poller watches it

	moved   atomic.Int64
	waiting atomic.Bool // for the command; else the command may be waiting for us
	stopped atomic.Bool // the task has ended, so nobody who matters holds the other end
}

// newPipe returns our end, and the command's. A size of 0 is the system's default.
func newPipe(weWrite bool, size int) (_ *pipe, theirs descriptor, err error) {
	ours, theirs, err := openPipe()
	if err != nil {
		return nil, closed, err
	}
	if weWrite {
		ours, theirs = theirs, ours
	}
	p := &pipe{fd: ours}
	if size > 0 {
		p.capacity = WidenPipe(uintptr(ours), size)
	}
	_, _ = unix.FcntlInt(uintptr(ours), unix.F_SETFL, unix.O_NONBLOCK) // this cannot fail on an open pipe
	return p, theirs, nil
}

func (p *pipe) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.polled != nil {
		_ = p.polled.Close() // a pipe has nothing to flush
		p.polled, p.fd = nil, closed
	}
	p.fd.close()
}

// stop ends every wait. What the pipe holds can still be read.
func (p *pipe) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped.Store(true)
	if p.polled != nil {
		_ = p.polled.SetDeadline(time.Unix(1, 0)) // a pipe always takes one
	}
}

func (p *pipe) Read(into []byte) (int, error) {
	for {
		wasStopped := p.stopped.Load()
		n, err := unix.Read(int(p.fd), into)
		switch {
		case n > 0:
			p.count(n)
			return n, nil
		case err == nil, wasStopped && errors.Is(err, unix.EAGAIN):
			p.waiting.Store(true) // nothing is left that we could hold up
			return 0, io.EOF
		case errors.Is(err, unix.EAGAIN):
			p.wait(unix.POLLIN)
		case !errors.Is(err, unix.EINTR):
			return 0, err
		}
	}
}

func (p *pipe) Write(data []byte) (int, error) { return p.send(data, unix.Write) }

// Borrow is Write for bytes that never change. Copying a file into a pipe costs as much
// as grep takes to search it.
func (p *pipe) Borrow(data []byte) (int, error) { return p.send(data, lendPages) }

func (p *pipe) send(data []byte, write func(fd int, data []byte) (int, error)) (done int, err error) {
	for done < len(data) {
		p.mu.Lock()
		n, err := write(int(p.fd), data[done:min(len(data), done+1<<30)])
		n = max(n, 0)
		p.count(n)
		p.mu.Unlock()
		done += n
		switch {
		case errors.Is(err, unix.EPIPE), p.stopped.Load():
			return done, errStoppedReading
		case errors.Is(err, unix.EAGAIN):
			p.wait(unix.POLLOUT)
		case err != nil && !errors.Is(err, unix.EINTR):
			return done, err
		}
	}
	return done, nil
}

func (p *pipe) count(n int) {
	p.waiting.Store(false)
	p.burst += n
	p.moved.Add(int64(n))
}

// wait returns when the pipe may be ready.
func (p *pipe) wait(event int16) {
	p.waiting.Store(true)
	if p.moved.Load() > napsFrom && p.capacity >= 4*napsFrom {
		p.leavePoller()
		p.napAndPoll(event)
	} else if err := p.park(event); err != nil && !p.stopped.Load() {
		p.fd.poll(event, stopCheck) // the poller is out of resources
	}
	p.burst = 0
}

func (p *pipe) park(event int16) error {
	p.mu.Lock()
	if p.polled == nil {
		p.polled = os.NewFile(uintptr(p.fd), "pipe")
	}
	p.mu.Unlock()
	if p.stopped.Load() { // stop may have come too early to set a deadline
		return nil
	}
	return park(p.polled, event)
}

// leavePoller moves to a copy of the descriptor, since the poller lets go of a
// file only when it is closed. Without a free descriptor, naps just save less.
func (p *pipe) leavePoller() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.polled == nil {
		return
	}
	if duplicate, err := unix.FcntlInt(uintptr(p.fd), unix.F_DUPFD_CLOEXEC, 0); err == nil {
		_ = p.polled.Close()
		p.polled, p.fd = nil, descriptor(duplicate)
	}
}

// napAndPoll lengthens naps while they find the pipe less than three eighths filled
// or emptied, and shortens them before they would hold the command up.
func (p *pipe) napAndPoll(event int16) {
	switch {
	case p.burst > p.capacity/8*7:
		p.nap = (p.nap / 2).Truncate(shortestNap)
	case p.burst < p.capacity/8*3:
		p.nap = min(max(2*p.nap, shortestNap), longestNap)
	}
	if p.nap > 0 {
		// To Go, a goroutine that only naps in system calls has never stopped running.
		// Its monitor would step in, and then wake some fifty times to watch.
		runtime.Gosched()
		p.fd.nap(p.nap)
	}
	p.fd.poll(event, stopCheck)
}

// hasWriters reports whether some process still holds the other end.
func (p *pipe) hasWriters() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fd.poll(unix.POLLIN, 0)&unix.POLLHUP == 0
}

// consumed returns how much the command has read, given its end of the pipe.
func (p *pipe) consumed(theirs descriptor) (read int64, hasMore bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	unread, _ := unix.IoctlGetInt(int(theirs), unreadRequest)
	return p.moved.Load() - int64(unread), unread > 0
}
