package store

// An entry's file is its bytes, then its key, then the CRC-32C of both.

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"time"
)

const trailerSize = int64(len(Key{}) + crc32.Size)

const bufferSize = 64 << 10

var errDamaged = errors.New("the entry is damaged")

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

func trailer(key Key, checksum hash.Hash32) []byte {
	checksum.Write(key[:])
	return binary.LittleEndian.AppendUint32(key[:], checksum.Sum32())
}

// An Entry is open for reading. It stays whole even if another job evicts it.
type Entry struct {
	*io.SectionReader
	io.Closer
}

// Get opens an entry, and marks it as used. It checks all of the entry first, since
// a job cannot take back its output. The error for an absent one is [os.ErrNotExist].
func (s *Store) Get(key Key) (*Entry, error) {
	file, err := os.Open(s.path(key))
	if err != nil {
		return nil, err
	}
	size, err := verify(file, key)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	now := time.Now()
	_ = os.Chtimes(file.Name(), now, now) // a store that is read-only still serves
	return &Entry{io.NewSectionReader(file, 0, size), file}, nil
}

func verify(file *os.File, key Key) (size int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	if size = info.Size() - trailerSize; size < 0 {
		return 0, errDamaged
	}
	checksum, found := newChecksum(), make([]byte, trailerSize)
	if _, err := io.CopyN(checksum, file, size); err != nil {
		return 0, err
	}
	if _, err := io.ReadFull(file, found); err != nil {
		return 0, err
	}
	if !bytes.Equal(found, trailer(key, checksum)) {
		return 0, errDamaged
	}
	return size, nil
}

// Read returns a small entry's bytes.
func (s *Store) Read(key Key) ([]byte, error) {
	entry, err := s.Get(key)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	data := make([]byte, entry.Size())
	_, err = io.ReadFull(entry, data)
	return data, err
}

// Write makes or replaces a small entry.
func (s *Store) Write(key Key, data []byte) error {
	w := s.NewWriter()
	defer w.Discard()
	_, _ = w.Write(data)
	return w.Commit(key)
}

// A Writer makes an entry. Write never fails, so that a broken cache cannot fail the
// job that writes through it. Commit returns the error instead.
type Writer struct {
	store    *Store
	file     *os.File // nil until the buffer first fills, and after Discard
	buffer   *bufio.Writer
	checksum hash.Hash32
	size     int64 // in the file
	reserved int64
}

// NewWriter starts an entry. Call Discard when done with it.
func (s *Store) NewWriter() *Writer {
	w := &Writer{store: s, checksum: newChecksum()}
	w.buffer = bufio.NewWriterSize(writerFunc(w.writeToFile), bufferSize)
	return w
}

func (w *Writer) Write(p []byte) (int, error) {
	w.checksum.Write(p)
	_, _ = w.buffer.Write(p) // it keeps its first error for Flush
	return len(p), nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (w *Writer) writeToFile(p []byte) (n int, err error) {
	defer func() {
		if err != nil {
			w.Discard() // the job may need the room
		}
	}()
	if w.file == nil {
		if w.file, err = w.store.create(); err != nil {
			return 0, err
		}
	}
	w.size += int64(len(p))
	if err := w.store.reserve(onDisk(w.size) - w.reserved); err != nil {
		return 0, err
	}
	w.reserved = onDisk(w.size)
	return w.file.Write(p)
}

// Commit makes the entry appear under key.
func (w *Writer) Commit(key Key) error {
	_, _ = w.buffer.Write(trailer(key, w.checksum))
	if err := w.buffer.Flush(); err != nil {
		return err
	}
	now := time.Now() // the kernel's own times lag, and could seem to be from before the job
	if err := errors.Join(w.file.Close(), os.Chtimes(w.file.Name(), now, now)); err != nil {
		return err
	}
	if err := os.Rename(w.file.Name(), w.store.path(key)); err != nil {
		return err
	}
	w.file, w.reserved = nil, 0
	return nil
}

// Discard removes an entry that was not committed.
func (w *Writer) Discard() {
	if w.file != nil {
		_, _ = w.file.Close(), os.Remove(w.file.Name()) // else it goes with the staging directory
	}
	w.store.release(w.reserved)
	w.file, w.reserved = nil, 0
}
