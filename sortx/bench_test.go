package sortx

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"linemill/sortx/offheap"
)

const benchBatch, benchRuns = 2 << 20, 128

// A shape is a kind of line, and the order in which it is sorted.
type shape struct {
	name  string
	order *Order
	line  func(r *rand.Rand, dst []byte) []byte
}

func appendLetters(r *rand.Rand, dst []byte, n int) []byte {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for range n {
		dst = append(dst, letters[r.IntN(len(letters))])
	}
	return dst
}

// commonWord returns one of 50,000 words, of which the first are the most common.
func commonWord(r *rand.Rand) string {
	n := r.IntN(1 + r.IntN(1+r.IntN(50_000)))
	return fmt.Sprintf("%x", uint64(n+1)*0x9e3779b97f4a7c15|1<<63)[:3+n%7]
}

// fromColumn keys a record by its bytes from the given one to the next space, or to its end.
type fromColumn struct {
	start int
	form  Form
}

func (k fromColumn) AppendKey(dst, record []byte) ([]byte, KeyShape, error) {
	text, _, _ := bytes.Cut(record[k.start:], []byte(" "))
	shape := KeyShape{Group: len(text) + 1}
	if k.start == 0 {
		shape.Lead, shape.Form = len(text), k.form
	}
	return k.form.AppendText(dst, text), shape, nil
}

var shapes = []shape{
	{"records", &Order{}, func(r *rand.Rand, dst []byte) []byte { return appendLetters(r, dst, 99) }},
	{"urls", &Order{}, func(r *rand.Rand, dst []byte) []byte {
		return fmt.Appendf(dst, "https://www.%s.example.com/%s/%s.html?id=%d", commonWord(r), commonWord(r), commonWord(r), r.IntN(1e6))
	}},
	{"table", &Order{NewKeyer: func() Keyer { return fromColumn{start: 13} }}, func(r *rand.Rand, dst []byte) []byte {
		return appendLetters(r, append(appendLetters(r, dst, 19), ' '), 15+r.IntN(20))
	}},
	{"folded", &Order{NewKeyer: func() Keyer { return fromColumn{form: Folded} }}, func(r *rand.Rand, dst []byte) []byte {
		return appendLetters(r, append(dst, commonWord(r)...), 40+r.IntN(50))
	}},
}

// lines returns as many as fill a batch of the usual size.
func (s shape) lines(r *rand.Rand) *Block {
	block := &Block{Packed: true}
	for len(block.Data)+recordOverhead*len(block.Spans) < benchBatch {
		start := len(block.Data)
		block.Data = s.line(r, block.Data)
		block.End(start)
		block.Data = append(block.Data, '\n')
	}
	return block
}

func newBenchBatch(b *testing.B) *Batch {
	batch, err := NewBatch(4*benchBatch, offheap.HugePages)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(batch.Free)
	return batch
}

// fill empties a batch, and adds a block's records.
func (s shape) fill(b *testing.B, batch *Batch, block *Block) {
	batch.Reset(s.order)
	var keyer Keyer
	if s.order.NewKeyer != nil {
		keyer = s.order.NewKeyer()
	}
	for rest := *block; len(rest.Spans) > 0; {
		taken, err := batch.Add(&rest, keyer, nil)
		if err != nil {
			b.Fatal(err)
		}
		rest = rest.Slice(taken, len(rest.Spans))
	}
}

func appendRun(dst []byte, batch *Batch) []byte {
	return NewEncoder(batch.Items()).Append(dst, 1<<62, 1<<62, 1<<62)
}

// perRecord runs a step that returns its number of records, and reports the processor time for each.
// That holds steadier than the clock on a busy machine.
func perRecord(b *testing.B, step func() int) {
	var start, end unix.Timespec
	records := 0
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &start)
	for b.Loop() {
		records += step()
	}
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &end)
	b.ReportMetric(float64(end.Nano()-start.Nano())/float64(records), "ns/record")
}

