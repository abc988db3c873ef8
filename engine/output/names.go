package output

// This file keeps the names of named outputs, and gives them to their directories.

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"linemill/spill"
)

const (
	// maxNames is the most directories that one job may name.
	maxNames = 100_000
	// namesInMemory is how many bytes of names are held before they go to disk.
	namesInMemory = 1 << 20
)

// A nameTable numbers the names. Until all are known, so that clashes can be settled the
// same way every time, their directories go by those numbers. A name may be as long as a
// record, so memory holds only its digest.
type nameTable struct {
	mu      sync.Mutex
	numbers map[digest]int32
	names   []spill.Extent // by number
	spool   spill.Spool
}

type digest [16]byte

func digestOf(name string) digest {
	sum := sha256.Sum256([]byte(name))
	return digest(sum[:len(digest{})])
}

func (d *Dir) numbered(number int32) string {
	return filepath.Join(d.Scratch(), strconv.Itoa(int(number)))
}

// number gives a new name the next number.
func (t *nameTable) number(d *Dir, name string) (int32, error) {
	key := digestOf(name)
	t.mu.Lock()
	defer t.mu.Unlock()
	if number, known := t.numbers[key]; known {
		return number, nil
	}
	if len(t.names) == maxNames {
		return 0, fmt.Errorf("the output has more than the limit of %d names; is its first field really the name?", maxNames)
	}
	if t.numbers == nil {
		t.numbers, t.spool = map[digest]int32{}, spill.Spool{Disk: d.disk, Memory: namesInMemory}
	}
	extent, err := t.spool.Append([]byte(name))
	if err != nil {
		return 0, err
	}
	number := int32(len(t.names))
	t.numbers[key], t.names = number, append(t.names, extent)
	return number, nil
}

// place gives the directories their names. Of names that differ only in case or
// in how an accent is coded, the first in byte order keeps its spelling.
func (t *nameTable) place(d *Dir) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.numbers = nil
	firsts, fold := map[digest]int32{}, cases.Fold()
	for i, extent := range t.names {
		number := int32(i)
		if err := os.Remove(d.numbered(number)); err == nil || errors.Is(err, fs.ErrNotExist) {
			continue // it has no files: only a failed attempt named it
		}
		name, err := t.spool.ReadExtent(extent)
		if err != nil {
			return err
		}
		folded := digestOf(norm.NFC.String(fold.String(norm.NFD.String(escapeName(string(name), false)))))
		rival, clashes := firsts[folded]
		if !clashes {
			firsts[folded] = number
			continue
		}
		rivalName, err := t.spool.ReadExtent(t.names[rival])
		if err != nil {
			return err
		}
		if bytes.Compare(name, rivalName) < 0 {
			firsts[folded], number = number, rival
		}
		if err := t.rename(d, number, true); err != nil {
			return err
		}
	}
	for _, number := range firsts {
		if err := t.rename(d, number, false); err != nil {
			return err
		}
	}
	return nil
}

func (t *nameTable) rename(d *Dir, number int32, escapesLetters bool) error {
	name, err := t.spool.ReadExtent(t.names[number])
	if err != nil {
		return err
	}
	return os.Rename(d.numbered(number), filepath.Join(d.staged, escapeName(string(name), escapesLetters)))
}

func (t *nameTable) free() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spool.Free()
	t.numbers, t.names = nil, nil
}
