package progress

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// A Terminal is a screen that stderr goes to.
type Terminal struct{ file *os.File }

// TerminalOf returns nil unless w is a terminal.
func TerminalOf(w io.Writer) *Terminal {
	if file, ok := w.(*os.File); ok {
		if _, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ); err == nil {
			return &Terminal{file}
		}
	}
	return nil
}

// columns returns the screen's width, or 0 while a shell has the job in the background.
func (t *Terminal) columns() int {
	if t.isInBackground() {
		return 0
	}
	if size, err := unix.IoctlGetWinsize(int(t.file.Fd()), unix.TIOCGWINSZ); err == nil && size.Col > 0 {
		return int(size.Col)
	}
	return 80
}

// isInBackground reports whether another process group is in the foreground.
func (t *Terminal) isInBackground() bool {
	answer, err := unix.IoctlGetInt(int(t.file.Fd()), unix.TIOCGPGRP)
	group := int(int32(answer)) // the kernel writes only 32 bits
	return err == nil && group > 0 && group != unix.Getpgrp()
}

// write ignores errors: a job does not fail for its bar.
func (t *Terminal) write(text string) { _, _ = t.file.WriteString(text) }
