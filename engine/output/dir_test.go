package output

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// oldOutput makes a directory, alone in its parent, in which each named file holds
// "old". A name that ends in a slash is an empty directory.
func oldOutput(t *testing.T, names string) string {
	out := filepath.Join(t.TempDir(), "out")
	for name := range strings.FieldsSeq(names) {
		dir, file := filepath.Split(out + "/" + name)
		must(t, os.MkdirAll(dir, 0o777))
		if file != "" {
			must(t, os.WriteFile(dir+file, []byte("old"), 0o666))
		}
	}
	return out
}

// A tree maps paths to contents; a directory holds "/".
type tree map[string]string

var published = tree{"out": "/", "out/_SUCCESS": "", "out/part-00000": "new"}

// around returns all that is in the parent of path.
func around(t *testing.T, path string) tree {
	found, parent := tree{}, os.DirFS(filepath.Dir(path))
	must(t, fs.WalkDir(parent, ".", func(name string, entry fs.DirEntry, err error) error {
		content := []byte("/")
		if err == nil && !entry.IsDir() {
			content, err = fs.ReadFile(parent, name)
		}
		found[name] = string(content)
		return err
	}))
	delete(found, ".")
	return found
}

// write runs a job whose one part holds "new", and calls meanwhile before it publishes.
func write(t *testing.T, target Target, meanwhile ...func()) error {
	defer target.Discard()
	if _, err := target.Open(Resources{Workers: 1, Writers: 1, Memory: 1 << 20}); err != nil {
		return err
	}
	part, err := target.Part(t.Context(), 0, false)
	must(t, err)
	defer part.Abort()
	_, err = io.WriteString(part, "new")
	must(t, errors.Join(err, part.Commit()))
	for _, do := range meanwhile {
		do()
	}
	return target.Publish(1)
}

func TestOverwriteReplacesAJobsOutput(t *testing.T) {
	for _, old := range []string{
		"_SUCCESS _rejects part-00000 part-00001.gz part-123456.zst",
		"part-00007",
		"_SUCCESS part-00000.jsonl part-00001.jsonl.zst",
		"_SUCCESS red/part-00000.csv blue/part-00000.csv",
		"_SUCCESS part-00000 part-00000_00001",
		"_SUCCESS red/part-00000 blue/part-00001.gz",
		"_SUCCESS .DS_Store red/part-00000 red/._part-00000 red/Thumbs.db",
	} {
		out := oldOutput(t, old)
		if err := write(t, &Dir{Path: out, Overwrite: true}); err != nil || !maps.Equal(around(t, out), published) {
			t.Errorf("%s: %v, and left %v", old, err, around(t, out))
		}
	}
}

func TestOverwriteKeepsAUsersFiles(t *testing.T) {
	for old, protected := range map[string]string{
		"part-00000 part-00000.bak":                  "part-00000.bak",
		"part-00000.gz.1":                            "part-00000.gz.1",
		"part-00000.xz":                              "part-00000.xz",
		"part-00000.csv":                             "part-00000.csv",
		"_SUCCESS part-00000.bak":                    "part-00000.bak",
		"_SUCCESS part-00000.csv part-00001":         "part-00000.csv",
		"_SUCCESS part-00000.csv part-00000.csv.bak": "part-00000.csv.bak",
		"part-000001":                                "part-000001",
		"part-+0001":                                 "part-+0001",
		"part--0001":                                 "part--0001",
		"part-20240131":                              "part-20240131",
		"_SUCCESS red/part-00000 red/part-00000.txt": "red/part-00000.txt",
		"_SUCCESS red/part-00000 red/_SUCCESS":       "red/_SUCCESS",
		"_SUCCESS red/part-00000 red/v1/part-00000":  "red/v1",
		"_SUCCESS part-00000 backup/part-00000":      "backup",
		"_SUCCESS _old/part-00000":                   "_old",
		"_SUCCESS empty/":                            "empty",
		"_SUCCESS .DS_Store/part-00000":              ".DS_Store",
		"red/part-00000":                             "red",
		".linemill-staging-notes/a":                  ".linemill-staging-notes",
	} {
		out := oldOutput(t, old)
		before := around(t, out)
		err := write(t, &Dir{Path: out, Name: "out", Overwrite: true})
		if refusal, ok := errors.AsType[*ProtectedFileError](err); !ok || *refusal != (ProtectedFileError{Path: "out/" + protected}) {
			t.Errorf("%s: got %v", old, err)
		}
		if !maps.Equal(around(t, out), before) {
			t.Errorf("%s: left %v", old, around(t, out))
		}
	}
}

