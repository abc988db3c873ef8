package export

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"linemill/codec"
)

// decompress reads a file as every command does: see [codec.Detect].
func decompress(f io.Reader, name string) (io.ReadCloser, error) {
	in := bufio.NewReaderSize(f, 128<<10)
	var readErr error
	format, err := codec.Detect(name, func(n int) (head []byte) {
		if readErr == nil {
			head, readErr = peek(in, min(n, in.Size()))
		}
		return head
	})
	if err := cmp.Or(readErr, err); err != nil {
		return nil, err
	}
	return format.NewReader(in)
}

// peek returns the next n bytes, or all that are left, without consuming them.
func peek(in *bufio.Reader, n int) ([]byte, error) {
	head, err := in.Peek(n)
	if errors.Is(err, io.EOF) {
		return head, nil
	}
	return head, err
}

// heedBOM drops a byte order mark, and decodes UTF-16 if that is what it marks.
func heedBOM(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
