package input_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "linemill/engine/input"
)

func TestGlobsReadTheFilesThatTheShellsWould(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"a.log", "b1.log", "-", "_draft.log", "real/a.log", "real/sub/c.log", "real/.git/d.log", "x[1]/e.txt"} {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		writeFile(t, "./"+path, "text\n")
	}
	if err := os.Symlink("real/sub", "link"); err != nil {
		t.Fatal(err)
	}
	cases := map[string]string{
		"*.log":               "a.log b1.log",
		"_*":                  "_draft.log",
		"link/../*.log":       "link/../a.log",
		"*/":                  "link/c.log real/a.log real/sub/c.log x[1]/e.txt",
		"*/*.log":             "link/c.log real/a.log",
		"**/*.log":            "a.log b1.log real/a.log real/sub/c.log",
		"real/**":             "real/a.log real/sub/c.log",
		"{a,real/{a,b}}.log":  "a.log real/a.log",
		"[!a][[:digit:]].log": "b1.log",
		`x\[1\]/*`:            "x[1]/e.txt",
		"[-]":                 "./-",
	}
	if os.WriteFile("caf\xe9.txt", nil, 0o600) == nil && os.WriteFile("caf\xe8.txt", nil, 0o600) == nil { // macOS refuses such names
		cases["caf\xe9*"], cases["caf?.txt"] = "caf\xe9.txt", "caf\xe8.txt caf\xe9.txt"
	}
	for glob, want := range cases {
		listing, err := List([]string{glob})
		if err != nil {
			t.Errorf("%q: %v", glob, err)
			continue
		}
		var paths []string
		for _, f := range listing.Files {
			paths = append(paths, f.Path)
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("%q gives %q, want %q", glob, got, want)
		}
	}
}
