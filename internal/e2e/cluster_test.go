package e2e

// These tests run a job here and on a cluster, and want the same files. Hadoop is the streaming
// stand-in, unless -hadoop names a real one in local mode. Spark is testdata/spark/spark-submit;
// spark_test.go has the real one.

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linemill/codec"
)

var (
	realHadoop  = flag.String("hadoop", "", "the bin directory of a real Hadoop, in local mode")
	clusterJobs = flag.Int("cluster-jobs", 12, "how many random jobs to run on the cluster")
)

// A clusterJob runs on all its files, which lie in the directory "in".
type clusterJob struct {
	files    map[string]string
	args     []string
	taskSize string // "" gives each file one task
	// joinsParts is for a job without reducers whose parts are cut elsewhere on the cluster.
	joinsParts bool
	// failure is in the message of both runs, if they are to fail.
	failure string
}

// A backEnd is the flags that choose a cluster, and the directory of its commands.
type backEnd struct {
	flags []string
	bin   string
}

func (j clusterJob) checkOnBoth(t *testing.T) {
	t.Parallel()
	t.Run("hadoop", func(t *testing.T) { j.check(t, backEnd{[]string{"--on-hadoop"}, *realHadoop}) })
	t.Run("spark", func(t *testing.T) { j.check(t, backEnd{[]string{"--on-spark", "local"}, fakeSpark(t)}) })
}

// fakeSpark returns the directory of a spark-submit that needs only Python.
func fakeSpark(t *testing.T) string {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	return fakeSparkDir()
}

func fakeSparkDir() string {
	dir, _ := filepath.Abs("testdata/spark") // the suite has entered its working directory
	return dir
}

func (j clusterJob) check(t *testing.T, cluster backEnd) {
	dir := t.TempDir()
	files := map[string]string{"bin/mapred": "#!/bin/sh\nexec linemill \"$@\"\n"}
	for name, text := range j.files {
		files["in/"+name] = text
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o777)); err != nil {
			t.Fatal(err)
		}
	}
	run := func(output string, more ...string) map[string]string {
		cmd := exec.Command("linemill", slices.Concat([]string{"run", "-o", output}, j.args, more, []string{"in"})...)
		path := cmp.Or(cluster.bin, filepath.Join(dir, "bin")) + ":" + os.Getenv("PATH")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+path, "HOME="+dir, "LC_ALL=C", "GORACE=atexit_sleep_ms=0")
		said, err := cmd.CombinedOutput()
		if (err != nil) != (j.failure != "") || !bytes.Contains(said, []byte(j.failure)) {
			t.Fatalf("%q: %v, want the failure %q; it said:\n%s", cmd.Args, err, j.failure, said)
		}
		return j.readOutput(t, filepath.Join(dir, output))
	}
	flags := cluster.flags
	if j.taskSize != "" {
		flags = append(slices.Clip(flags), "--task-size", j.taskSize)
	}
	here, there := run("here"), run("there", flags...)
	if j.failure == "" && len(here) < 2 {
		t.Fatalf("%q wrote only %q", j.args, here)
	}
	if !maps.Equal(here, there) {
		t.Errorf("%q, with tasks of %q, wrote\n%.300q here, but\n%.300q there", j.args, j.taskSize, here, there)
	}
}

func (j clusterJob) readOutput(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	paths, _ := filepath.Glob(filepath.Join(dir, "[^.]*")) // Hadoop's local mode adds hidden checksums
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(path)
		if j.joinsParts && strings.HasPrefix(name, "part-") {
			name = "parts"
		}
		files[name] += string(text)
	}
	return files
}

func packed(c codec.Codec, text string) string {
	var out strings.Builder
	w := c.NewWriter(&out, 1)
	if _, err := w.Write([]byte(text)); cmp.Or(err, w.Close()) != nil {
		panic("a strings.Builder takes all")
	}
	return out.String()
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i%7, i)
	}
	return text.String()
}

