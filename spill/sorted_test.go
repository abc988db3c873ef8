package spill

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"linemill/sortx"
)

// A firstWord keys a record by what stands before its first space.
type firstWord struct{}

func (firstWord) AppendKey(dst, record []byte) ([]byte, sortx.KeyShape, error) {
	word, _, _ := strings.Cut(string(record), " ")
	return sortx.AppendText(dst, []byte(word)), sortx.KeyShape{Group: len(word) + 1, Lead: len(word)}, nil
}

func byFirstWord() *sortx.Order {
	return &sortx.Order{NewKeyer: func() sortx.Keyer { return firstWord{} }, Ties: sortx.ByArrival}
}

func copyRecords(order *sortx.Order) Fold { return CopyRecords(order, []byte("\n")) }

func fileOf(records ...string) SortedFile {
	return SortedFile{Scan: func(_ context.Context, giants Giants, put func(*sortx.Block) error) error {
		for few := range slices.Chunk(records, 7) {
			var block sortx.Block
			for _, r := range few {
				if len(r) > giants.Size {
					if err := giants.Await(); err != nil {
						return err
					}
				}
				block.Append([]byte(r))
			}
			if err := put(&block); err != nil {
				return err
			}
		}
		return nil
	}}
}

// mergeSimply takes the least first record, of the earliest file, again and again.
func mergeSimply(files [][]string, key func(string) string) string {
	var out strings.Builder
	for {
		least := -1
		for i, file := range files {
			if len(file) > 0 && (least < 0 || key(file[0]) < key(files[least][0])) {
				least = i
			}
		}
		if least < 0 {
			return out.String()
		}
		out.WriteString(files[least][0] + "\n")
		files[least] = files[least][1:]
	}
}

func TestMergeSortedAgreesWithASimpleMerge(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for trial := range 1000 {
		order, key := &sortx.Order{}, func(record string) string { return record }
		if trial%2 == 0 {
			order, key = byFirstWord(), func(record string) string { return strings.Split(record, " ")[0] }
		}
		contents, files := make([][]string, r.IntN(7)), []SortedFile{}
		for i := range contents {
			for range r.IntN(40) {
				contents[i] = append(contents[i], strings.Repeat("a", r.IntN(3)*r.IntN(2)*68)+"abcdefgh b c"[r.IntN(3):][:r.IntN(11)])
			}
			if r.IntN(2) == 0 {
				slices.Sort(contents[i])
			}
			files = append(files, fileOf(contents[i]...))
		}
		var got strings.Builder
		cfg := Config{Order: order, Disk: Dir(t.TempDir()), Memory: 1 << (10 + r.IntN(12))}
		counts, err := MergeSorted(t.Context(), cfg, files, 1+r.IntN(7), copyRecords(order), &got)
		if want := len(slices.Concat(contents...)); err != nil || counts.Records != int64(want) {
			t.Fatalf("trial %d: %d records of %d; %v", trial, counts.Records, want, err)
		}
		if want := mergeSimply(contents, key); got.String() != want {
			t.Fatalf("trial %d: got %q, want %q", trial, got.String(), want)
		}
	}
}

func TestMergeSortedWritesBeforeItWaits(t *testing.T) {
	stalled := func(ctx context.Context, giants Giants, put func(*sortx.Block) error) error {
		if err := fileOf("a").Scan(ctx, giants, put); err != nil {
			return err
		}
		<-ctx.Done()
		return ctx.Err()
	}
	cfg := Config{Order: &sortx.Order{}, Memory: 64 << 20}
	if _, err := MergeSorted(t.Context(), cfg, []SortedFile{{Scan: stalled}, fileOf("b")}, 2, writeLines, failingWriter{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestMergeSortedReportsAFileThatFails(t *testing.T) {
	broken := SortedFile{Scan: func(context.Context, Giants, func(*sortx.Block) error) error { return io.ErrNoProgress }}
	for maxOpen := 1; maxOpen <= 2; maxOpen++ {
		cfg := Config{Order: &sortx.Order{}, Disk: Dir(t.TempDir()), Memory: 1 << 20}
		if _, err := MergeSorted(t.Context(), cfg, []SortedFile{fileOf("a"), broken}, maxOpen, writeLines, io.Discard); !errors.Is(err, io.ErrNoProgress) {
			t.Errorf("got %v", err)
		}
	}
}
