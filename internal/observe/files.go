package observe

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"linemill/engine/input"
	"linemill/internal/message"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/report"
)

// A file is the target of --report or --stats. It may replace an earlier report or stats file.
// It replaces any other file only if that was claimed before the job, and has not changed since.
type file struct {
	flag, path string
	kind
	claimed fs.FileInfo // or nil
}

// A kind is a way to write a profile.
type kind struct {
	extension string
	start     string // how every such file begins
	write     func(io.Writer, *profile.Profile) error
}

var (
	statsKind  = kind{".json", profile.StatsStart, profile.WriteStats}
	reportKind = kind{".html", report.Start, report.Write}
)

// SaveReport writes the report of an earlier job, as carefully as --report does.
func SaveReport(path string, p *profile.Profile) error {
	f := &file{flag: "jobs report", path: path, kind: reportKind}
	if err := f.claim(nil); err != nil {
		return err
	}
	return f.save(p)
}

// files returns the files that the options ask for, or an error if one cannot be written.
func (o *Options) files() ([]*file, error) {
	if o.Report != "" && filepath.Clean(o.Report) == filepath.Clean(o.Stats) {
		return nil, message.Usagef("--report and --stats both name %s", o.Report)
	}
	files := slices.DeleteFunc([]*file{
		{flag: "--stats", path: o.Stats, kind: statsKind},
		{flag: "--report", path: o.Report, kind: reportKind},
	}, func(f *file) bool { return f.path == "" })
	for _, f := range files {
		if err := f.check(nil); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// check refuses, before any work is done, a file that could not be written or
// that would replace data.
func (f *file) check(inputs []input.File) error {
	info, err := os.Stat(f.path)
	target := f.path
	switch {
	case f.path == "":
		return message.Usagef("%s needs the name of a file, and got an empty one", f.flag)
	case err != nil:
		target = filepath.Dir(f.path) + "/."
	case info.IsDir():
		return message.Usagef("%s needs a file, and %s is a directory", f.flag, f.path)
	case info.Mode().IsRegular() && slices.ContainsFunc(inputs, func(in input.File) bool { return in.Info.Is(info) }):
		return message.Usagef("%s would replace the input %s", f.flag, f.path)
	case f.holdsOtherData() && !strings.EqualFold(filepath.Ext(f.path), f.extension):
		// If the flag's value was forgotten, the first input has been taken for it.
		return message.Usagef("%s would replace %s, which it did not write; remove that, or name a %s file", f.flag, f.path, f.extension)
	}
	if err := unix.Access(target, unix.W_OK); err != nil {
		return message.Usagef("%s cannot write %s: %w", f.flag, f.path, err)
	}
	return nil
}

// claim checks the file again, once all inputs are known. What it holds now may then be replaced.
func (f *file) claim(inputs []input.File) error {
	if err := f.check(inputs); err != nil {
		return err
	}
	f.claimed, _ = os.Stat(f.path) // there may be nothing to replace
	return nil
}

// isAsClaimed is false if something, such as the job's own output, has gone to the file since.
func (f *file) isAsClaimed() bool {
	now, err := os.Stat(f.path)
	return err == nil && f.claimed != nil && now.Size() == f.claimed.Size() && now.ModTime().Equal(f.claimed.ModTime())
}

// isStream reports whether the file is such as /dev/stdout, which may stand for a
// regular file that others write too.
func (f *file) isStream() bool {
	return strings.HasPrefix(f.path, "/dev/std") || strings.HasPrefix(f.path, "/dev/fd/")
}

func (f *file) holdsOtherData() bool {
	if info, err := os.Stat(f.path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || f.isStream() {
		return false
	}
	existing, err := os.Open(f.path)
	if err != nil {
		return true
	}
	defer existing.Close()
	start, _ := io.ReadAll(io.LimitReader(existing, int64(len(f.start))))
	return string(start) != f.start
}

func (f *file) save(p *profile.Profile) error {
	if f.holdsOtherData() && !f.isAsClaimed() {
		return fmt.Errorf("%s: %s holds other data, perhaps the job's own, and is left as it is; name another file", f.flag, f.path)
	}
	var content bytes.Buffer
	if err := f.write(&content, p); err != nil {
		return err
	}
	mode := os.O_TRUNC
	if f.isStream() {
		mode = os.O_APPEND
	}
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err == nil {
		_, err = content.WriteTo(out)
		err = cmp.Or(err, out.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.flag, err)
	}
	return nil
}
