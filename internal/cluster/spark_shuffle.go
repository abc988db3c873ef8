package cluster

// This file hands pairs to Spark's shuffle in blocks, so that Python never sees a record.
//
// What a map task sends to one partition is two sorted runs: its items, and its report. Spark
// brings a reduce task the blocks of all its runs, in any order. The task writes them to one
// file, and merges the runs from there.
//
//	frame  channel | length | block        to the driver; the channel is the partition
//	block  task | tag | serial | pairs     the task and its keys' tag name the run

import (
	"bufio"
	"bytes"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

const (
	// failureChannel carries the message of a failed task.
	failureChannel = -1

	// blockSize is small because PySpark holds up to a thousand blocks before it passes them on.
	blockSize = 64 << 10

	runNameSize   = 5
	blockNameSize = runNameSize + 4
)

func writeFrame(w io.Writer, channel int, content []byte) error {
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(channel)), uint32(len(content)))
	_, err := w.Write(append(header, content...))
	return err
}

type blockWriter struct {
	out  io.Writer
	task int

	block     []byte
	partition int
	tag       byte
	serial    uint32
}

func (w *blockWriter) write(partition int, key, value []byte) error {
	if partition != w.partition || key[0] != w.tag || len(w.block) >= blockSize {
		if err := w.flush(); err != nil {
			return err
		}
	}
	if len(w.block) == 0 {
		w.partition, w.tag, w.serial = partition, key[0], w.serial+1
		w.block = binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(w.block, uint32(w.task)), w.tag), w.serial)
	}
	w.block = appendPair(w.block, key, value)
	return nil
}

func (w *blockWriter) flush() error {
	block := w.block
	if w.block = w.block[:0]; len(block) == 0 {
		return nil
	}
	return writeFrame(w.out, w.partition, block)
}

// A storedBlock is the pairs of a block, in the reduce task's file.
type storedBlock struct {
	name  [blockNameSize]byte
	pairs *io.SectionReader
}

// storeBlocks copies blocks to a file, up to the empty one that ends them.
func storeBlocks(in *bufio.Reader, file *os.File) (blocks []storedBlock, err error) {
	var block []byte
	for offset := int64(0); ; offset += int64(len(block)) {
		if block, err = readSized(in, block); err != nil || len(block) == 0 {
			return blocks, err
		}
		if len(block) < blockNameSize {
			return nil, errGarbled
		}
		if _, err := file.Write(block); err != nil {
			return nil, err
		}
		pairs := io.NewSectionReader(file, offset+blockNameSize, int64(len(block)-blockNameSize))
		blocks = append(blocks, storedBlock{[blockNameSize]byte(block), pairs})
	}
}

// mergeBlocks returns the pairs of all blocks in the order of their keys. Its buffers share the given memory.
func mergeBlocks(blocks []storedBlock, memory int) (pairSource, error) {
	slices.SortFunc(blocks, func(a, b storedBlock) int { return bytes.Compare(a.name[:], b.name[:]) })
	var runs [][]io.Reader
	var sizes []int64
	for i, block := range blocks {
		if i == 0 || !bytes.Equal(block.name[:runNameSize], blocks[i-1].name[:runNameSize]) {
			runs, sizes = append(runs, nil), append(sizes, 0)
		}
		last := len(runs) - 1
		runs[last], sizes[last] = append(runs[last], block.pairs), sizes[last]+block.pairs.Size()
	}
	var merge cursorHeap
	for i, run := range runs {
		buffer := min(int(sizes[i]), memory/len(runs), pipeBuffer)
		c := &cursor{run: i, read: readPairs(bufio.NewReaderSize(io.MultiReader(run...), buffer))}
		if err := c.advance(); err != nil { // no run is empty
			return nil, err
		}
		merge.cursors = append(merge.cursors, c)
	}
	heap.Init(&merge)
	return merge.next, nil
}

// A cursor stands at a pair of a run.
type cursor struct {
	run        int
	read       pairSource
	key, value []byte
}

func (c *cursor) advance() (err error) {
	c.key, c.value, err = c.read()
	return err
}

// A cursorHeap has the cursor with the least key on top.
type cursorHeap struct {
	cursors    []*cursor
	isTopTaken bool
}

func (h *cursorHeap) next() (key, value []byte, err error) {
	if h.isTopTaken {
		switch err := h.cursors[0].advance(); {
		case errors.Is(err, io.EOF):
			heap.Pop(h)
		case err != nil:
			return nil, nil, err
		default:
			heap.Fix(h, 0)
		}
	}
	if h.isTopTaken = h.Len() > 0; !h.isTopTaken {
		return nil, nil, io.EOF
	}
	return h.cursors[0].key, h.cursors[0].value, nil
}

func (h *cursorHeap) Len() int      { return len(h.cursors) }
func (h *cursorHeap) Swap(i, j int) { h.cursors[i], h.cursors[j] = h.cursors[j], h.cursors[i] }
func (h *cursorHeap) Push(c any)    { h.cursors = append(h.cursors, c.(*cursor)) }

func (h *cursorHeap) Pop() (last any) {
	last, h.cursors = h.cursors[h.Len()-1], h.cursors[:h.Len()-1]
	return last
}

func (h *cursorHeap) Less(i, j int) bool {
	a, b := h.cursors[i], h.cursors[j]
	order := bytes.Compare(a.key, b.key)
	return order < 0 || order == 0 && a.run < b.run
}
