package input_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/edsrzf/mmap-go"

	. "linemill/engine/input"
)

func TestAFileThatCannotBeMappedIsReadAsAStream(t *testing.T) {
	refusals := 0
	*MapFile = func(*os.File, int, int, int, int64) (mmap.MMap, error) { refusals++; return nil, syscall.ENODEV }
	t.Cleanup(func() { *MapFile = mmap.MapRegion })

	long := strings.Repeat("x", SmallFile)
	file := writeFile(t, filepath.Join(t.TempDir(), "in"), "one\n"+long+"\ntwo\n"+long)
	got, err := readSplits(sourceOf(t, forCommand, SmallFile, file), CutOptions{})
	if want := [][]string{{"one", long}, {"two", long}}; err != nil || refusals != 2 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %.10q, %v, after %d refusals", got, err, refusals)
	}
}
