package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var cacheSeeds = flag.Int("cache-seeds", 3, "how many histories TestCacheModel tries")

// TestCacheModel makes random edits, kills and evictions. After each, a job with
// --cache must give the bytes of one without.
func TestCacheModel(t *testing.T) {
	needWatching(t)
	for seed := range uint64(*cacheSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &cacheModel{sandbox: newSandbox(t), Rand: rand.New(rand.NewPCG(seed, 0)), flags: cacheModelFlags[0], mapper: cacheModelMappers[0]}
			m.sh("mkdir -p logs words tags lib/python3; ln -s tags/0 tag")
			for name, text := range cacheModelFiles {
				m.write(name, text)
			}
			m.pack()
			for range 3 {
				m.addInput()
			}
			reuses := 0
			for range 30 {
				m.change()
				if m.IntN(5) == 0 {
					m.changeMapper()
				}
				got, messages := m.run("--cache", "--cache-dir", "cache", "--cache-size", pick(m, "1G", "1G", "1G", "100K"))
				want, _ := m.run() // second, so that the watched job is the one that writes bytecode
				if got != want {
					t.Fatalf("after:\n%s\n\n%s\ngot:\n%s\nwant:\n%s", strings.Join(m.history, "\n"), messages, got, want)
				}
				if !strings.Contains(messages, "cache: 0 tasks reused") {
					reuses++
				}
			}
			if reuses == 0 {
				t.Error("nothing was ever reused")
			}
		})
	}
}

// The mapper's output depends on where its split ends, on a variable, and on files
// that it runs, reads through a link, lists and looks for. So does the reducer's.
var cacheModelFiles = map[string]string{
	"map.sh": `. ./helper.sh; read -r tag < tag; set -- words/*
		while read -r word; do
			[ -e "words/$word" ] || printf '%s\t%s\n' "$word" "v0 $helper $tag $# $MODE"
			lines=$((lines + 1))
		done
		printf 'lines\t%s\n' "$lines"`,
	"helper.sh":  "helper=v0",
	"combine.sh": "sed 's/$/ v0/'",
	"reduce.sh":  `read -r tag < tag; uniq -c | sed "s/$/ v0 $tag/"`,
	"tags/0":     "v0 first\n",
	"tags/1":     "v0 second\n",
	"side":       "v0\n",
	"packed.sh":  "echo v0 $LINEMILL_TASK",
	"old":        "",
	"new":        "",
	// The variable stands in for the system's killer, and is spelled so that the cache does not see it.
	"mortal.sh": `read -r first; echo "$first"; eval 'signal=$SSH_''TTY'; [ -z "$signal" ] || kill -"$signal" $$; cat`,
	"map.py":    "import os, sys; sys.path.append('lib/python3'); import tables, module; print(tables.glob(), module.v, os.environ['WINDOW'])",
	"module.py": "v = 'v0'",

	"lib/python3/tables.py": "import pathlib; glob = lambda: sorted(p.name for p in pathlib.Path.cwd().glob('*.csv'))",
}

// Each mapper adds one more way to depend on something.
var cacheModelMappers = []string{
	"sh map.sh",
	"sh map.sh; echo $LINEMILL_INPUT",
	"sh map.sh; gzip -dc packed.gz | sh",
	"sh map.sh; env | grep ^WIN",
	"sh map.sh; cat /dev/fd/3",
	"sh map.sh; [ new -nt old ] || echo older",
	"(sh mortal.sh | sh map.sh)",
	"sh map.sh; python3 map.py 2> /dev/null || :", // there may be no Python
}

var cacheModelFlags = [][]string{
	{"-r", "sh reduce.sh"},
	{"-r", "sh reduce.sh", "-n", "3"},
	{"-r", "sh reduce.sh", "-n", "2", "--partitioner", "@range"},
	{"-r", "sh reduce.sh", "-n", "auto"},
	{"-r", "sh reduce.sh", "-c", "sh combine.sh"},
	{"-r", "sh reduce.sh", "-s"},
	{"-r", "@count"},
	{},
}

