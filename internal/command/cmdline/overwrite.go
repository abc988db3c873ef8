package cmdline

import (
	"io/fs"
	"sync"

	"linemill/engine/input"
)

// IsOneOf returns a test for whether a file is among files, under any name. Its
// index is built only if there is old output to test.
func IsOneOf(files []input.File) func(fs.FileInfo) bool {
	index := sync.OnceValue(func() map[input.FileID]bool {
		ids := make(map[input.FileID]bool, len(files))
		for _, file := range files {
			ids[file.Info.ID()] = true
		}
		return ids
	})
	return func(info fs.FileInfo) bool { return index()[input.InfoOf(info).ID()] }
}
