package ship

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	newFile     = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	shippedMode = 0o755

	// copyStep is how much is written between looks at the context.
	copyStep = 16 << 20
)

// copyTree copies a file or a directory. above lists the directories that led to source.
func (d *Dir) copyTree(ctx context.Context, source, target string, above []string) error {
	info, err := os.Stat(source)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(above) > 0:
		return nil // a dangling link, such as an editor's lock
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return copyFile(ctx, source, target, info.ModTime())
	case !info.IsDir():
		return fmt.Errorf("%s is neither a file nor a directory", source)
	case sameFile(source, d.private.Path):
		return nil // the temporary directory lies within what is shipped
	case slices.ContainsFunc(above, func(dir string) bool { return sameFile(dir, source) }):
		return fmt.Errorf("%s links back to a directory above it", source)
	}
	entries, err := os.ReadDir(source)
	if err == nil {
		err = os.Mkdir(target, shippedMode)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		name := entries[i].Name()
		err = d.copyTree(ctx, filepath.Join(source, name), filepath.Join(target, name), append(above, source))
	}
	return err
}

func copyFile(ctx context.Context, source, target string, modified time.Time) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(target, newFile, shippedMode)
	if err != nil {
		return err
	}
	if err := writeAndClose(ctx, out, in); err != nil {
		return err
	}
	return os.Chtimes(target, time.Time{}, modified)
}

func writeAndClose(ctx context.Context, out *os.File, in io.Reader) error {
	err := ctx.Err()
	for err == nil {
		if _, err = io.CopyN(out, in, copyStep); err == nil {
			err = ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, out.Close())
}

// namedPaths returns what may be a path in a command: its words, and the parts
// of a word, as in --table=a.txt and sh -c 'python3 map.py | sort'.
func namedPaths(words []string) (paths []string) {
	separates := func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("=,:;|&<>()'\"`", c) }
	for _, word := range words {
		paths = append(append(paths, strings.FieldsFunc(word, separates)...), word)
	}
	return paths
}

func (d *Dir) linkNamedPaths(words []string) error {
	for _, path := range namedPaths(words) {
		if err := d.link(path); err != nil {
			return fmt.Errorf("linking %s into the tasks' directory: %w", path, err)
		}
	}
	return nil
}

// link makes a relative path mean to the tasks what it does to the caller,
// unless that name is shipped. For lib/map.py it links all of lib, so that the
// program finds its neighbours.
func (d *Dir) link(path string) error {
	if filepath.IsAbs(path) {
		return nil
	}
	local := d.caller
	for name := range strings.SplitSeq(filepath.Clean(path), "/") {
		local = filepath.Join(local, name)
		if local == "/" || strings.HasPrefix(d.caller+"/", local+"/") {
			continue // the private directory has its own of these
		}
		if _, err := os.Stat(local); err != nil {
			break // just a word
		}
		if err := os.Symlink(local, filepath.Join(d.private.Path, local)); !errors.Is(err, fs.ErrExist) {
			return err
		}
		break
	}
	return nil
}
