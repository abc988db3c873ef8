package sortx

import (
	"bytes"
	"errors"
	"io"
)

// ErrOutOfOrder reports an item whose key is less than that of the one before it.
var ErrOutOfOrder = errors.New("the items are out of order")

// A Sequence is the [Items] that another sorter has put in order, and which lack only
// their Shared.
type Sequence struct {
	// Read returns the next item, valid until the next call; or io.EOF.
	Read func() (*Item, error)

	lastKey []byte
	err     error
}

// Next implements [Items].
func (s *Sequence) Next() *Item {
	it, err := s.Read()
	if err == nil && bytes.Compare(it.Key, s.lastKey) < 0 {
		err = ErrOutOfOrder
	}
	if err != nil {
		s.err = err
		return nil
	}
	it.Shared = wholeColumns(commonPrefix(s.lastKey, it.Key))
	s.lastKey = append(s.lastKey[:it.Shared], it.Key[it.Shared:]...)
	return it
}

// Err returns the error that ended the sequence early, if any.
func (s *Sequence) Err() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}
