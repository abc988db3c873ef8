package dfs

import (
	"errors"
	"os"
	"strings"
	"testing"

	"linemill/internal/message"
)

func TestInputs(t *testing.T) {
	sandbox(t, "in/a1", "in/a2", "in/b1", "in/_log", "in/_tmp/x", "deep/top", "deep/sub/low", "deep/sub/.low")
	must(t, os.Symlink("nowhere", "in/.#a1"))
	for _, c := range []struct {
		value  string
		nested Nested
		want   string
	}{
		{value: "in", want: "a1 a2 b1"},
		{value: "in/*", want: "a1 a2 b1"},
		{value: "in/b1,in/a?,in/b1", want: "b1 a1 a2 b1"},
		{value: "in/[!a]1,in/[^b]1,in/[a-b]2", want: "b1 a1 a2"},
		{value: "{in/{a2,b{1,2}},deep/sub}", want: "low a2 b1"},
		{value: "in/{a1,a*}", want: "a1 a2"},
		{value: "*/sub/l*", want: "low"},
		{value: "in/_log", want: "_log"},
		{value: "deep", nested: DescendNested, want: "low top"},
		{value: "deep", nested: SkipNested, want: "top"},
		{value: "deep", want: "error: not a file: file:/"},
		{value: "in,gone", want: "error: input path does not exist: file:/"},
		{value: "in/z*", want: "error: input pattern file:/"},
		{value: "in/_*", want: "error: input pattern in/_* matches 0 files"},
		{value: "in,", want: `error: "" is an empty path`},
		{value: "in/{a", want: "error: illegal file pattern"},
		{value: "in/[a", want: "error: illegal file pattern"},
		{value: strings.Repeat("{a,b}", 40), want: "error: illegal file pattern"},
		{value: "file://in/a1", want: "error: file://in/a1: a file: URI takes an absolute path"},
	} {
		files, err := New(Local).Inputs([]string{c.value}, c.nested)
		var names []string
		for _, file := range files {
			names = append(names, file.base())
		}
		if got := strings.Join(names, " "); err == nil && got != c.want || err != nil && !strings.HasPrefix("error: "+err.Error(), c.want) {
			t.Errorf("%s: got %q, %v; want %s", c.value, got, err, c.want)
		}
	}
	if _, err := os.Stat("../hdfs"); err == nil {
		t.Error("local paths made the HDFS directory")
	}
}

func TestMissingInputShowsAPutThatWorks(t *testing.T) {
	for input, want := range map[string]string{
		"book.txt":         "hadoop fs -put book.txt /user/ann/book.txt",
		"hdfs:///book.txt": "hadoop fs -put book.txt /book.txt",
		"logs/*/a":         "hadoop fs -mkdir -p /user/ann/logs && hadoop fs -put 'logs/*' /user/ann/logs",
	} {
		sandbox(t, "book.txt", "logs/1/a")
		f := New(StandIn)
		_, err := f.Inputs([]string{input}, RefuseNested)
		var said strings.Builder
		message.Explain(&said, err)
		if _, hint, _ := strings.Cut(said.String(), "linemill: hint: "); !strings.HasSuffix(hint, ": "+want+"\n") {
			t.Fatalf("%s: got %q, want a hint of %s", input, &said, want)
		}
		for command := range strings.SplitSeq(strings.ReplaceAll(want, "'", ""), " && ") {
			ok(t, strings.TrimPrefix(command, "hadoop fs "), "")
		}
		_, err = f.Inputs([]string{input}, RefuseNested)
		must(t, errors.Join(err, f.Close()))
	}
}

func TestOutputAndShipped(t *testing.T) {
	top := sandbox(t, "my map.py", "../hdfs/lib/a", "../hdfs/leaky/a")
	must(t, os.Symlink("../../work", "../hdfs/leaky/out"))
	f := New(StandIn)
	defer f.Close()
	for _, c := range []struct {
		resolve         func(string) (Path, error)
		arg, local, uri string // no local: an error
	}{
		{f.Output, "a/b", "/hdfs/user/ann/a/b", "hdfs://localhost:9000/user/ann/a/b"},
		{f.Output, "hdfs://m:1/o", "/hdfs/o", "hdfs://m:1/o"},
		{f.Output, "file:" + top + "/o", "/o", "file:" + top + "/o"},
		{f.Shipped, "my%20map.py", "/work/my map.py", "file:" + top + "/work/my map.py"},
		{f.Shipped, "hdfs:///lib", "/hdfs/lib", "hdfs://localhost:9000/lib"},
		{resolve: f.Output, arg: "/lib"},
		{resolve: f.Output, arg: "/lib/a/b"},
		{resolve: f.Output, arg: "/../o"},
		{resolve: f.Output, arg: "/leaky/out/o"},
		{resolve: f.Shipped, arg: "gone"},
		{resolve: f.Shipped, arg: "hdfs:///leaky"},
	} {
		p, err := c.resolve(c.arg)
		if (err != nil) != (c.local == "") || err == nil && (p.Local() != top+c.local || p.URI() != c.uri) {
			t.Errorf("%s: got %s, %s, %v", c.arg, p.Local(), p.URI(), err)
		}
	}
}
