package cmdline

import (
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"linemill/engine/input"
	"linemill/internal/message"
)

// ListInputs expands files, directories and globs; no arguments are standard input. It
// says what it skips, and never yields the streams' files or the output.
func ListInputs(args []string, output string, stdout, stderr io.Writer) ([]input.File, error) {
	if len(args) == 0 {
		args = []string{input.Stdin}
	}
	listing, err := input.List(args, OwnOutput(stdout, stderr, output)...)
	if err != nil {
		return nil, err
	}
	noteSkipped(stderr, "hidden names", listing.Hidden)
	noteSkipped(stderr, "links to directories", listing.Links)
	return listing.Files, nil
}

// OwnOutput returns the files that a job writes: its streams, and those of the paths that exist.
func OwnOutput(stdout, stderr io.Writer, paths ...string) (own []fs.FileInfo) {
	for _, stream := range []io.Writer{stdout, stderr} {
		if file, ok := stream.(*os.File); ok {
			if info, err := file.Stat(); err == nil {
				own = append(own, info)
			}
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			own = append(own, info)
		}
	}
	return own
}

func noteSkipped(stderr io.Writer, what string, paths []string) {
	const most = 10
	if len(paths) > most {
		paths = append(paths[:most:most], "and "+humanize.Comma(int64(len(paths)-most))+" more")
	}
	if len(paths) > 0 {
		message.Say(stderr, "note", "skipped %s: %s", what, strings.Join(paths, ", "))
	}
}
