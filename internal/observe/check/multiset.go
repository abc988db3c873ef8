package check

// This file compares two outputs that may be larger than memory, and in any
// order, without sorting them. Each line's hash picks a bucket, and is added to
// that bucket's sum. Equal multisets have equal sums; where a sum differs, that
// bucket's few lines are read again and counted.

import (
	"cmp"
	"context"
	"hash/maphash"
	"io"
	"math"

	"linemill/engine/output"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

const buckets = 1 << 16

var seed = maphash.MakeSeed()

// A multiset is the job's output, in a temporary file.
type multiset struct {
	disk    spill.Disk
	file    spill.File
	records int64
	sums    [buckets]uint64
}

func newMultiset(disk spill.Disk) (_ *multiset, err error) {
	m := &multiset{disk: cmp.Or[spill.Disk](disk, spill.Dir(""))}
	if m.file, err = m.disk.Create(); err != nil {
		return nil, &spill.DiskError{Disk: m.disk, Err: err}
	}
	return m, nil
}

func (m *multiset) close() { _ = m.file.Close() } // nothing in it is wanted any more

func (m *multiset) target() output.Target {
	return &output.Stream{To: io.NewOffsetWriter(m.file, 0), Name: "a temporary file in " + m.disk.String(), Terminator: record.Lines.Terminator()}
}

// each calls visit with every line, and its hash.
func (m *multiset) each(ctx context.Context, visit func(line []byte, hash uint64)) error {
	return record.ScanReader(m.reader(), 0, record.Lines, record.SinkFunc(func(b *sortx.Block) error {
		for i := range b.Spans {
			visit(b.Record(i), maphash.Bytes(seed, b.Record(i)))
		}
		return context.Cause(ctx)
	}))
}

func (m *multiset) equals(other *multiset) bool { return m.sums == other.sums }

func (m *multiset) reader() io.Reader { return io.NewSectionReader(m.file, 0, math.MaxInt64) }

func bucketOf(hash uint64) uint64 { return hash % buckets }

func (m *multiset) digest(ctx context.Context) error {
	return m.each(ctx, func(_ []byte, hash uint64) {
		m.records++
		m.sums[bucketOf(hash)] += hash
	})
}
