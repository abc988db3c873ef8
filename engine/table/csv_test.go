package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
)

func collect(into *[]string) record.Sink {
	return record.SinkFunc(func(b *sortx.Block) error {
		for i := range b.Spans {
			*into = append(*into, string(b.Record(i)))
		}
		return nil
	})
}

func quotedRows() (text []byte) {
	for i := range 100_000 {
		text = fmt.Appendf(text, "%d,product%d,\"a \"\"note\"\",\n\",%d\n", i, i%977, i%13)
	}
	return text
}

// csvEnds is the rule for CSV, byte by byte.
// whole is how many records come before the first with a stray quote.
func csvEnds(text []byte) (ends []int, whole int, hasStray bool) {
	quoted, mayOpen, closed := false, true, false
	for i, c := range text {
		endsLine := c == '\n' || c == '\r' && (bytes.HasPrefix(crlf, text[i+1:min(i+3, len(text))]) || text[i+1] == '\n')
		hasStray = hasStray || closed && c != '"' && c != ',' && !endsLine
		closed = quoted && c == '"'
		switch {
		case quoted:
			quoted, mayOpen = c != '"', true
		case c == '"':
			quoted, mayOpen = mayOpen, false
		default:
			mayOpen = c == ',' || c == '\n'
			if c == '\n' {
				ends = append(ends, i+1)
			}
		}
		if !hasStray {
			whole = len(ends)
		}
	}
	return ends, whole, hasStray || quoted
}

func FuzzCSVCutter(f *testing.F) {
	f.Add([]byte("a,\"b\nc\"\"\n\",5\"\n\"\"\nlast"), uint8(3), uint8(4))
	f.Add([]byte("\"never\nclosed"), uint8(0), uint8(0))
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var text []byte
		for range r.IntN(1 << r.IntN(11)) {
			text = append(text, []string{"a,", "5\",", "\"x,\n\"\"y\",", "\"\"\r\n", "b\n", "some longer text,"}[r.IntN(6)]...)
		}
		if len(text) > 0 && r.IntN(2) == 0 {
			text[r.IntN(len(text))] = '"'
		}
		f.Add(text, uint8(r.IntN(256)), uint8(r.IntN(256)))
	}
	f.Fuzz(func(t *testing.T, text []byte, piece, from uint8) {
		ends, whole, unclosed := csvEnds(text)

		var records []string
		err := record.ScanReader(iotest.OneByteReader(bytes.NewReader(text)), 0, lenientCSV(','), collect(&records))
		if (err != nil) != unclosed || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("unclosed: %v, but the error is %v", unclosed, err)
		}
		var atOnce []string
		if err := record.Scan(text, 0, lenientCSV(','), collect(&atOnce)); (err != nil) != unclosed || !slices.Equal(atOnce, records) {
			t.Fatalf("read at once, there are %d records and not %d; %v", len(atOnce), len(records), err)
		}
		for i, start := 0, 0; i < whole; i, start = i+1, ends[i] {
			if records[i] != string(text[start:ends[i]-1]) {
				t.Fatalf("record %d is %q", i, records[i])
			}
		}

		want, got, finder := -1, -1, csvFormat(',').newCutter()
		if i := slices.IndexFunc(ends, func(end int) bool { return end > int(from) }); i >= 0 {
			want = ends[i]
		}
		for at := 0; at < len(text) && got < 0; at += int(piece) + 1 {
			if cut := finder.Find(text[at:min(at+int(piece)+1, len(text))], max(int(from)-at, 0)); cut >= 0 {
				got = at + cut
			}
		}
		if got != want {
			t.Fatalf("the first cut after %d is %d, want %d", from, got, want)
		}

		automaton, state, skipped := csvFormat(',').newCutter().(input.Automaton), quoteOpens, min(int(from), len(text))
		for some := range slices.Chunk(text[:skipped], int(piece)%8+1) {
			state = automaton.Effect(some)[state]
		}
		automaton.Enter(state)
		if got = automaton.Find(text[skipped:], 0); got >= 0 {
			got += skipped
		}
		if got != want {
			t.Fatalf("by effects, the first cut after %d is %d, want %d", from, got, want)
		}
	})
}

// BenchmarkFindCut measures the search for a place to cut a stream of CSV, which must read all before it.
func BenchmarkFindCut(b *testing.B) {
	data := quotedRows()
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		csvFormat(',').newCutter().Find(data, len(data)-100)
	}
}

func BenchmarkFindSeparators(b *testing.B) {
	data := quotedRows()[:64<<10]
	for name, find := range map[string]func([]uint32) []uint32{
		"plain": func(found []uint32) []uint32 { return record.AppendIndexes(found, data, ',') },
		"csv":   func(found []uint32) []uint32 { return csvFormat(',').appendSeparators(found, data) },
	} {
		b.Run(name, func(b *testing.B) {
			var found []uint32
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				found = find(found[:0])
			}
		})
	}
}

func BenchmarkScanCSV(b *testing.B) {
	data := quotedRows()
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if err := record.Scan(data, 0, csvFormat(','), record.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
