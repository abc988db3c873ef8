package spill

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"linemill/codec"
	"linemill/sortx"
)

// A memoryFile is a File whose bytes a test can see and spoil.
type memoryFile struct{ data []byte }

func (f *memoryFile) Create() (File, error) { return f, nil }
func (f *memoryFile) String() string        { return "memory" }
func (f *memoryFile) Close() error          { return nil }
func (f *memoryFile) ReadAt(p []byte, at int64) (int, error) {
	return bytes.NewReader(f.data).ReadAt(p, at)
}

func (f *memoryFile) WriteAt(p []byte, at int64) (int, error) {
	f.data = append(f.data[:at], p...)
	return len(p), nil
}

var writeLines = CopyRecords(&sortx.Order{}, []byte("\n"))

// sortAll makes runs of records, so many at a time.
func sortAll(t testing.TB, store *Store, memory int, records []string, perRun int) (runs []*Run) {
	t.Helper()
	sorter, err := NewSorter(memory)
	if err != nil {
		t.Fatal(err)
	}
	defer sorter.Close()
	sorter.Tallies = store.Order.Ties != sortx.ByArrival
	for some := range slices.Chunk(records, perRun) {
		sorter.Begin(store)
		for few := range slices.Chunk(some, 1000) {
			var block sortx.Block
			for _, r := range few {
				block.Append([]byte(r))
			}
			if err := sorter.Put(&block); err != nil {
				t.Fatal(err)
			}
		}
		more, err := sorter.Finish()
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, more...)
	}
	return runs
}

func mergeAll(store *Store, runs []*Run, fold Fold, workers, memory int) (string, *Shuffle, error) {
	shuffle, err := store.Gather(context.Background(), runs, workers, memory)
	if err != nil {
		return "", nil, err
	}
	var out strings.Builder
	_, err = shuffle.Merge(context.Background(), sortx.Range{}, fold, &out, workers, memory)
	return out.String(), shuffle, err
}

// The same run is taken apart in docs/run-format.md.
func TestGoldenRun(t *testing.T) {
	file := &memoryFile{}
	store := NewStore(Config{Order: &sortx.Order{}, Disk: file, Memory: 1 << 20})
	defer store.Close()
	sortAll(t, store, 1<<20, []string{"passion fruit", "fig", "passion flower", "fig"}, 4)
	want := "\x99\x48\x6a\xa5" + // checksum
		"\x24\x00\x00\x00" + "\x24\x00\x00\x00" + "\x00" + // stored size, plain size, codec
		"\x00\x03\x00\x02" + "fig" + // shares nothing, 3 bytes, no value, twice
		"\x00\x0e\x00\x01" + "passion flower" +
		"\x01\x07\x00\x01" + "n fruit" // shares one column of six bytes
	if string(file.data) != want {
		t.Errorf("got  %q\nwant %q", file.data, want)
	}
}

func TestSameOutputInMemoryAndOnDisk(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	records := []string{strings.Repeat("giant", writeSize/4), strings.Repeat("giant", writeSize/2)}
	for range 60_000 {
		records = append(records, fmt.Sprintf("%0400d", r.IntN(1<<r.IntN(40))))
	}
	want := strings.Join(slices.Sorted(slices.Values(records)), "\n") + "\n"
	for _, c := range []struct {
		name              string
		codec             codec.Codec
		memory, keep      int
		passes, hasRanges bool
	}{
		{name: "in memory", memory: 64 << 20, keep: 32 << 20, hasRanges: true},
		{name: "half spilled", memory: 64 << 20, keep: 1 << 20, hasRanges: true},
		{name: "s2", codec: codec.S2, memory: 64 << 20, hasRanges: true},
		{name: "zstd", codec: codec.Zstd, memory: 64 << 20, hasRanges: true},
		{name: "gzip, in passes", codec: codec.Gzip, memory: 40 << 10, passes: true},
	} {
		store := NewStore(Config{Order: &sortx.Order{}, Disk: Dir(t.TempDir()), Codec: c.codec, Memory: c.memory, Keep: c.keep})
		runs := sortAll(t, store, c.memory, records, 2000)
		if store.indexBytes > c.memory/IndexShare {
			t.Errorf("%s: the indexes take %d bytes", c.name, store.indexBytes)
		}
		var ranges atomic.Int32
		got, shuffle, err := mergeAll(store, runs, func(in *sortx.Merger, out *Output) error {
			ranges.Add(1)
			return writeLines(in, out)
		}, 4, c.memory)
		if err != nil || got != want {
			t.Fatalf("%s: wrong output; %v", c.name, err)
		}
		if len(shuffle.Passes) > 1 != c.passes || ranges.Load() > 1 != c.hasRanges {
			t.Errorf("%s: %d passes and %d ranges", c.name, len(shuffle.Passes), ranges.Load())
		}
		store.Close()
	}
}

