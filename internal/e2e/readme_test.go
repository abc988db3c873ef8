package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestReadme runs the README's first command, with this binary for `go run .`. TestManual runs the others.
func TestReadme(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	s := newSandbox(t)
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(s.dir+"/examples/wordcount", os.DirFS("examples/wordcount")); err != nil {
		t.Fatal(err)
	}
	s.expect("linemill "+string(regexp.MustCompile("(?m)^go run . (.*)").FindSubmatch(readme)[1]), "river\t2\nstone\t2\nthe\t7\n")
}

// TestTheWordCountExampleIsShuffled keeps the example's words from all hashing to one partition.
func TestTheWordCountExampleIsShuffled(t *testing.T) {
	s := newSandbox(t)
	counts, _ := filepath.Abs("examples/wordcount/expected.txt")
	s.expect(fmt.Sprintf("linemill run -n 2 -o out %q; for part in out/part-*; do [ $(wc -l < $part) -gt 3 ] && echo filled; done", counts), "filled\nfilled")
}

func TestEveryHelpOpensWithExamples(t *testing.T) {
	s := newSandbox(t)
	for _, command := range []string{"", "run", "sort", "join", "dedup", "streaming", "hadoop", "jobs", "cache", "cache clear", "export", "bench", "completion", "jobs kill", "hadoop fs", "hadoop install"} {
		if help := s.sh("linemill " + command + " --help"); !strings.HasPrefix(help, "Examples:") {
			t.Errorf("linemill %s --help starts %.40q", command, help)
		}
	}
}
