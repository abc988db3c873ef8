package cluster

// This file decides what Hadoop is given as the job's input.
//
// FsShell cannot read from the middle of a file, so a file that tasks share goes through Hadoop's
// line reader, which is told to end lines at LF alone. For any other file Hadoop is given a
// ticket: an empty file whose name is the input's index. The ticket's task copies the real file.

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

// writeTickets writes the tickets to dir/tickets.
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

// pathEnd returns a suffix of the URI that Hadoop will make of the file's location; or ""
// if Hadoop might spell it otherwise.
func (f *File) pathEnd() string {
	match := sharablePattern().FindStringSubmatch(f.Location)
	if match == nil || slices.Contains(names(match[1]), "..") {
		return ""
	}
	return path.Clean("/" + match[1])
}

// pathEnds returns a path's suffixes: for /a/b/c, they are /a/b/c, /b/c and /c.
func pathEnds(path string) (ends []string) {
	for i := range len(path) {
		if path[i] == '/' {
			ends = append(ends, path[i:])
		}
	}
	return ends
}

// shareOnHadoop marks the large files as shared, but for hidden ones, which Hadoop would skip. A task
// recognises its file by the end of its URI, so no shared file's path may be a suffix of another's.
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