func TestClusterGivesTheLocalAnswer(t *testing.T) {
	type files = map[string]string
	args := func(words ...string) []string { return words }
	lines, table := numbered("k%d\t%d\n", 300), "city,n\r\n"+numbered("\"c\n%d\",%d\r\n", 100)
	for name, job := range map[string]clusterJob{
		"blanks before numbers":        {files: files{"a": "      9 x\n     10 y\n    200 z\n"}, args: args("-k1,1nr")},
		"missing field":                {files: files{"a": "a\nb\t\nc\tx\nd\n", "b": "e\tx\nf\n"}, args: args("-k2,2", "-n3", "-r", "cat -n")},
		"lone CR":                      {files: files{"a": "x\n" + numbered("%d\r\xff%d\r\n", 99) + "end\r"}, args: args("-m", "cat", "-r", "cat"), taskSize: "200"},
		"control separator":            {files: files{"a": "a\x012\nb\x011\n"}, args: args("-t", "\x01", "-k2,2n", "-n2")},
		"head":                         {files: files{"a": numbered("%d\tthe reducer stops reading at %d\n", 20_000)}, args: args("-m", "cat | head -n 15000", "-r", "head -n 2")},
		"runs of many blocks":          {files: files{"a": numbered("%d\t%d\n", 40_000)}, args: args("-s", "-n2"), taskSize: "150K"},
		"a line longer than a stretch": {files: files{"a": lines + strings.Repeat("long", 900) + "\n" + lines}, args: args("-m", "cat", "-r", "cat"), taskSize: "1K"},
		"split size":                   {files: files{"a": lines}, args: args("--split-size", "700", "-m", `echo $LINEMILL_TASK $LINEMILL_INPUT $(wc -l)`)},
		"suffix":                       {files: files{"a": lines}, args: args("-n2", "--suffix", ".tsv", "--output-codec", "zstd")},
		"suffix, with no reducer":      {files: files{"a": lines, "b": lines}, args: args("-m", "cat", "--suffix", ".tsv")},
		"suffix, in one part":          {files: files{"a": table, "b": table}, args: args("--header", "-m", "cat", "--suffix", ".csv")},
		"codecs by content": {
			files: files{"a": packed(codec.Gzip, lines), "b.gz": lines, "c.zst": packed(codec.Zstd, lines), "d.gz": packed(codec.Gzip, "")},
			args:  args("-m", "wc -l", "-n2", "--output-codec", "gzip"), taskSize: "300",
		},
		"key flags": {files: files{"a": "v10\tB\t1e3\t2K\nv9\ta\t5\t1M\nv9\tA\t5\t3\n"}, args: args("-k1,1V", "-k2,2f", "-k3,3g", "-k4,4hr", "-n2")},
		"aggregates of JSON": {
			files: files{"a": numbered(`{"k":%d,"v":%d}`+"\n", 200)}, args: args("-k", ".k", "-r", "@count,@p90=.v,@distinct=.v", "-n3"), taskSize: "1K",
		},
		"quoted CSV, with a header on each part": {
			files: files{"0.csv": "", "a.csv": "\xef\xbb\xbf" + table, "b.csv": table}, args: args("--header", "-k", "city", "-r", "@sum=n,@count", "-n9"), taskSize: "500",
		},
		"a filter, and the top rows of each file": {
			files: files{"a.csv": table, "b.csv": table}, args: args("--header", "--where", "n>=20", "-k", "@file[-5:]", "-k", "n:nr", "-r", "@top=3", "-n2"), taskSize: "500",
		},
		"just a filter":             {files: files{"a": "k\tn\n" + lines}, args: args("--header", "--where", "k[-1:]!=3")},
		"a header for each stretch": {files: files{"a": "\xef\xbb\xbf##x\n#k\tn\n" + numbered("k%[1]d\t%[2]d\n#%[1]d\t1\n", 99)}, args: args("--header", "-m", "cat", "-n2"), taskSize: "300"},
		"one header, no reducers":   {files: files{"a": "k\tn\n" + lines, "b": "k\tn\nz\t1"}, args: args("--header", "-m", "cat", "--output-codec", "zstd"), taskSize: "900"},
		"paragraphs stay whole":     {files: files{"a": numbered("%d\n%d\n\n", 200)}, args: args("-m", `awk -v RS= '{ print NF }'`, "-r", "@count"), taskSize: "301"},
		"raw bytes":                 {files: files{"a": "\xef\xbb\xbf" + numbered("%d\r\n%d", 99)}, args: args("--raw", "-m", "cat"), taskSize: "200"},
		"unended output":            {files: files{"a": "a\nb\n"}, args: args("-n5", "-r", `cat; printf "%s\r" $LINEMILL_TASK`)},
		"task numbers":              {files: files{"a": "1\n", "b": "", "c/d": "2\n3\n", "c.txt": "4\n"}, args: args("-m", `sed "s/^/$LINEMILL_TASK /"`)},
		"no input":                  {files: files{"a": "", "b": ""}, args: args("-m", "wc -l", "-r", "cat")},
		"grep finds nothing":        {files: files{"a": lines}, args: args("-m", "grep nothing | cat", "-n2")},
		"a column in one task only": {files: files{"a": "x\n", "b": "y\tz\n"}, args: args("-m", "@fields=2")},

		"a column in no task": {files: files{"a": "x\n", "b": "y\n"}, args: args("-k3,3", "-n2"), failure: "no record has a field 3"},
		"a field in no task":  {files: files{"a": "x\n", "b": "y\n"}, args: args("-m", "@fields=2"), failure: "no record has a field 2"},
		"headers differ":      {files: files{"a": "k\tn\n", "b": "n\tk\n1\tx\n"}, args: args("--header", "-k", "k"), failure: `differs from that of in/a`},
		"unread input":        {files: files{"a": "x\n", "b": "y\n"}, args: args("-m", "echo 1", "-n1"), failure: "without reading any of its input"},
		"a bad number":        {files: files{"a": "k\t1\nk\tx\n" + lines}, args: args("-r", "@sum"), taskSize: "1K", failure: "in/a:2: "},
		"a failed stage":      {files: files{"a": "x\n"}, args: args("-r", "sh -c 'echo oh $((6 * 7)) >&2; exit 3' | cat"), failure: "oh 42\n"},
	} {
		t.Run(name, job.checkOnBoth)
	}
}

