package runcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
)

// saveRejects writes the skipped records, and says where.
func (o *options) saveRejects(bad engine.Skipped, dir *output.Dir, inputs []input.File, stdout, stderr io.Writer) (err error) {
	var file *os.File
	shown := o.rejects
	earlier, err := os.Stat(o.rejects)
	switch exists := err == nil; {
	case exists && slices.ContainsFunc(inputs, func(f input.File) bool { return f.Info.Is(earlier) }):
		return fmt.Errorf("--rejects would replace the input %s", o.rejects)
	case exists && earlier.Mode().IsRegular() && slices.ContainsFunc(cmdline.OwnOutput(stdout, nil), func(own fs.FileInfo) bool { return os.SameFile(own, earlier) }):
		return fmt.Errorf("--rejects would replace the output %s", o.rejects)
	case bad.Count == 0:
		return removeRejects(o.rejects)
	case o.rejects != "":
		file, err = os.Create(o.rejects)
	case dir != nil:
		shown = filepath.Join(o.output, output.Rejects)
		file, err = os.Create(filepath.Join(dir.Staged(), output.Rejects))
	default: // its name keeps a later job from reading it as input
		file, err = os.CreateTemp(".", "_rejects-*.tsv")
	}
	if err != nil {
		return message.WithHint(fmt.Errorf("saving the skipped lines: %w", err), "name a place for them with --rejects")
	}
	_, err = bad.WriteTo(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("saving the skipped lines: %w", err)
	}
	message.Say(stderr, "warning", "skipped %s, saved in %s", english.Plural(bad.Count, "bad line", ""), cmp.Or(shown, file.Name()))
	return nil
}

// removeRejects removes an earlier job's file, which would pass for this one's. A link may
// lead to a stream, as /dev/stderr does, so it stays.
func removeRejects(path string) error {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return os.Remove(path)
}
