package input_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	. "linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

const mebibyte = 1 << 20

// numbers returns so many MiB of lines, which differ from those of any other seed.
func numbers(seed, size int) string {
	var text []byte
	for i := 0; len(text) < size*mebibyte; i++ {
		text = append(strconv.AppendInt(append(text, byte('a'+seed)), int64(1e13+i*7919), 10), '\n')
	}
	return string(text)
}

// splitSizes returns the MiB of each split, rounded. No split is read until all are cut, as
// if the mappers were very slow.
func splitSizes(t *testing.T, source *Source, shares Shares) (sizes []int) {
	t.Helper()
	var splits []*Split
	options := CutOptions{Memory: mebibyte, Shares: shares, Disk: spill.Dir(t.TempDir())}
	err := source.Cut(t.Context(), options, func(split *Split) error { splits = append(splits, split); return nil })
	for _, split := range splits {
		size := 0
		err = cmp.Or(err, split.Scan(t.Context(), record.SinkFunc(func(b *sortx.Block) error { size += len(b.Data); return nil }), nil))
		split.Close()
		sizes = append(sizes, (size+mebibyte/2)/mebibyte)
	}
	if err != nil {
		t.Fatal(err)
	}
	return sizes
}

func filesOf(t *testing.T, dir, suffix string, sizes ...int) (files []File) {
	for i, size := range sizes {
		files = append(files, writeFile(t, filepath.Join(dir, fmt.Sprint(i, suffix)), numbers(i, size)))
	}
	return files
}

func pipeOf(t *testing.T, text string) []File {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	go os.WriteFile(path, []byte(text), 0o600) //nolint:errcheck // the sizes tell
	f, _ := Stat(path)
	return []File{f}
}

func TestACommandGetsEqualSharesUnderTheCap(t *testing.T) {
	plain := func(sizes ...int) []File { return filesOf(t, t.TempDir(), "", sizes...) }
	for name, c := range map[string]struct {
		source       *Source
		workers, cap int
		want         []int
	}{
		"one for each worker": {&Source{Files: plain(12)}, 3, 256, []int{4, 4, 4}},
		"several rounds":      {&Source{Files: plain(24)}, 2, 8, []int{6, 6, 6, 6}},
		"a small file":        {&Source{Files: plain(8)}, 4, 256, []int{8}},
		"of the whole input":  {&Source{Files: plain(9, 18, 1)}, 3, 256, []int{9, 9, 9, 1}},
		"compressed":          {&Source{Files: filesOf(t, t.TempDir(), ".gz", 20)}, 2, 256, []int{10, 10}},
		"a pipe":              {&Source{Files: pipeOf(t, numbers(0, 30))}, 2, 12, []int{8, 8, 12, 2}},
		"so many splits":      {&Source{Files: plain(3), Splits: 3}, 2, 256, []int{1, 1, 1}},
		"so many of a pipe":   {&Source{Files: pipeOf(t, numbers(0, 3)), Splits: 3}, 2, 256, []int{1, 1, 1}},
		"batches":             {&Source{Files: plain(3, 3, 2, 2, 2), Batch: AllFiles}, 2, 256, []int{6, 6}},
		"batches and a large": {&Source{Files: plain(5, 5, 20), Batch: AllFiles}, 3, 256, []int{10, 10, 10}},
	} {
		if got := splitSizes(t, c.source, Shares{Workers: c.workers, Cap: int64(c.cap * mebibyte)}); !slices.Equal(got, c.want) {
			t.Errorf("%s: the splits have %v MiB, want %v", name, got, c.want)
		}
	}
}

type cutsInMemory map[string][]int64

func (m cutsInMemory) RecallCuts(name string) []int64         { return slices.Clone(m[name]) }
func (m cutsInMemory) RememberCuts(name string, cuts []int64) { m[name] = slices.Clone(cuts) }

func TestRememberedCutsStayAsTheInputGrows(t *testing.T) {
	dir, memory := t.TempDir(), cutsInMemory{}
	expect := func(source *Source, workers int, want ...int) {
		t.Helper()
		if got := splitSizes(t, source, Shares{Workers: workers, Cap: MaxShare, Memory: memory}); !slices.Equal(got, want) {
			t.Errorf("the splits have %v MiB, want %v", got, want)
		}
	}
	expect(&Source{Files: filesOf(t, dir, "", 18)}, 1, 9, 9)
	expect(&Source{Files: filesOf(t, dir, "", 19)}, 5, 9, 9, 1)
	expect(&Source{Files: filesOf(t, dir, "", 20, 2)}, 1, 9, 9, 2, 2)

	files := filesOf(t, t.TempDir(), "", 1, 3, 3, 3, 3, 1)
	expect(&Source{Files: files[1:5], Batch: AllFiles}, 2, 6, 6)
	expect(&Source{Files: files, Batch: AllFiles}, 2, 1, 6, 6, 1)
}
