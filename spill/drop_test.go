package spill

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"linemill/sortx"
)

// abortAnAttempt aborts 4 MB of runs, and checks that the runs before and after them are unharmed.
func abortAnAttempt(t *testing.T, store *Store, first int) {
	t.Helper()
	runs := sortAll(t, store, 1<<20, []string{"z", "a"}, 2)
	sorter, err := NewSorter(1 << 20)
	if err != nil {
		t.Fatal(err)
	}
	defer sorter.Close()
	sorter.Economies = Economies{Least: first, Tallies: first == 0}
	put := func(record string) {
		var block sortx.Block
		block.Append([]byte(record))
		if err := sorter.Put(&block); err != nil {
			t.Fatal(err)
		}
	}
	sorter.Begin(store)
	for i := range 4000 {
		put(fmt.Sprint(i, strings.Repeat("x", 1000)))
	}
	sorter.Abort()

	sorter.Begin(store)
	put("m")
	more, err := sorter.Finish()
	if err != nil {
		t.Fatal(err)
	}
	sorter.Abort()
	if got, _, err := mergeAll(store, append(runs, more...), writeLines, 1, 1<<20); err != nil || got != "a\nm\nz\n" {
		t.Errorf("got %.100q, %v", got, err)
	}
}

func TestAbortFreesMemory(t *testing.T) {
	store := newTestStore(t, Config{Memory: 64 << 20, Keep: 32 << 20})
	abortAnAttempt(t, store, 0)
	if kept := store.Kept(); kept > 16*os.Getpagesize() {
		t.Errorf("%d bytes are still kept", kept)
	}
}

func TestAbortForgetsTheLeastKeys(t *testing.T) {
	abortAnAttempt(t, newTestStore(t, Config{Memory: 64 << 20, Keep: 32 << 20}), 3)
}

func TestAbortFreesDiskSpace(t *testing.T) {
	store := newTestStore(t, Config{Memory: 64 << 20})
	abortAnAttempt(t, store, 0)
	if runtime.GOOS != "linux" {
		t.Skip("only Linux punches holes")
	}
	info, err := store.files[0].File.(*os.File).Stat()
	if err != nil {
		t.Fatal(err)
	}
	if used := 512 * info.Sys().(*syscall.Stat_t).Blocks; used > info.Size()/4 {
		t.Errorf("%d bytes of %d still take space", used, info.Size())
	}
}
