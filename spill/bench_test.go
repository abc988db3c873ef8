package spill

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"linemill/codec"
	"linemill/sortx"
)

const benchBytes = 64 << 20

// benchBlocks returns packed lines of 100 bytes, in blocks as a scanner makes them.
func benchBlocks(lines []string) (blocks []*sortx.Block) {
	for some := range slices.Chunk(lines, 640) {
		block := &sortx.Block{Packed: true}
		for _, line := range some {
			block.Append([]byte(line))
			block.Data = append(block.Data, '\n')
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func benchLines() []string {
	r, lines := rand.New(rand.NewPCG(1, 1)), make([]string, benchBytes/100)
	for i := range lines {
		lines[i] = fmt.Sprintf("%016x %082d", r.Uint64(), i)
	}
	return lines
}

func putAll(blocks []*sortx.Block, put func(*sortx.Block) error) error {
	for _, block := range blocks {
		if err := put(block); err != nil {
			return err
		}
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkSort times the two halves of a sort, with the runs in each place.
func BenchmarkSort(b *testing.B) {
	blocks := benchBlocks(benchLines())
	for _, place := range []struct {
		name  string
		keep  int
		codec codec.Codec
	}{{name: "memory", keep: 4 * benchBytes}, {name: "disk"}, {name: "s2", codec: codec.S2}} {
		sorter := must(NewSorter(16 << 20))
		sorter.Tallies = true
		writeRuns := func() (*Store, []*Run) {
			store := NewStore(Config{Order: &sortx.Order{}, Disk: Dir(b.TempDir()), Codec: place.codec, Memory: 1 << 30, Keep: place.keep})
			sorter.Begin(store)
			must(0, putAll(blocks, sorter.Put))
			return store, must(sorter.Finish())
		}
		b.Run(place.name+"/runs", func(b *testing.B) {
			b.SetBytes(benchBytes)
			for b.Loop() {
				store, _ := writeRuns()
				store.Close()
			}
		})
		b.Run(place.name+"/merge", func(b *testing.B) {
			store, runs := writeRuns()
			defer store.Close()
			workers := runtime.GOMAXPROCS(0)
			shuffle := must(store.Gather(b.Context(), runs, workers, store.Memory))
			b.SetBytes(benchBytes)
			for b.Loop() {
				must(shuffle.MergeUngrouped(b.Context(), sortx.Range{}, writeLines, io.Discard, workers, store.Memory))
			}
		})
		sorter.Close()
	}
}

func BenchmarkMergeSorted(b *testing.B) {
	var files []SortedFile
	for lines := range slices.Chunk(benchLines(), benchBytes/100/16+1) {
		slices.Sort(lines)
		blocks := benchBlocks(lines)
		files = append(files, SortedFile{Scan: func(_ context.Context, _ Giants, put func(*sortx.Block) error) error {
			return putAll(blocks, put)
		}})
	}
	b.SetBytes(benchBytes)
	for b.Loop() {
		must(MergeSorted(b.Context(), Config{Order: &sortx.Order{}, Memory: 1 << 30}, files, len(files), writeLines, io.Discard))
	}
}
