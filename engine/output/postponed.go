package output

// A directory and a file for each of 100,000 names take many seconds to make, and as many
// to remove. A job with more names than that has most likely taken the wrong field for the
// name, and should hear so at once. So only the first names get their files as the lines
// come. The lines of the rest wait in one log for each part, until the job is known to be
// within the limit. An entry of the log is:
//
//	number of the name (4 bytes) | size (4 bytes) | lines

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	// promptNames is how many names are not postponed.
	promptNames = 1000
	logPrefix   = "postponed-"
)

func (d *Dir) logPath(fileName string) string { return filepath.Join(d.Scratch(), logPrefix+fileName) }

// postpone adds the lines, which are by the number of their name, to a part's log.
func (d *Dir) postpone(fileName string, lines map[int32][]byte) error {
	if len(lines) == 0 {
		return nil
	}
	file, err := os.OpenFile(d.logPath(fileName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	log := bufio.NewWriterSize(file, 64<<10)
	for number, text := range lines {
		header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(number)), uint32(len(text)))
		_, _ = log.Write(header) // Flush reports any error
		_, _ = log.Write(text)
	}
	return errors.Join(log.Flush(), file.Close())
}

// writePostponed moves the lines of every log to their files.
func (d *Dir) writePostponed() error {
	entries, err := os.ReadDir(d.Scratch())
	var group errgroup.Group
	group.SetLimit(d.writers)
	for _, entry := range entries {
		if fileName, isLog := strings.CutPrefix(entry.Name(), logPrefix); isLog {
			group.Go(func() error { return d.replayLog(fileName) })
		}
	}
	return errors.Join(err, group.Wait())
}

func (d *Dir) replayLog(fileName string) error {
	file, err := os.Open(d.logPath(fileName))
	if err != nil {
		return err
	}
	defer file.Close()
	log := bufio.NewReaderSize(file, 64<<10)
	var header [8]byte
	var lines []byte
	for {
		if _, err := io.ReadFull(log, header[:]); errors.Is(err, io.EOF) {
			return os.Remove(file.Name())
		} else if err != nil {
			return err
		}
		number, size := int32(binary.BigEndian.Uint32(header[:])), int(binary.BigEndian.Uint32(header[4:]))
		lines = slices.Grow(lines[:0], size)[:size]
		if _, err := io.ReadFull(log, lines); err != nil {
			return err
		}
		if err := d.appendNamed(number, fileName, lines); err != nil {
			return err
		}
	}
}
