package output

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestAllocatingChangesNoByteOfAFile(t *testing.T) {
	large := bytes.Repeat([]byte("new\n"), largeWrite)
	for flag, want := range map[int][]byte{
		os.O_APPEND: bytes.Join([][]byte{[]byte("old\n"), large, large}, nil),
		os.O_TRUNC:  bytes.Repeat(large, 2),
	} {
		path := filepath.Join(t.TempDir(), "out")
		if err := os.WriteFile(path, []byte("old\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := os.OpenFile(path, os.O_WRONLY|flag, 0)
		if err != nil {
			t.Fatal(err)
		}
		w := allocating(file)
		for range 2 {
			if _, err := w.Write(large); err != nil {
				t.Fatal(err)
			}
		}
		if err := file.Close(); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("flag %#x: %d bytes, want %d; %v", flag, len(got), len(want), err)
		}
	}
}
