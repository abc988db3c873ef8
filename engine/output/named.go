package output

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

const (
	// namedBuffer is how much a part gathers before it opens each of its files in
	// turn, which needs one descriptor for any number of them. It is fixed, so
	// that compressed files do not depend on the memory.
	namedBuffer = 2 << 20
	// maxNameSize is well within what file systems allow.
	maxNameSize = 200
)

// A Naming sends each line to DIR/NAME/part-NNNNN, where NAME is its first field.
type Naming struct {
	// Dialect is called once there is output, since a mapper's header may decide it.
	Dialect func() table.Dialect

	names nameTable
}

// Cut implements [record.Format].
func (n *Naming) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	dialect := n.Dialect()
	return dialect.Format().Cut(spans, data, final)
}

// Terminator implements [record.Format].
func (*Naming) Terminator() []byte { return record.Lines.Terminator() }

// escapeName writes as %XX each byte that could lead out of the directory, hide
// the name, or not survive in it; and every letter too, if asked.
func escapeName(name string, letters bool) string {
	if name == "" {
		return "%"
	}
	var safe strings.Builder
	for i, size := 0, 0; i < len(name); i += size {
		var r rune
		r, size = utf8.DecodeRuneInString(name[i:])
		isPlain := r >= ' ' && r != utf8.RuneError && !strings.ContainsRune("%/\\\x7f", r) && (i > 0 || r != '_' && r != '.')
		if safe.Len() >= maxNameSize {
			return fmt.Sprintf("%s%%-%.16x", safe.String(), sha256.Sum256([]byte(name)))
		} else if isPlain && (!letters || r < 'A') {
			safe.WriteRune(r)
			continue
		}
		for _, c := range []byte(name[i : i+size]) {
			fmt.Fprintf(&safe, "%%%02X", c)
		}
	}
	return safe.String()
}

type namedPart struct {
	*record.Scanner
	dir      *Dir
	fileName string
	gathered map[string]*[]byte
	size     int
	files    map[int32]bool // that this attempt has started; nil once it has ended
}

func (n *Naming) newPart(d *Dir, number int) Part {
	p := &namedPart{dir: d, fileName: d.partName(number), gathered: map[string]*[]byte{}, files: map[int32]bool{}}
	p.Scanner = record.NewScanner(0, n, p)
	return p
}

func (p *namedPart) Put(block *sortx.Block) error {
	dialect := p.dir.Named.Dialect()
	for i := range block.Spans {
		name, rest, found := dialect.CutField(block.Record(i))
		if !found {
			return fmt.Errorf("named outputs need a name and then %q in each line of output, but got %.200q", dialect.Separator, name)
		}
		lines := p.gathered[string(name)]
		if lines == nil {
			lines = new([]byte)
			p.gathered[string(name)], p.size = lines, p.size+len(name)+64
		}
		*lines = append(append(*lines, rest...), '\n')
		p.size += len(rest) + 1
		if p.size >= namedBuffer {
			if err := p.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *namedPart) flush() error {
	postponed := map[int32][]byte{}
	for name, lines := range p.gathered {
		number, err := p.dir.Named.names.number(p.dir, name)
		switch {
		case err != nil:
		case number >= promptNames:
			postponed[number] = *lines
		default:
			p.files[number] = true
			err = p.dir.appendNamed(number, p.fileName, *lines)
		}
		if err != nil {
			return blame(p.dir.Name, err)
		}
	}
	clear(p.gathered)
	p.size = 0
	return blame(p.dir.Name, p.dir.postpone(p.fileName, postponed))
}

// appendNamed adds lines to a part's file for the name with that number.
func (d *Dir) appendNamed(number int32, fileName string, lines []byte) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	path := filepath.Join(d.numbered(number), fileName)
	file, err := os.OpenFile(path, flags, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		if err = d.staging.within(func(string) error { return os.MkdirAll(d.numbered(number), 0o777) }); err == nil {
			file, err = os.OpenFile(path, flags, 0o666)
		}
	}
	if err != nil {
		return err
	}
	if closing := d.Codec.ClosingSize(); closing > 0 {
		size, err := file.Seek(0, io.SeekEnd)
		if err == nil && size > 0 {
			err = file.Truncate(size - closing)
		}
		if err != nil {
			return errors.Join(err, file.Close())
		}
	}
	out := d.Codec.NewWriter(file, d.compressors)
	_, err = out.Write(lines)
	return errors.Join(err, out.Close(), file.Close())
}

func (p *namedPart) Commit() error {
	if err := p.Finish(); err != nil {
		return err
	}
	if err := p.flush(); err != nil {
		return err
	}
	p.files = nil
	return nil
}

func (p *namedPart) Abort() {
	p.Free()
	if p.files == nil {
		return
	}
	written := []string{p.dir.logPath(p.fileName)}
	for number := range p.files {
		written = append(written, filepath.Join(p.dir.numbered(number), p.fileName))
	}
	for _, path := range written {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			p.dir.Discard() // the next attempt would add to it
		}
	}
	p.files = nil
}