func spilledRun(t testing.TB, c codec.Codec) (file *memoryFile, read func() (string, error)) {
	file = &memoryFile{}
	store := NewStore(Config{Order: &sortx.Order{}, Disk: file, Codec: c, Memory: 8 << 10})
	t.Cleanup(store.Close)
	var records []string
	for i := range 60 {
		records = append(records, fmt.Sprint(i, " and some text that repeats"))
	}
	runs := sortAll(t, store, 1<<20, records, len(records))
	return file, func() (string, error) {
		out, _, err := mergeAll(store, runs, writeLines, 1, 1<<20)
		return out, err
	}
}

func TestEveryDamagedByteIsDetected(t *testing.T) {
	for _, c := range []codec.Codec{codec.None, codec.S2} {
		file, read := spilledRun(t, c)
		for i := range file.data {
			file.data[i] ^= 1 << (i % 8)
			if _, err := read(); !errors.Is(err, ErrCorrupt) {
				t.Fatalf("%v, byte %d: got %v", c, i, err)
			}
			file.data[i] ^= 1 << (i % 8)
		}
	}
}

func FuzzRunReader(f *testing.F) {
	file, read := spilledRun(f, codec.S2)
	want, err := read()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(slices.Clone(file.data))
	f.Add(slices.Clone(file.data[:len(file.data)/2]))
	f.Fuzz(func(t *testing.T, data []byte) {
		file.data = data
		if got, err := read(); err == nil && got != want {
			t.Error("a damaged run gave other records and no error")
		}
	})
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestAFailedWriteEndsAParallelMerge(t *testing.T) {
	store := NewStore(Config{Order: &sortx.Order{}, Memory: 64 << 20, Keep: 32 << 20})
	defer store.Close()
	var records []string
	for i := range 50_000 {
		records = append(records, fmt.Sprintf("%0200d", i))
	}
	shuffle, err := store.Gather(context.Background(), sortAll(t, store, 8<<20, records, 10_000), 4, 64<<20)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := shuffle.Merge(context.Background(), sortx.Range{}, writeLines, failingWriter{}, 4, 64<<20); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestAnUngroupedMergeCutsBetweenEqualKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for trial := range 40 {
		words := []string{"seven..", "eight...", "eight...", "eight....", "", "z"}[:1+trial%6]
		var records []string
		for i := range 4000 {
			records = append(records, fmt.Sprint(words[r.IntN(len(words))], " ", -i))
		}
		store := newTestStore(t, Config{Order: byFirstWord(), Memory: 8 << 10 << r.IntN(6), Keep: r.IntN(200 << 10)})
		shuffle, err := store.Gather(t.Context(), sortAll(t, store, 1<<20, records, 500+r.IntN(4000)), 1, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		var ranges atomic.Int32
		var got strings.Builder
		_, err = shuffle.MergeUngrouped(t.Context(), sortx.Range{}, func(in *sortx.Merger, out *Output) error {
			ranges.Add(1)
			return copyRecords(store.Order)(in, out)
		}, &got, 2, 2*rangeCost*mergeCost(shuffle.runs...))
		slices.SortStableFunc(records, func(a, b string) int { return strings.Compare(strings.Fields("_" + a)[0], strings.Fields("_" + b)[0]) })
		if err != nil || got.String() != strings.Join(records, "\n")+"\n" {
			t.Fatalf("trial %d: wrong output; %v", trial, err)
		}
		if len(words) == 1 && ranges.Load() < 2 {
			t.Errorf("trial %d: one key made one range", trial)
		}
	}
}

func TestGatherLeavesRoomForAllWorkers(t *testing.T) {
	var records []string
	for i := range 30_000 {
		records = append(records, fmt.Sprintf("%d%0100d", i*7919%30_000, 0))
	}
	store := newTestStore(t, Config{Memory: 1 << 20})
	runs := sortAll(t, store, 1<<20, records, 100)
	for memory := 1 << 20; memory < 32<<20; memory += memory / 2 {
		const workers = 4
		shuffle, err := store.Gather(t.Context(), runs, workers, memory)
		if err != nil {
			t.Fatal(err)
		}
		if room := memory / (rangeCost * mergeCost(shuffle.runs...)); room < workers || len(shuffle.Passes) > 1 {
			t.Errorf("%d bytes: room for %d workers after %d passes", memory, room, len(shuffle.Passes))
		}
	}
}

func TestShareFindsAHeavyRange(t *testing.T) {
	var records []string
	for i := range 20_000 {
		records = append(records, fmt.Sprintf("%c%06d%050d", "ammmz"[i%5], i, 0))
	}
	store := newTestStore(t, Config{Memory: 64 << 20, Keep: 32 << 20})
	shuffle, err := store.Gather(t.Context(), sortAll(t, store, 8<<20, records, 5000), 2, 32<<20)
	if err != nil {
		t.Fatal(err)
	}
	for want, r := range map[float64]sortx.Range{0.2: {To: []byte("m")}, 0.6: {From: []byte("m"), To: []byte("n")}, 1: {}} {
		if got := shuffle.Share(r); math.Abs(got-want) > 0.05 {
			t.Errorf("%q has %.2f, want about %.1f", r, got, want)
		}
	}
}
