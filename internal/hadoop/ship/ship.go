// Package ship sets up the directory in which a streaming job's tasks run.
//
// A job that ships nothing runs in the caller's directory. Otherwise all its
// tasks share a private one, which holds:
//   - a copy of each shipped file or directory, with links followed, so that
//     nothing a task does under that name reaches the original;
//   - each archive (.zip, .jar, .tar, .tar.gz, .tgz), unpacked into a directory;
//   - a link to each relative local path that the commands name and that was
//     not shipped. These do lead to the user's own files.
//
// As on a cluster, every copied or unpacked file is executable. The user's
// files and their modes are never changed.
//
// An archive cannot write outside its directory, by name or through a link.
// Its links are kept wherever they point, since a packed Python environment
// needs that. A job's archives may unpack to 8 GiB and a
// million entries in all.
//
// The private directory lies in the temporary directory, and is locked while
// its job lives. One that a killed job left is removed by the next [Prepare].
package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"linemill/engine/input"
	"linemill/engine/private"
	"linemill/spill"
)

// defaultUnpackLimit is how many bytes a job's archives may unpack to.
const defaultUnpackLimit = 8 << 30

const privatePrefix = "linemill-ship-"

// Item is something to ship.
type Item struct {
	Source  string // a local path
	Alias   string // its name for the tasks; by default the source's base name
	Archive bool   // unpack it, by the source's suffix
}

// Spec says what a job's tasks need.
type Spec struct {
	Items       []Item
	Commands    [][]string // the words of the mapper, combiner and reducer
	TempDir     string     // by default $TMPDIR, or else /var/tmp
	UnpackLimit int64      // by default defaultUnpackLimit
}

// Dir is the tasks' working directory.
type Dir struct {
	Path string // absolute

	caller  string
	items   []Item       // with absolute sources, and aliases filled in
	private *private.Dir // nil if nothing is shipped
}

// Prepare makes the directory for spec, which the caller must close. It leaves
// nothing behind if it fails, or if ctx ends first.
func Prepare(ctx context.Context, spec Spec) (*Dir, error) {
	caller, err := input.Abs(".")
	if err != nil {
		return nil, fmt.Errorf("finding the working directory: %w", err)
	}
	d := &Dir{Path: caller, caller: caller}
	for _, item := range spec.Items {
		if err := d.add(item); err != nil {
			return nil, err
		}
	}
	temp := d.absolute(spill.Dir(spec.TempDir).String())
	if len(d.items) == 0 {
		private.RemoveStale(temp, privatePrefix)
		return d, nil
	}
	if d.private, err = private.Make(temp, privatePrefix); err != nil {
		return nil, fmt.Errorf("making a directory for shipped files: %w; try another --temp-dir", err)
	}
	if err := d.fill(ctx, spec); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close removes the private directory, with whatever the tasks wrote there.
func (d *Dir) Close() error {
	if d.private == nil {
		return nil
	}
	defer func() { d.private = nil }()
	return d.private.Remove()
}

func (d *Dir) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(d.caller, path)
}

func (d *Dir) add(item Item) error {
	item.Source = d.absolute(item.Source)
	item.Alias = cmp.Or(item.Alias, filepath.Base(item.Source))
	if item.Alias == "." || item.Alias == ".." || strings.Contains(item.Alias, "/") {
		return fmt.Errorf("cannot ship %s as %q: an alias is a plain name, without slashes", item.Source, item.Alias)
	}
	for _, other := range d.items {
		switch {
		case other.Alias != item.Alias:
		case other.Archive == item.Archive && sameFile(other.Source, item.Source):
			return nil
		default:
			return fmt.Errorf("%s and %s are both shipped as %s; give one another #alias", other.Source, item.Source, item.Alias)
		}
	}
	d.items = append(d.items, item)
	return nil
}

func (d *Dir) fill(ctx context.Context, spec Spec) error {
	// The caller's path is repeated inside, to leave room for a link at ../lib.
	d.Path = filepath.Join(d.private.Path, d.caller)
	if err := os.MkdirAll(d.Path, 0o700); err != nil {
		return err
	}
	room := &allowance{limit: cmp.Or(spec.UnpackLimit, defaultUnpackLimit)}
	for _, item := range d.items {
		var err error
		target := filepath.Join(d.Path, item.Alias)
		if item.Archive {
			err = unpack(ctx, item.Source, target, room)
		} else {
			err = d.copyTree(ctx, item.Source, target, nil)
		}
		if err != nil {
			return fmt.Errorf("shipping %s: %w", item.Source, err)
		}
	}
	for _, words := range spec.Commands {
		if err := d.linkNamedPaths(d.withShippedProgram(words)); err != nil {
			return err
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