func TestOverwriteKeepsAFileThatArrivesDuringTheJob(t *testing.T) {
	for _, name := range []string{"notes", "red/notes"} {
		out := oldOutput(t, "_SUCCESS red/part-00000")
		err := write(t, &Dir{Path: out, Overwrite: true}, func() { must(t, os.WriteFile(out+"/"+name, []byte("mine"), 0o666)) })
		if err == nil || around(t, out)["out/"+name] != "mine" {
			t.Errorf("%s: %v, and left %v", name, err, around(t, out))
		}
	}
}

func TestOverwriteKeepsAnInput(t *testing.T) {
	out, asked := oldOutput(t, "_SUCCESS a/part-00000 b/part-00001"), 0
	err := write(t, &Dir{Path: out, Overwrite: true, IsInput: func(info fs.FileInfo) bool {
		asked++
		return info.Name() == "part-00001"
	}})
	if refusal, ok := errors.AsType[*ProtectedFileError](err); !ok || !refusal.IsInput || asked != 3 {
		t.Errorf("got %v, after %d questions", err, asked)
	}
}

func TestOnlyLitterCountsAsEmpty(t *testing.T) {
	out := oldOutput(t, ".DS_Store")
	err := write(t, &Dir{Path: out}, func() { must(t, os.WriteFile(out+"/Thumbs.db", nil, 0o666)) })
	if err != nil || !maps.Equal(around(t, out), published) {
		t.Errorf("%v, and left %v", err, around(t, out))
	}
	if _, ok := errors.AsType[*NotEmptyError](write(t, &Dir{Path: out})); !ok {
		t.Error("a second job was not refused")
	}
}

func TestOfTwoJobsTheFirstToFinishWins(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	err := write(t, &Dir{Path: out}, func() { must(t, write(t, &Dir{Path: out})) })
	if !errors.Is(err, ErrExists) || !maps.Equal(around(t, out), published) {
		t.Errorf("%v, and left %v", err, around(t, out))
	}
}

// A limitedFileSystem cannot swap, as NFS cannot. Like overlayfs, it cannot rename
// the directories of an image. Its failAt'th rename fails.
type limitedFileSystem struct {
	image           map[string]bool
	failAt, renames int
}

func (*limitedFileSystem) Swap(_, _ string) error { return unix.EINVAL }

func (l *limitedFileSystem) Rename(from, to string) error {
	if l.image[from] {
		return unix.EXDEV
	}
	l.renames++
	if l.renames == l.failAt {
		return unix.EIO
	}
	return unix.Rename(from, to)
}

func TestReplacingInStepsIsWholeOrUndone(t *testing.T) {
	for _, inImage := range []bool{false, true} {
		for failAt := 1; ; failAt++ {
			out := oldOutput(t, "_SUCCESS red/part-00000 red/part-00001 blue/part-00000")
			out, err := filepath.EvalSymlinks(out)
			must(t, err)
			limited := &limitedFileSystem{failAt: failAt, image: map[string]bool{out: inImage, out + "/red": inImage, out + "/blue": inImage}}
			want := around(t, out)
			err = write(t, &Dir{Path: out, Overwrite: true, fs: limited})
			if err == nil {
				want = published
			}
			if got := around(t, out); !maps.Equal(got, want) {
				t.Errorf("in an image %v, failing rename %d: %v, and left %v", inImage, failAt, err, got)
			}
			if limited.renames < failAt { // none failed
				must(t, err)
				break
			}
		}
	}
}

func TestAFileIsReplacedOnlyWhenPublished(t *testing.T) {
	out := oldOutput(t, "sorted") + "/sorted"
	must(t, os.Chmod(out, 0o640))
	must(t, write(t, &File{Path: out}, func() {
		if got := around(t, out)["sorted"]; got != "old" {
			t.Errorf("before publishing: %q", got)
		}
	}))
	info, err := os.Stat(out)
	must(t, err)
	if got := around(t, out); !maps.Equal(got, tree{"sorted": "new"}) || info.Mode() != 0o640 {
		t.Errorf("left %v, with mode %v", got, info.Mode())
	}
}
