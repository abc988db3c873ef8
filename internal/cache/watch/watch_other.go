//go:build !linux || !(amd64 || arm64)

package watch

import (
	"errors"
	"syscall"
)

var errUnsupported = errors.New("that takes Linux, on amd64 or arm64")

// Available returns the reason why commands cannot be watched here.
func Available() error { return errUnsupported }

// Inheritance is not known here.
func Inheritance() (descriptors, limits string) { return "", "" }

// IsInherited reports false.
func IsInherited(string) bool { return false }

// A Watcher starts nothing on this system.
type Watcher struct{}

// New returns a watcher.
func New(Observer) *Watcher { return new(Watcher) }

// ForkExec fails.
func (*Watcher) ForkExec(string, []string, *syscall.ProcAttr) (int, error) { return 0, errUnsupported }

// Disturbed reports false.
func (*Watcher) Disturbed() bool { return false }

// Close does nothing.
func (*Watcher) Close() {}
