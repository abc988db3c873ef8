package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"linemill/internal/launch"
)

// lastGrace ends a command that does not heed its context, such as one that is
// reading a terminal.
const lastGrace = 900 * time.Millisecond

var errStopped = errors.New("stopped by a signal")

// watchSignals returns a context that a signal cancels. After the command, finish
// ends the process by that same signal if it failed, so that a calling shell
// stops too.
func watchSignals() (ctx context.Context, finish func(failed bool)) {
	// Without this, a write to a closed stdout would end us before any clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	var received syscall.Signal
	go func() {
		received = (<-signals).(syscall.Signal)
		cancel(errStopped)
		time.Sleep(lastGrace)
		launch.Busy.Lock()
		die(received)
	}()
	return ctx, func(failed bool) {
		if ctx.Err() != nil && failed {
			die(received)
		}
	}
}

func die(by syscall.Signal) {
	signal.Reset(by)
	_ = syscall.Kill(os.Getpid(), by) // a process may always signal itself
	time.Sleep(time.Second)
	os.Exit(128 + int(by)) // process 1 of a container is deaf to its own signals
}
