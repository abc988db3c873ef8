package codec

import (
	"errors"
	"io"

	"github.com/therootcompany/xz"
)

// maxXZWindow admits the largest dictionary that xz writes.
const maxXZWindow = 1536 << 20

// decodeXZ uses a library that is no longer developed. The alternative, ulikunitz/xz 0.5.18,
// takes 30% more processor time, and fails on files with a filter, as from xz --x86.
func decodeXZ(in *source, out io.Writer) error {
	decoder, err := xz.NewReader(&wordPadder{in: in}, maxXZWindow)
	if err == nil {
		_, err = io.Copy(out, decoder)
	}
	switch {
	case errors.Is(err, xz.ErrBuf):
		return errCutShort
	case errors.Is(err, xz.ErrOptions), errors.Is(err, xz.ErrUnsupportedCheck), errors.Is(err, xz.ErrMemlimit):
		return &UnsupportedError{XZ, "an unusual filter or setting"} // in a header whose checksum is right
	}
	return err
}

// A wordPadder adds zeros up to a multiple of four bytes, the only padding that xz
// allows. A stream ends in "YZ", so zeros cannot complete one that was cut short.
type wordPadder struct {
	in   *source
	size int64
}

func (r *wordPadder) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if err != nil && r.size%4 != 0 && len(p) > 0 {
		p[0], n, err = 0, 1, nil
	}
	r.size += int64(n)
	return n, err
}

// xzWindow returns the size of the dictionary of the first block in head, or 0.
func xzWindow(head []byte) uint64 {
	const blockAt = 12 // after the stream's header
	if len(head) <= blockAt || head[blockAt] == 0 {
		return 0
	}
	// The block's header ends in the LZMA2 filter, zeros and a CRC.
	crcAt := blockAt + 4*int(head[blockAt])
	for at := crcAt - 3; at > blockAt && crcAt <= len(head); at-- {
		if code := head[at+2]; head[at] == 0x21 && head[at+1] == 1 && code <= 40 {
			return uint64(2|code&1) << (code/2 + 11)
		}
	}
	return 0
}
