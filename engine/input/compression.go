package input

import (
	"errors"
	"io"

	"linemill/codec"
)

// decompress finds the file's codec, and puts a decoder before body if it has one.
func (o *opened) decompress() (err error) {
	if o.codec, err = o.detectCodec(); err != nil || o.codec == codec.None {
		return err
	}
	head, err := o.body.Peek(1)
	if err != nil || len(head) == 0 {
		return err // Hadoop takes an empty file for empty, whatever its name
	}
	o.isHeavy = o.codec.HasLongWindow(head)
	decoder, err := o.codec.NewParallelReader(o.encoded(), min(o.decoders.Count, o.decoders.Memory/o.codec.ReaderMemory()))
	if err != nil {
		return err
	}
	o.decoder, o.body = decoder, &peeker{from: decoder}
	if o.decoding.CodecBySuffix {
		return nil
	}
	if inner, _ := codec.Detect("", o.peekStart); inner != codec.None {
		return refuseTwiceCompressed(o.Path, o.codec, inner)
	}
	return nil
}

func (o *opened) detectCodec() (codec.Codec, error) {
	if o.decoding.CodecBySuffix {
		return codec.BySuffix(o.Path), nil
	}
	found, err := codec.Detect(o.Path, o.peekStart)
	if readErr := o.body.err; err != nil && readErr != nil && !errors.Is(readErr, io.EOF) {
		return codec.None, readErr
	}
	if findBinary(o.body.ahead) != nil {
		return codec.None, nil // as x.parquet.gzip often is, whose name tells how its pages are compressed
	}
	if !found.CanRead() && o.decoding.AllowTables {
		return codec.None, nil // the mapper may know how
	}
	return found, err
}

// peekStart is a [codec.Peek]. An error stays with body, for the next read.
func (o *opened) peekStart(n int) []byte {
	_, _ = o.body.Peek(n)
	return o.body.ahead
}
