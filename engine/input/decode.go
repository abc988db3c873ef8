package input

// This file takes off what lies between a file's bytes and its text.

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"linemill/engine/record"
)

// encoded returns body for a decoder, which is to take its place.
func (o *opened) encoded() io.Reader {
	o.decoded = true
	return o.body
}

// isMappable reports whether the text is a regular file's own bytes.
func (o *opened) isMappable() bool { return o.snapshot != nil && !o.decoded }

func (o *opened) decodeUnicode(head []byte) error {
	switch {
	case bytes.HasPrefix(head, []byte(record.BOM)):
		o.hadBOM, o.skipped = true, int64(len(record.BOM))
		o.body.skip(len(record.BOM))
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return errors.New("this is UTF-32: convert it with iconv -f UTF-32 -t UTF-8")
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		o.hadBOM = true
		o.body = &peeker{from: transform.NewReader(o.encoded(), unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder())}
	}
	return nil
}
