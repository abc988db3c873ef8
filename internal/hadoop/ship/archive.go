package ship

import (
	"archive/tar"
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
)

const (
	maxEntries    = 1_000_000
	maxLinkTarget = 4096
	maxTarPadding = 16 << 20
)

// An allowance counts what a job's archives have unpacked to, against its limits.
type allowance struct {
	limit, bytes, entries int64
}

// take charges an entry before it is written. Its declared size can be
// trusted, since neither reader gives more than that.
func (a *allowance) take(size int64) error {
	if size < 0 || size > a.limit-a.bytes {
		return fmt.Errorf("the job's archives unpack to more than %s; unpack this one yourself and name it by its path",
			humanize.IBytes(uint64(a.limit)))
	}
	a.bytes += size
	a.entries++
	if a.entries > maxEntries {
		return fmt.Errorf("the job's archives hold more than %d entries", maxEntries)
	}
	return nil
}

// member is an entry of either kind of archive.
type member struct {
	name     string
	info     fs.FileInfo
	link     string // what a link points to
	hardLink bool
	content  io.Reader
}

// unpacker writes members through an [os.Root], which no name or link can leave.
type unpacker struct {
	root *os.Root
	room *allowance
}

func unpack(ctx context.Context, source, target string, room *allowance) error {
	if err := os.Mkdir(target, shippedMode); err != nil {
		return err
	}
	root, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer root.Close()
	u := unpacker{root, room}
	switch name := strings.ToLower(source); {
	case strings.HasSuffix(name, ".zip"), strings.HasSuffix(name, ".jar"):
		return u.unzip(ctx, source)
	case strings.HasSuffix(name, ".tar"), strings.HasSuffix(name, ".tar.gz"), strings.HasSuffix(name, ".tgz"):
		return u.untar(ctx, source)
	}
	return errors.New("an archive's name must end in .zip, .jar, .tar, .tar.gz or .tgz; ship other files with -files")
}

// untar goes by content and not by suffix to undo gzip, as tar itself does.
func (u unpacker) untar(ctx context.Context, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	var stream io.Reader = file
	if unzipped, err := gzip.NewReader(file); err == nil {
		stream = unzipped
	} else if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	archive := tar.NewReader(stream)
	for {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// gzip's checksum comes after the archive's end.
			_, err = io.Copy(io.Discard, io.LimitReader(stream, maxTarPadding))
			return err
		}
		if err != nil {
			return fmt.Errorf("not a tar archive, or a damaged one: %w", err)
		}
		if h.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if err := u.write(ctx, member{h.Name, h.FileInfo(), h.Linkname, h.Typeflag == tar.TypeLink, archive}); err != nil {
			return fmt.Errorf("entry %q: %w", h.Name, err)
		}
	}
}

func (u unpacker) unzip(ctx context.Context, source string) error {
	archive, err := zip.OpenReader(source)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, file := range archive.File {
		if err := u.unzipOne(ctx, file); err != nil {
			return fmt.Errorf("entry %q: %w", file.Name, err)
		}
	}
	return nil
}

func (u unpacker) unzipOne(ctx context.Context, file *zip.File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	m := member{name: file.Name, info: file.FileInfo(), content: content}
	if file.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, maxLinkTarget))
		if err != nil {
			return err
		}
		m.link = string(target)
	}
	return u.write(ctx, m)
}

func (u unpacker) write(ctx context.Context, m member) error {
	name := filepath.Clean(m.name)
	if !filepath.IsLocal(name) {
		return errors.New("it would lie outside the archive's directory")
	}
	if err := errors.Join(ctx.Err(), u.room.take(m.info.Size())); err != nil {
		return err
	}
	if m.info.IsDir() {
		return u.root.MkdirAll(name, shippedMode)
	}
	if err := u.root.MkdirAll(filepath.Dir(name), shippedMode); err != nil {
		return err
	}
	// A later entry replaces an earlier one, and is not written through it.
	if err := u.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	switch {
	case m.hardLink:
		return u.root.Link(m.link, name)
	case m.info.Mode()&fs.ModeSymlink != 0:
		return u.root.Symlink(m.link, name)
	case !m.info.Mode().IsRegular():
		return errors.New("it is not a file, a directory or a link")
	}
	out, err := u.root.OpenFile(name, newFile, shippedMode)
	if err != nil {
		return err
	}
	if err := writeAndClose(ctx, out, m.content); err != nil {
		return err
	}
	return u.root.Chtimes(name, time.Time{}, m.info.ModTime()) // Python's .pyc files go by it
}
