package dfs

import (
	"cmp"
	"fmt"
	"os/user"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"golang.org/x/sys/unix"
)

func orHere(args []string) []string {
	if len(args) == 0 {
		return []string{"."}
	}
	return args
}

func (s *shell) ls(args []string) error {
	l := listing{shell: s, sizeWidth: 10}
	for _, e := range s.expand(orHere(args)) {
		entries := []entry{e}
		if e.IsDir() && !s.flags["-d"] {
			entries = s.children(e)
			if len(entries) > 0 && !s.flags["-R"] && !s.flags["-C"] {
				s.printf("Found %d items\n", len(entries))
			}
		}
		l.print(entries)
	}
	return nil
}

// listing prints the lines of -ls. As in Hadoop, its columns only ever widen.
type listing struct {
	*shell
	ownerWidth, groupWidth, sizeWidth int
}

func (l *listing) print(entries []entry) {
	l.sort(entries)
	for _, e := range entries {
		owner, group := l.ownership(e)
		l.ownerWidth = max(l.ownerWidth, len(owner))
		l.groupWidth = max(l.groupWidth, len(group))
		l.sizeWidth = max(l.sizeWidth, len(l.formatSize(length(e))))
	}
	for _, e := range entries {
		l.printf("%s\n", l.line(e))
		if e.IsDir() && l.flags["-R"] && !l.flags["-d"] {
			l.print(l.children(e))
		}
	}
}

// sort reorders entries, which come sorted by name.
func (l *listing) sort(entries []entry) {
	switch {
	case l.flags["-t"]:
		slices.SortStableFunc(entries, func(a, b entry) int { return l.time(b).Compare(l.time(a)) })
	case l.flags["-S"]:
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(length(b), length(a)) })
	}
	if l.flags["-r"] {
		slices.Reverse(entries)
	}
}

func (l *listing) line(e entry) string {
	if l.flags["-C"] {
		return l.path(e)
	}
	kind, replicas := "-", "1"
	if e.IsDir() {
		kind, replicas = "d", "-"
	}
	owner, group := l.ownership(e)
	return fmt.Sprintf("%s%s %3s %-*s %-*s %*s %s %s", kind, e.Mode().Perm().String()[1:], replicas,
		l.ownerWidth, owner, l.groupWidth, group, l.sizeWidth, l.formatSize(length(e)),
		l.time(e).Format("2006-01-02 15:04"), l.path(e))
}

// time is when e was last changed or, under -u, read.
func (l *listing) time(e entry) time.Time {
	var stat unix.Stat_t
	if l.flags["-u"] && unix.Stat(e.Local(), &stat) == nil {
		return time.Unix(stat.Atim.Unix())
	}
	return e.ModTime()
}

// path has, under -q, a ? for each character that cannot be printed.
func (l *listing) path(e entry) string {
	if !l.flags["-q"] {
		return e.shown
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return '?'
	}, e.shown)
}

func (l *listing) ownership(e entry) (owner, group string) {
	stat, ok := e.Sys().(*syscall.Stat_t)
	if e.root != nil || !ok {
		return l.user, "supergroup"
	}
	owner, group = fmt.Sprint(stat.Uid), fmt.Sprint(stat.Gid)
	if u, err := user.LookupId(owner); err == nil {
		owner = u.Username
	}
	if g, err := user.LookupGroupId(group); err == nil {
		group = g.Name
	}
	return owner, group
}
