package join

import (
	"encoding/binary"
	"io"
	"slices"

	"linemill/spill"
)

// maxRecent is enough for the rows of nearly any key, and little beside a worker's memory.
const maxRecent = 64 << 10

// heldRows are the right rows of one key, each as a cell. They are read once for each
// left row, and there may be millions. So all but the most recent go to a spool, in
// chunks that each start with their size.
type heldRows struct {
	recent []byte
	spool  spill.Spool
	chunk  []byte // that is being read
}

const chunkHeader = 8

func newHeldRows(disk spill.Disk, memory int) *heldRows {
	return &heldRows{spool: spill.Spool{Disk: disk, Memory: memory}}
}

func (h *heldRows) add(row []byte) error {
	if len(h.recent) > min(h.spool.Memory, maxRecent) {
		if _, err := h.spool.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(h.recent)))); err != nil {
			return err
		}
		if _, err := h.spool.Write(h.recent); err != nil {
			return err
		}
		h.recent = h.recent[:0]
	}
	h.recent = appendCell(h.recent, row)
	return nil
}

func (h *heldRows) isSpooled() bool { return h.spool.Size() > 0 }

// readSpooled calls visit with each chunk of the rows that came before the recent ones.
func (h *heldRows) readSpooled(visit func(rows []byte)) error {
	chunks := h.spool.Reader()
	var header [chunkHeader]byte
	for left := h.spool.Size(); left > 0; left -= int64(chunkHeader + len(h.chunk)) {
		if _, err := io.ReadFull(chunks, header[:]); err != nil {
			return err
		}
		size := int(binary.LittleEndian.Uint64(header[:]))
		h.chunk = slices.Grow(h.chunk[:0], size)[:size]
		if _, err := io.ReadFull(chunks, h.chunk); err != nil {
			return err
		}
		visit(h.chunk)
	}
	return nil
}

func (h *heldRows) reset() {
	h.recent = h.recent[:0]
	h.spool.Reset()
}

func (h *heldRows) free() { h.spool.Free() }
