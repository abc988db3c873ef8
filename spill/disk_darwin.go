package spill

import (
	"errors"
	"os"
)

// createUnnamed fails: on macOS every file starts with a name.
func createUnnamed(string) (*os.File, error) { return nil, errors.ErrUnsupported }

// punchHole does nothing. The space comes back when the file is closed.
func punchHole(File, int64, int64) {}
