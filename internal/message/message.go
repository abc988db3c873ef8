// Package message sets the voice of all that linemill says on stderr: a prefix, lower case,
// and what to try on lines of its own. Errors carry their hints and their exit status.
package message

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"linemill/engine"
	"linemill/engine/proc"
	"linemill/internal/observe/show"
)

// Say writes one message, of a kind such as "error", "hint" or "note".
func Say(w io.Writer, kind, format string, args ...any) {
	_, _ = fmt.Fprintf(w, "linemill: %s: %s\n", kind, fmt.Sprintf(format, args...))
}

// Explain writes what failed, the evidence, and every hint that err carries.
func Explain(w io.Writer, err error) {
	Say(w, "error", "%v", err)
	if failure, ok := errors.AsType[*proc.Failure](err); ok && len(failure.Stderr) > 0 {
		Say(w, "note", "its stderr ended:\n    %s", strings.Join(failure.Stderr, "\n    "))
	}
	if task, ok := errors.AsType[*engine.TaskError](err); ok {
		if bad := task.BadRecord; bad != nil {
			Say(w, "note", "the mapper fails on %s:%d (line %[2]d): %s", bad.File.Name(), bad.Line, show.Record(bad.Text))
		} else if task.NoBadRecord != "" {
			Say(w, "note", "%s", task.NoBadRecord)
		}
	}
	for _, hint := range hints(err) {
		Say(w, "hint", "%s", hint)
	}
}

// hints returns those of err and of all that it wraps, the deepest first.
func hints(err error) (all []string) {
	switch wrapper := err.(type) { //nolint:errorlint // this is the walk that errors.As would do
	case interface{ Unwrap() error }:
		all = hints(wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range wrapper.Unwrap() {
			all = append(all, hints(inner)...)
		}
	}
	if h, ok := err.(hinted); ok { //nolint:errorlint // the walk above unwraps
		all = append(all, h.hint)
	}
	return all
}

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// WithHint adds what to try to err.
func WithHint(err error, format string, args ...any) error {
	return hinted{err, fmt.Sprintf(format, args...)}
}

type exit struct {
	error
	status int
}

func (e exit) ExitStatus() int { return e.status }
func (e exit) Unwrap() error   { return e.error }

// WithStatus sets the exit status that err causes, which is otherwise 1.
func WithStatus(err error, status int) error {
	if err == nil {
		return nil
	}
	return exit{err, status}
}

// UsageStatus is the exit status of a command line that makes no sense.
const UsageStatus = 2

// Usagef returns an error about the command line.
func Usagef(format string, args ...any) error {
	return WithStatus(fmt.Errorf(format, args...), UsageStatus)
}

// ErrSaid is the failure of a command that has said all there is to say.
var ErrSaid = errors.New("failed")

// Status returns the exit status that err causes.
func Status(err error) int {
	var e interface{ ExitStatus() int }
	switch {
	case err == nil:
		return 0
	case errors.As(err, &e):
		return e.ExitStatus()
	}
	return 1
}
