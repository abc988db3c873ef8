package cluster

// This file writes and reads pairs as Hadoop Streaming's rawbytes: a key and a value, each
// after its length in four bytes.

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"linemill/sortx"
)

var errGarbled = errors.New("the shuffle has delivered something that no map task sent")

// A pairWriter hands a map task's pairs to the cluster's shuffle.
type pairWriter interface {
	write(partition int, key, value []byte) error
	flush() error
}

// A pairSource returns a reduce task's next pair, which is valid until the next call; or io.EOF.
type pairSource func() (key, value []byte, err error)

func appendPair(to, key, value []byte) []byte {
	to = append(binary.BigEndian.AppendUint32(to, uint32(len(key))), key...)
	return append(binary.BigEndian.AppendUint32(to, uint32(len(value))), value...)
}

func readPairs(in *bufio.Reader) pairSource {
	var key, value []byte
	return func() (_, _ []byte, err error) {
		if _, err := in.Peek(1); err != nil {
			return nil, nil, err
		}
		if key, err = readSized(in, key); err == nil {
			value, err = readSized(in, value)
		}
		return key, value, err
	}
}

// readSized reads a length, and then so many bytes into a buffer.
func readSized(in *bufio.Reader, buffer []byte) ([]byte, error) {
	length, err := in.Peek(4)
	if err == nil {
		size := int(binary.BigEndian.Uint32(length))
		_, _ = in.Discard(4) // they were just peeked
		buffer = slices.Grow(buffer[:0], size+sortx.Padding)[:size]
		_, err = io.ReadFull(in, buffer)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errGarbled
	}
	return buffer, err
}