type cacheModel struct {
	sandbox
	*rand.Rand
	flags        []string
	mapper       string
	mode, window string
	history      []string
}

func pick[T any](m *cacheModel, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *cacheModel) note(format string, args ...any) {
	m.history = append(m.history, fmt.Sprintf(format, args...))
}

func (m *cacheModel) read(name string) string {
	text, err := os.ReadFile(filepath.Join(m.dir, name))
	if err != nil {
		m.Fatal(err)
	}
	return string(text)
}

// write gives every file the same time, so that only its content can tell.
func (m *cacheModel) write(name, text string) {
	m.note("write %s: %.40q", name, text)
	path, when := filepath.Join(m.dir, name), time.Unix(1e9, 0)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		m.Fatal(err)
	}
	if err := os.Chtimes(path, when, when); err != nil {
		m.Fatal(err)
	}
}

func (m *cacheModel) glob(pattern string) (names []string) {
	paths, _ := filepath.Glob(filepath.Join(m.dir, pattern))
	for _, path := range paths {
		names = append(names, strings.TrimPrefix(path, m.dir+"/"))
	}
	return names
}

func (m *cacheModel) word() string { return pick(m, "ant", "bee", "cat", "dog", "eel") }

func (m *cacheModel) lines() (text string) {
	for range 1 + m.IntN(6) {
		text += m.word() + "\n"
	}
	return text
}

func (m *cacheModel) addInput() { m.write("logs/"+strconv.Itoa(m.IntN(6)), m.lines()) }

func (m *cacheModel) do(script string) {
	m.note("%s", script)
	m.sh(script)
}

func (m *cacheModel) change() {
	inputs := m.glob("logs/*")
	input := pick(m, inputs...)
	pick(m,
		m.addInput,
		func() { m.write(input, m.read(input)+m.lines()) },
		func() { m.write(input, m.word()+m.read(input)[3:]) },
		func() { m.do("mv " + input + " moved; mv moved logs/" + strconv.Itoa(m.IntN(6))) },
		func() {
			if len(inputs) > 1 {
				m.do("rm " + input)
			}
		},
		m.editScript, m.editScript,
		func() { m.do(pick(m, "touch", "rm -f") + " words/" + m.word()) },
		func() { m.do("rm tag; ln -s tags/" + pick(m, "0", "1") + " tag") },
		func() {
			m.mode = pick(m, "", "a", "b")
			m.note("MODE=%s", m.mode)
		},
		func() {
			m.flags = pick(m, cacheModelFlags...)
			m.note("flags %q", m.flags)
		},
		func() {
			m.window = pick(m, "7", "30")
			m.note("WINDOW=%s", m.window)
		},
		func() { m.do(pick(m, "touch", "rm -f") + " " + m.word() + ".csv") },
		func() { m.do("touch -t " + pick(m, "199901010000", "202001010000") + " new") },
		m.rotate, m.harmEntries, m.killJob, m.killStage,
	)()
}

func (m *cacheModel) changeMapper() {
	m.mapper = pick(m, cacheModelMappers...)
	m.note("mapper %q", m.mapper)
}

// rotate gives every input the next name, and adds a new first one.
func (m *cacheModel) rotate() {
	m.do("cd logs; for i in 4 3 2 1 0; do [ ! -e $i ] || mv $i $((i + 1)); done")
	m.write("logs/0", m.lines())
}

func (m *cacheModel) pack() { m.sh("gzip -n < packed.sh > packed.gz") }

// killStage edits a script, and runs a job in which a wrapper hides that a process is killed.
func (m *cacheModel) killStage() {
	m.editScript()
	m.mapper = "(sh mortal.sh | sh map.sh)"
	m.note("mapper %q, killed once", m.mapper)
	job := m.job("--cache", "--cache-dir", "cache")
	job.Env = append(job.Env, "SSH_TTY=KILL")
	if out, err := job.CombinedOutput(); err != nil {
		m.Fatalf("%v\n%s", err, out)
	}
}

