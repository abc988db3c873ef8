package cmdline

import (
	"errors"

	"linemill/engine/output"
	"linemill/spill"
)

// aboutOutput says what to try if writing the output or a temporary file has failed.
func (h hinter) aboutOutput() string {
	if _, ok := errors.AsType[*spill.DiskError](h.err); ok {
		return "point -T (--temp-dir) at a sound disk with more room" + h.orCompress("spill-codec")
	}
	if e, ok := errors.AsType[*output.Error](h.err); ok && e.IsOutOfRoom() {
		return "point -o (--output) at a disk with more room" + h.orCompress("output-codec")
	}
	if _, ok := errors.AsType[*output.NotEmptyError](h.err); ok {
		return "name another with -o; or, to replace a directory that is not empty, add --overwrite"
	}
	if e, ok := errors.AsType[*output.ProtectedFileError](h.err); ok && e.IsInput {
		return "name another directory with -o, and rename it afterwards"
	} else if ok {
		return "move that away first, or name another directory with -o"
	}
	return ""
}

func (h hinter) orCompress(flag string) string {
	if !h.mayAdd(flag) {
		return ""
	}
	return ", or write less with --" + flag + " zstd"
}
