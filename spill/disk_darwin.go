package spill

import (
	"errors"
	"os"
)

// createUnnamed fails: on macOS every file starts with a name.
func createUnnamed(string) (*os.File, error) { return nil, errors.ErrUnsupported }

// punchHole does nothing. The space comes back when the file is closed.
func punchHole(File, int64, int64) {}

// Allocator returns nil: only ext4 is known to gain by allocating ahead of a write.
func Allocator(*os.File) func(offset int64, size int) { return nil }
