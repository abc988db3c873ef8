package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"linemill/codec"
	"linemill/codec/partname"
	"linemill/spill"
)

const (
	// Marker is the empty file that says a directory holds a whole result.
	Marker = "_SUCCESS"
	// Rejects is the file of the records that a job skipped.
	Rejects = "_rejects"
)

// A Dir gives each part a file: part-00000, part-00001 and so on.
type Dir struct {
	Path  string
	Name  string // for errors, if not Path
	Codec codec.Codec
	// Suffix, such as ".jsonl", goes between a part's number and the codec's suffix.
	Suffix string

	// Overwrite replaces an earlier job's output, unless IsInput, which may be nil,
	// knows one of its files.
	Overwrite bool
	IsInput   func(fs.FileInfo) bool
	// MustBeNew refuses even an empty directory.
	MustBeNew bool
	// Lazy leaves out empty parts, and NoMarker leaves out _SUCCESS.
	Lazy, NoMarker bool
	// Named, if not nil, puts each record in the directory that it names.
	Named *Naming

	fs          fileSystem
	disk        spill.Disk
	staging     staging
	real        string  // absolute, with links followed
	found       listing // at the start
	isInside    bool    // whether staging is within the directory, which cannot be replaced
	staged      string  // the future directory, within staging
	writers     int     // how many parts may be written at once
	compressors int     // for each part
}

// Open implements [Target].
func (d *Dir) Open(r Resources) (writers int, err error) {
	d.Name, d.disk = cmp.Or(d.Name, d.Path), r.Disk
	d.fs = cmp.Or[fileSystem](d.fs, realFileSystem{})
	if err := d.claim(); err != nil {
		return 0, err
	}
	writers = r.Writers
	if d.Codec != codec.None || d.Named != nil {
		writers = min(writers, r.compressors())
	}
	d.writers, d.compressors = writers, r.compressors()/writers
	return writers, nil
}

// Staged returns the directory that will be published, for other files that
// belong in it.
func (d *Dir) Staged() string { return d.staged }

// Scratch returns a private directory on the same file system as [Dir.Staged],
// which is never published.
func (d *Dir) Scratch() string { return filepath.Dir(d.staged) }

// Discard implements [Target].
func (d *Dir) Discard() {
	d.staging.remove()
	if d.Named != nil {
		d.Named.names.free()
	}
}

func (d *Dir) partName(n int) string {
	return partname.Name{Number: n, Extensions: d.Suffix + d.Codec.Suffix()}.String()
}

// CheckSuffix says why a text cannot be a [Dir.Suffix], if it cannot.
func CheckSuffix(suffix string) error {
	if name, ok := partname.Parse(partname.Name{Extensions: suffix}.String()); !ok || suffix == "" || name.Extensions != suffix {
		return errors.New("want a dot and then letters or digits, such as .jsonl")
	}
	if codec.ByName(suffix) != codec.None {
		return fmt.Errorf("%s says that a file is compressed, and is added when it is", filepath.Ext(suffix))
	}
	return nil
}

// Part implements [Target].
func (d *Dir) Part(_ context.Context, n int, _ bool) (Part, error) {
	if d.Named != nil {
		return d.Named.newPart(d, n), nil
	}
	p := &filePart{dir: d}
	err := d.staging.within(func(string) (err error) {
		p.file, err = os.Create(filepath.Join(d.staged, d.partName(n)))
		return err
	})
	if err != nil {
		return nil, blame(d.Name, err)
	}
	p.out = d.Codec.NewWriter(blamed{p.file, d.Name}, d.compressors)
	return p, nil
}

type filePart struct {
	dir     *Dir
	file    *os.File // nil once it is committed
	out     io.WriteCloser
	written bool
}

func (p *filePart) Write(data []byte) (int, error) {
	p.written = p.written || len(data) > 0
	return p.out.Write(data)
}

func (p *filePart) Commit() error {
	file := p.file
	p.file = nil
	err := errors.Join(p.out.Close(), file.Close())
	if err == nil && p.dir.Lazy && !p.written {
		err = os.Remove(file.Name())
	}
	return blame(p.dir.Name, err)
}

// Abort leaves the file for the next attempt to replace, or for Discard.
func (p *filePart) Abort() { _ = p.file.Close() }
