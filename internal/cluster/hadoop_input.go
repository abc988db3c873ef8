package cluster

// This file is what Hadoop takes for the job's input.
//
// FsShell cannot read from the middle of a file, so a shared file goes through Hadoop's line
// reader. That is told to end lines at LF alone, and then changes nothing that matters. For
// any other file Hadoop is shown a ticket: an empty file that is named by the input's index.

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"linemill/engine/input"
)

const ticketDir = "tickets"

// writeTickets makes a directory that holds that of the tickets.
func (p *Plan) writeTickets(dir string) error {
	tickets := filepath.Join(dir, ticketDir)
	err := os.MkdirAll(tickets, 0o755)
	for i, f := range p.Files {
		if err == nil && !f.IsShared && f.Numbers > 0 {
			err = os.WriteFile(filepath.Join(tickets, strconv.Itoa(i)), nil, 0o644)
		}
	}
	return err
}

// sharablePattern matches a location that Hadoop takes as it is, and captures its path.
var sharablePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[a-z][a-z0-9]*:(?://[\w.:@-]*)?)?([\w./=+@-]+)$`)
})

// pathEnd returns what ends the URI that Hadoop makes of the file's location; or "" if
// that is not sure.
func (f *File) pathEnd() string {
	match := sharablePattern().FindStringSubmatch(f.Location)
	if match == nil || slices.Contains(names(match[1]), "..") {
		return ""
	}
	return path.Clean("/" + match[1])
}

// pathEnds returns /a/b/c, /b/c and /c for the first.
func pathEnds(path string) (ends []string) {
	for i := range len(path) {
		if path[i] == '/' {
			ends = append(ends, path[i:])
		}
	}
	return ends
}

// shareOnHadoop picks the large files that Hadoop will not skip. A task knows its
// file only by its URI, so the path of one such file must not end that of another.
func (p *Plan) shareOnHadoop() {
	chosen, endsOfChosen := map[string]bool{}, map[string]bool{}
	for i := range p.Files {
		f := &p.Files[i]
		if !p.isWorthSharing(f) || input.IsHidden(path.Base(f.Name)) {
			continue
		}
		ends := pathEnds(f.pathEnd())
		if len(ends) == 0 || endsOfChosen[ends[0]] || slices.ContainsFunc(ends, func(end string) bool { return chosen[end] }) {
			continue
		}
		f.IsShared, chosen[ends[0]] = true, true
		for _, end := range ends {
			endsOfChosen[end] = true
		}
	}
}

// fileAt returns the input that Hadoop means by the URI of a ticket or of a shared file.
func (p *Plan) fileAt(uri string) (*File, error) {
	dir, name := path.Split(uri)
	if i, err := strconv.Atoi(name); err == nil && i < len(p.Files) && strings.HasSuffix(dir, path.Base(p.Work)+"/"+ticketDir+"/") {
		return &p.Files[i], nil
	}
	for i := range p.Files {
		if f := &p.Files[i]; f.IsShared && strings.HasSuffix(uri, f.pathEnd()) {
			return f, nil
		}
	}
	return nil, fmt.Errorf("the task was given %q, which is no input of the job", uri)
}