// randomClusterJob draws from the jobs of the engine's model test, spelled as flags.
func randomClusterJob(seed uint64) clusterJob {
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(among ...string) string { return among[r.IntN(len(among))] }
	job := clusterJob{files: map[string]string{}, taskSize: pick("", "1K", "3K")}
	add := func(flag, value string) string {
		if value != "" {
			job.args = append(job.args, flag+"="+value)
		}
		return value
	}
	for i := range 1 + r.IntN(3) {
		var text strings.Builder
		for range 1 + r.IntN(1<<(3+r.IntN(7))) {
			key := pick("", "a", "A", "a\x01", "a\x00", "b\rb", "\xff", "é", "a long key that many share ") + pick("", "a", "aa") + pick("", fmt.Sprint(r.IntN(99)))
			fmt.Fprintf(&text, "%s\t%s%d\t%d%s", key, pick("", " "), r.IntN(21)-10, r.IntN(3), pick("\n", "\n", "\r\n"))
		}
		c := []codec.Codec{codec.None, codec.None, codec.None, codec.Gzip, codec.Zstd}[r.IntN(5)]
		job.files[fmt.Sprint(i, pick("", c.Suffix()))] = packed(c, strings.TrimSuffix(text.String(), pick("", "\n")))
	}
	add("--split-size", pick("", "900"))
	mapper := add("--map", pick("", "", "cat", `tr a b`, "@words", "@fields=3,2"))
	if job.joinsParts = add("--reducers", pick("0", "1", "2", "3", "7")) == "0"; job.joinsParts {
		return job
	}
	reducer := pick("", "cat", "@count", "@first", "@sum=2,@median=2")
	add("--key", pick("1,1", "1,1r", "1,1f", "1,1V"))
	if mapper != "@words" {
		add("--key", pick("", "2,2nr"))
	} else if strings.HasPrefix(reducer, "@sum") {
		reducer = "@count"
	}
	add("--reduce", reducer)
	add("--partitioner", pick("", "", `awk -v n="$1" '{ print /a/ ? n - 1 : 0 }'`))
	if isStable := add("--stable", pick("", "true")) != ""; !isStable && (reducer == "cat" || reducer == "@first") {
		add("--combine", pick("", "tr a z"))
	}
	return job
}

func TestClusterGivesTheLocalBytesOfRandomJobs(t *testing.T) {
	for seed := range uint64(*clusterJobs) {
		t.Run(fmt.Sprint(seed), randomClusterJob(seed).checkOnBoth)
	}
}