// benchBatches times a step that is given a batch which holds the block, sorted.
func benchBatches(b *testing.B, step func(b *testing.B, s shape, batch *Batch, block *Block)) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			batch, block := newBenchBatch(b), s.lines(rand.New(rand.NewPCG(1, 1)))
			s.fill(b, batch, block)
			batch.Sort()
			perRecord(b, func() int {
				step(b, s, batch, block)
				return len(block.Spans)
			})
		})
	}
}

func BenchmarkAdd(b *testing.B) {
	benchBatches(b, func(b *testing.B, s shape, batch *Batch, block *Block) { s.fill(b, batch, block) })
}

func BenchmarkAddAndSort(b *testing.B) {
	benchBatches(b, func(b *testing.B, s shape, batch *Batch, block *Block) {
		s.fill(b, batch, block)
		batch.Sort()
	})
}

func BenchmarkEncode(b *testing.B) {
	run := make([]byte, 0, 2*benchBatch)
	benchBatches(b, func(_ *testing.B, _ shape, batch *Batch, _ *Block) { appendRun(run, batch) })
}

// BenchmarkMerge merges runs that together are too large for the processor's caches.
func BenchmarkMerge(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			memory, err := offheap.Reserve(2*benchBatch*benchRuns, offheap.HugePages)
			if err != nil {
				b.Fatal(err)
			}
			defer memory.Free()
			r, batch, free := rand.New(rand.NewPCG(1, 1)), newBenchBatch(b), memory.Bytes
			var runs [][]byte
			for range benchRuns {
				s.fill(b, batch, s.lines(r))
				batch.Sort()
				run := appendRun(free[:0], batch)
				runs, free = append(runs, run), free[len(run):]
			}
			out := make([]byte, 0, 300<<10)
			benchMerge(b, "items", runs, func(*Merger, *Item) {})
			benchMerge(b, "lines", runs, func(m *Merger, it *Item) {
				const chunk = 256 << 10
				if out = m.AppendLines(append(s.order.AppendRecord(out, it), '\n'), s.order, '\n', chunk); len(out) >= chunk {
					out = out[:0]
				}
			})
		})
	}
}

func benchMerge(b *testing.B, name string, runs [][]byte, use func(*Merger, *Item)) {
	b.Run(name, func(b *testing.B) {
		var m Merger
		perRecord(b, func() int {
			var inputs []Input
			for _, run := range runs {
				inputs = append(inputs, Input{Source: InMemory(run)})
			}
			m.Reset(inputs, Range{})
			for it := m.Next(); it != nil; it = m.Next() {
				use(&m, it)
			}
			return int(m.Records())
		})
	})
}

func BenchmarkPresorted(b *testing.B) {
	block := shapes[1].lines(rand.New(rand.NewPCG(1, 1)))
	slices.SortFunc(block.Spans, func(x, y Span) int { return bytes.Compare(block.Data[x.Start:x.End], block.Data[y.Start:y.End]) })
	var sorted Block
	for i := range block.Spans {
		sorted.Append(block.Record(i))
	}
	run := make([]byte, 0, 2*benchBatch)
	perRecord(b, func() int {
		_, taken, _ := new(Order).NewPresorted().Append(run, &sorted, cap(run))
		return taken
	})
}

func BenchmarkTally(b *testing.B) {
	var words Block
	for r := rand.New(rand.NewPCG(1, 1)); len(words.Data) < MaxTallied/2; {
		words.Append([]byte(commonWord(r)))
	}
	tally := &Tally{Limit: 64 << 20, Trial: Trial{Patience: MaxTallied}}
	defer tally.Free()
	perRecord(b, func() int {
		if err := tally.Add(words.Data, words.Spans, func(int, int, []uint32) error { return nil }); err != nil {
			b.Fatal(err)
		}
		return len(words.Spans)
	})
}
