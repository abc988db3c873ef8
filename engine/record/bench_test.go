package record

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"
)

// rows returns 4 MiB of rows of about 40 bytes, each made by format from three numbers.
func rows(format string) []byte {
	var data []byte
	for i := 0; len(data) < 4<<20; i++ {
		data = fmt.Appendf(data, format, i, i*i%9973, i*7919%100_003)
	}
	return data
}

const (
	plainRow = "%d,product%d,a short note,%d\n"
)

func BenchmarkScan(b *testing.B) {
	var prefixed []byte
	for line := range bytes.Lines(rows(plainRow)) {
		prefixed = append(binary.BigEndian.AppendUint32(prefixed, uint32(len(line))), line...)
	}
	for _, c := range []struct {
		name   string
		format Format
		data   []byte
	}{
		{"lines", Lines, rows(plainRow)},
		{"line-groups", LineGroups(4), rows("@read%d\nACGT%d\n+\nIIII%d\n")},
		{"prefixed", Prefixed{}, prefixed},
	} {
		measure := func(source string, scan func() error) {
			b.Run(c.name+"/"+source, func(b *testing.B) {
				b.SetBytes(int64(len(c.data)))
				for b.Loop() {
					if err := scan(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		measure("memory", func() error { return Scan(c.data, 0, c.format, Discard) })
		measure("reader", func() error { return ScanReader(bytes.NewReader(c.data), 0, c.format, Discard) })
	}
}
