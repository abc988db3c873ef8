package cluster

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"linemill/internal/cluster/sparktest"
)

func TestAPlainPathIsQualifiedByTheWorkingDirectory(t *testing.T) {
	for _, c := range [][3]string{
		{"a/b", "hdfs://nn:8020/user/me", "hdfs://nn:8020/user/me/a/b"},
		{"../you/12:00", "hdfs://nn/user/me", "hdfs://nn/user/you/12:00"},
		{"/a", "hdfs://nn/user/me", "hdfs://nn/a"},
		{"s3a://bucket/a", "hdfs://nn/user/me", "s3a://bucket/a"},
		{"a", "file:/home/me", "file:/home/me/a"},
		{"a", "", "a"},
	} {
		if got := qualify(c[0], c[1]); got != c[2] {
			t.Errorf("%s in %q is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestACopyIsStoppedOnceItHasTheTop(t *testing.T) {
	// The copy would never end by itself, and its JVM prints a remark.
	shell := []string{"sh", "-c", `echo remark; seq 99 > "$3._COPYING_"; sleep 600`, "fs"}
	path, err := fileSystem{shell: shell}.fetch(t.Context(), &File{Location: "/large", Size: 1 << 40}, plainTempDir(t), 4)
	if top, _ := os.ReadFile(path); err != nil || string(top) != "1\n2\n" {
		t.Errorf("the top is %q, %v", top, err)
	}
}

// plainTempDir is for a shell that does not decode its operands.
func plainTempDir(t *testing.T) string {
	dir := t.TempDir()
	if localOperand(dir) != dir {
		t.Skipf("%s would be escaped", dir)
	}
	return dir
}

// TestRealFsShell goes the ways of a job on Hadoop. The default file system is the local one.
func TestRealFsShell(t *testing.T) {
	ctx, scratch, dir := t.Context(), filepath.Join(t.TempDir(), "a b%"), filepath.Join(t.TempDir(), "x [1],{2}")
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	bin := sparktest.Find(t)
	must(os.Mkdir(scratch, 0o777), os.Mkdir(dir, 0o777))
	fs, err := sparkFileSystem(filepath.Join(bin, "spark-submit"), nil, scratch)
	must(err)
	fs.plainIsLocal = false

	// The second delivery finds the first one's file.
	attempt, large := attemptDestination(dir+"/_temporary/1/_temporary/attempt_0"), strings.Repeat("0123456789", 4<<20)
	for _, text := range []string{"half", large} {
		part := filepath.Join(scratch, "part-00000")
		must(os.WriteFile(part, []byte(text), 0o644), fs.put(ctx, []string{part}, attempt, scratch))
	}
	must(os.WriteFile(dir+"/d[1]", []byte("brackets"), 0o644), os.WriteFile(dir+"/d1", []byte("plain"), 0o644))

	files, err := fs.list(ctx, []string{attempt.of(""), dir + "/d[1]", literal(dir) + "/d[0-2]"}, io.Discard)
	must(err)
	if len(files) != 3 || files[0].Size != int64(len(large)) {
		t.Fatalf("listed %v", files)
	}
	for i, want := range []string{large[:100], "brackets", "plain"} {
		path, err := fs.fetch(ctx, &files[i], scratch, 100)
		if got, _ := os.ReadFile(path); err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("the copy of %s is %.100q, %v", files[i].Name, got, err)
		}
	}

	must(fs.remove(ctx, dir, dir+"/absent"))
	late := filepath.Join(scratch, "late")
	must(os.WriteFile(late, nil, 0o644))
	err = fs.put(ctx, []string{late}, attempt, scratch)
	if _, statErr := os.Stat(dir); err == nil || statErr == nil {
		t.Errorf("a delivery to a job that has ended gave %v, and its directory %v", err, statErr)
	}
}
