package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"linemill/engine/proc"
	"linemill/internal/export/dbtest"
)

// TestManual runs the console blocks of each page, in order, in one directory that has a
// copy of the examples. A command follows "$ ", and goes on in lines that follow "> ". The
// other lines are what it prints, stdout and stderr together; "..." stands for any text.
func TestManual(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		text := string(content)
		if strings.Contains(text, "```sh\n") && !slices.Contains(pagesWithScripts, page) {
			t.Errorf("%s shows commands outside a console block, where no test runs them", page)
		}
		if commands := shownCommands(text); len(commands) > 0 {
			t.Run(page, func(t *testing.T) { runShown(t, commands, prepareFor(t, text)) })
		}
	}
}

// pagesWithScripts are run by TestReadme, by TestLesson, and at a small size by the tests of bench.
var pagesWithScripts = []string{"README.md", "docs/shuffle.md", "docs/performance.md"}

// prepareFor returns the shell code that gives a page what it takes for granted.
func prepareFor(t *testing.T, page string) string {
	if _, err := exec.LookPath("python3"); err != nil && strings.Contains(page, "python3") {
		t.Skip(err)
	}
	if strings.Contains(page, "$ linemill run --cache") || strings.Contains(page, "{ linemill run --cache") {
		needWatching(t)
	}
	if _, schema, found := strings.Cut(page, "```sql\n"); found {
		schema, _, _ = strings.Cut(schema, "```")
		return "export DB=" + proc.Quote(dbtest.MariaDB.New(t, schema).URL()) + "\n"
	}
	t.Parallel() // a test with a database cannot be
	spark := ""
	if strings.Contains(page, "$ linemill run --on-spark") {
		spark = "PATH=" + proc.Quote(fakeSpark(t)) + ":$PATH\n"
	}
	// The stand-in plays Hadoop, behind a script that hides what it is.
	return spark + `mkdir .bin; printf '#!/bin/sh\nexec linemill "$@"\n' > .bin/mapred; chmod +x .bin/mapred; PATH=$PWD/.bin:$PATH` + "\n"
}

func runShown(t *testing.T, commands []shownCommand, preparation string) {
	s := newSerialSandbox(t)
	if err := os.CopyFS(s.dir+"/examples", os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	script := "exec 2>&1 < /dev/null; export HOME=$PWD XDG_CACHE_HOME=$PWD/.cache XDG_DATA_HOME=$PWD/.data\n" + preparation
	for _, c := range commands {
		script += c.line + "echo \"--- next command $?\"\n"
	}
	out, _ := s.command("bash", "-c", script).Output() // each status is in the output
	ends := regexp.MustCompile(`--- next command (\d+)\n`)
	printed, statuses := ends.Split(string(out), -1), ends.FindAllStringSubmatch(string(out), -1)
	for i, c := range commands {
		if i >= len(statuses) {
			t.Fatalf("the shell ended at: %s%s", c.line, printed[i])
		}
		showsFailure := regexp.MustCompile(`(?i)error|disorder|DIFFERENT`).MatchString(c.output)
		if !c.matches(printed[i]) || statuses[i][1] != "0" && !showsFailure {
			t.Errorf("$ %sended with %s, and printed:\n%s\nbut the page shows:\n%s", c.line, statuses[i][1], printed[i], c.output)
		}
	}
}

type shownCommand struct{ line, output string }

func shownCommands(page string) (commands []shownCommand) {
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				commands = append(commands, shownCommand{line: command})
				continue
			}
			last := &commands[len(commands)-1]
			if more, ok := strings.CutPrefix(line, ">"); ok && last.output == "" {
				last.line += strings.TrimPrefix(more, " ")
			} else {
				last.output += line
			}
		}
	}
	return commands
}

// matches ignores blanks at the start of a line, with which wc and uniq pad differently on each system.
func (c shownCommand) matches(printed string) bool {
	padding := regexp.MustCompile(`(?m)^ +`)
	pattern := regexp.QuoteMeta(padding.ReplaceAllString(c.output, ""))
	pattern = strings.NewReplacer("\n"+`\.\.\.`+"\n", "\n(?s:.*)", `\.\.\.`, ".*").Replace("\n" + pattern)
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString("\n" + padding.ReplaceAllString(printed, ""))
}