// editScript changes a version within a file, and often back to an earlier one.
func (m *cacheModel) editScript() {
	name := pick(m, "map.sh", "helper.sh", "combine.sh", "reduce.sh", "tags/0", "side", "packed.sh", "module.py")
	version := "v" + strconv.Itoa(m.IntN(3))
	m.write(name, strings.NewReplacer("v0", version, "v1", version, "v2", version).Replace(m.read(name)))
	m.pack()
}

// harmEntries evicts, cuts short or alters about a third of the cache's entries.
func (m *cacheModel) harmEntries() {
	m.note("harm entries")
	dice := rand.New(rand.NewPCG(m.Uint64(), 0)) // their number varies, and must not change the history
	for _, name := range m.glob("cache/*/" + strings.Repeat("?", 64)) {
		data := []byte(m.read(name))
		path, at := filepath.Join(m.dir, name), dice.IntN(len(data)+1)
		switch dice.IntN(9) {
		case 0:
			_ = os.Remove(path)
		case 1:
			_ = os.Truncate(path, int64(at))
		case 2:
			_ = os.WriteFile(path, slices.Concat(data[:at], []byte{'x'}, data[min(at+1, len(data)):]), 0o600)
		}
	}
}

// killJob edits a script, and kills the job that follows at some moment.
func (m *cacheModel) killJob() {
	m.editScript()
	signal, delay := pick(m, os.Kill, os.Interrupt), time.Duration(m.IntN(80))*time.Millisecond
	m.note("%v after %v", signal, delay)
	job := m.start(m.job("--cache", "--cache-dir", "cache"))
	time.Sleep(delay)
	_ = job.Process.Signal(signal)
	_ = job.Wait()
}

func (m *cacheModel) job(more ...string) *exec.Cmd {
	job := m.command("linemill", slices.Concat([]string{"run", "-m", m.mapper, "--split-size", "12", "-j", pick(m, "1", "3")}, m.flags, more, []string{"logs"})...)
	job.Env = append(job.Env, "MODE="+m.mode, "WINDOW="+m.window, "SSH_TTY=", "PYTHONDONTWRITEBYTECODE=", "PATH=/usr/bin:"+os.Getenv("PATH"))
	side, err := os.Open(filepath.Join(m.dir, "side"))
	if err != nil {
		m.Fatal(err)
	}
	m.Cleanup(func() { _ = side.Close() })
	job.ExtraFiles = []*os.File{side}
	return job
}

func (m *cacheModel) run(more ...string) (stdout, stderr string) {
	var messages bytes.Buffer
	job := m.job(more...)
	job.Stderr = &messages
	out, err := job.Output()
	if err != nil {
		m.Fatalf("after:\n%s\n\n%v\n%s", strings.Join(m.history, "\n"), err, &messages)
	}
	return string(out), messages.String()
}

func TestCacheOnAFullDisk(t *testing.T) {
	s := newSandbox(t)
	if s.command("unshare", "--mount", "mount", "-t", "tmpfs", "none", "work").Run() != nil {
		t.Skip("may not mount a file system")
	}
	s.sh("mkdir parts; seq 100000 | split -l 10000 - parts/; cat parts/* > all")
	mounted := func(script string) string {
		return "unshare --mount sh -c 'mount -t tmpfs -o size=1m none work; " + script + "' && echo same"
	}
	const job = "linemill run --cache --cache-dir work -T work -m @words "
	// The output needs over half of the disk, so the cache must not take as much.
	s.expect(mounted(job+"parts > work/out && cmp all work/out"), "not kept: the cache's disk is nearly full", "same")
	s.expect(mounted("cat all all 2> /dev/null > work/filler; cat all | "+job+"> out && cmp all out"), "1 not kept: the cache could not be written (no space left on device)", "same")
}
