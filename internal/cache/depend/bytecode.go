package depend

// Python keeps compiled modules in __pycache__. Such a file normally matches its source, so
// writing it is no side effect, and reading it is no dependency. But Python compares only the
// source's size and its time in whole seconds, and an edit can keep both. A compiled file
// that may be stale in this way is a dependency, for as long as Python would still load it.

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"linemill/internal/cache/watch"
)

const bytecodeDir = "__pycache__"

// noteBytecode handles an access to dir, which is a __pycache__, or to a name in it. It
// reports false if the access is not one that Python's import makes.
func (r *Recorder) noteBytecode(a watch.Access, dir, name string) bool {
	if name == "" {
		return a.Op == watch.Look || a.Op == watch.Create
	}
	// A file is written as NAME.pyc.NUMBER, and then renamed.
	isBytecode := strings.HasSuffix(name, ".pyc") || strings.HasSuffix(strings.TrimRight(name, "0123456789"), ".pyc.")
	if !isBytecode || strings.Contains(name, "/") {
		return false
	}
	if a.Op != watch.Read {
		return a.Op != watch.Look && a.Op != watch.Run
	}
	path := dir + "/" + name
	if r.seen[sourceOf(path)] == nil { // an import asks about the source first
		return false
	}
	r.access(watch.Access{Op: watch.Read, Path: sourceOf(path)}) // the bytecode stands for it
	if _, known := r.bytecode[path]; !known {
		r.bytecode[path] = r.files.bytecodeState(path)
	}
	return true
}

func sourceOf(bytecode string) string {
	module, _, _ := strings.Cut(filepath.Base(bytecode), ".")
	return filepath.Join(filepath.Dir(bytecode), "..", module+".py")
}

// bytecodeState returns "" if the compiled file cannot differ from its source, and else its digest.
func (f *Files) bytecodeState(path string) string {
	compiled := stampOfTarget(path)
	if !compiled.is(unix.S_IFREG) {
		return ""
	}
	source := stampOfTarget(sourceOf(path))
	isRecent := compiled.isRecent() || source.isRecent()
	if !f.outdated.get([2]stamp{compiled, source}, isRecent, func() bool { return mayBeOutdated(path, compiled, source) }) {
		return ""
	}
	state, _ := f.state(path, compiled) // Python cannot use what cannot be read
	return "compiled " + state
}

// mayBeOutdated reads the header that PEP 552 describes.
func mayBeOutdated(path string, compiled, source stamp) bool {
	const byTime, byCheckedHash = 0, 3
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	var header [16]byte
	if _, err := io.ReadFull(file, header[:]); err != nil {
		return true
	}
	field := func(i int) uint32 { return binary.LittleEndian.Uint32(header[4*i:]) }
	if field(1) != byTime || source.missing != 0 {
		return field(1) != byCheckedHash || source.missing != 0
	}
	isBelieved := field(2) == uint32(source.modified/int64(time.Second)) && field(3) == uint32(source.size)
	return isBelieved && source.changed >= compiled.modified
}
