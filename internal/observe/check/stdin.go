package check

import (
	"io"
	"os"
	"slices"

	"linemill/engine/input"
)

// rewindStdin lets a job read again the file that stands in for standard input, if that is among its files.
func rewindStdin(files []input.File) error {
	if !slices.ContainsFunc(files, func(f input.File) bool { return f.Path == input.Stdin }) {
		return nil
	}
	_, err := os.Stdin.Seek(0, io.SeekStart)
	return err
}
