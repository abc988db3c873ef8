package record

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"linemill/sortx"
)

func collect(into *[]string) Sink {
	return SinkFunc(func(b *sortx.Block) error {
		if len(b.Spans) > MaxPerBlock {
			return errors.New("too many records in a block")
		}
		for i := range b.Spans {
			*into = append(*into, string(b.Record(i)))
		}
		return nil
	})
}

func TestMasksAgreeWithAPlainLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	data := make([]byte, 64*MaskBatch)
	for i := range data {
		data[i] = []byte{0, 8, '\t', '\n', '\r', 14, ' ', 0x7f, 0x80, 0x8a, 0xa7, 0xff}[r.IntN(12)]
	}
	for _, bounds := range [][2]byte{{0, 0}, {'\n', '\n'}, {'\t', '\r'}, {0x7f, 0x7f}, {0xa7, 0xa7}, {0xff, 0xff}} {
		var want, native, portable [MaskBatch]uint64
		var positions []uint32
		for i, c := range data {
			if bounds[0] <= c && c <= bounds[1] {
				want[i/64] |= 1 << (i % 64)
				positions = append(positions, uint32(i))
			}
		}
		room := make([]uint32, len(data))
		if !slices.Equal(room[:positionsPortably(room, want[:], 0)], positions) {
			t.Errorf("bytes %v: wrong positions", bounds)
		}
		MaskRange(&native, data, bounds[0], bounds[1])
		maskBlocksPortably(portable[:], data, bounds[0], bounds[1]-bounds[0])
		if native != want || portable != want || !slices.Equal(AppendPositions(nil, want[:], 0), positions) {
			t.Errorf("bytes %v: native right: %v, portable right: %v", bounds, native == want, portable == want)
		}
	}
}

func TestLinesDoNotDependOnReads(t *testing.T) {
	long := strings.Repeat("x", 3*readSize)
	for _, text := range []string{"", "\n", "a", "a\n\nb", strings.Repeat("\n", 3*MaxPerBlock), long + "\n" + strings.Repeat("\n", 2*MaxPerBlock) + long} {
		want := strings.Split(text, "\n")
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		var whole, halves, trickled []string
		err := errors.Join(
			Scan([]byte(text), 0, Lines, collect(&whole)),
			ScanReader(iotest.HalfReader(strings.NewReader(text)), 0, Lines, collect(&halves)),
			ScanReader(iotest.DataErrReader(strings.NewReader(text)), 0, Lines, collect(&trickled)))
		if err != nil || !slices.Equal(whole, want) || !slices.Equal(halves, want) || !slices.Equal(trickled, want) {
			t.Errorf("%.20q: %d, %d and %d lines, want %d; %v", text, len(whole), len(halves), len(trickled), len(want), err)
		}
	}
}

func TestCleaning(t *testing.T) {
	const text = "a\r\nb\r\n" + BOM + "c\rd\ne\r\r\ng\r"
	for want, c := range map[string]Cleaning{
		"a\r\nb\nc\rd\ne\ng\n":          {Returns: true, Marks: true},
		"a\nb\n" + BOM + "c\rd\ne\ng\n": {Returns: true, InnerReturns: true},
	} {
		var out bytes.Buffer
		if err := Scan([]byte(text), 0, LineGroups(2), c.Transform(&Writer{To: &out, Terminator: []byte("\n")})); err != nil || out.String() != want {
			t.Errorf("got %q, %v; want %q", out.String(), err, want)
		}
	}
	var lines []string
	giant := strings.Repeat("x", 8*readSize)
	if err := Scan([]byte(giant+"\r\na\r\n"), 0, Lines, Cleaning{Returns: true}.Transform(collect(&lines))); err != nil || !slices.Equal(lines, []string{giant, "a"}) {
		t.Errorf("a giant line kept its CR; %v", err)
	}
}
