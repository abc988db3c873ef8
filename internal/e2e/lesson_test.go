package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestLesson follows docs/shuffle.md. The lines of a text block must come, in
// order, from the commands before it.
func TestLesson(t *testing.T) {
	lesson, err := os.ReadFile("docs/shuffle.md")
	if err != nil {
		t.Fatal(err)
	}
	s := newSandbox(t)
	blocks := regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(string(lesson), -1)
	if len(blocks) == 0 {
		t.Fatal("the lesson has no commands")
	}
	var output string
	for i, block := range blocks {
		if block[1] == "sh" {
			out, err := s.command("sh", "-ec", block[2]).CombinedOutput()
			mustFail := i+1 < len(blocks) && strings.Contains(blocks[i+1][2], "DIFFERENT")
			output = "\n" + string(out)
			if (err != nil) != mustFail {
				t.Fatalf("%s\nended with %v:%s", block[2], err, output)
			}
			continue
		}
		for line := range strings.Lines(block[2]) {
			_, rest, found := strings.Cut(output, "\n"+line)
			if !found {
				t.Fatalf("the lesson shows %q, which is not in:%s", line, output)
			}
			output = "\n" + rest
		}
	}
	if report := s.sh("cat job.html"); !strings.Contains(report, "<code>the</code>") {
		t.Error("the report does not name the hot key")
	}
}
