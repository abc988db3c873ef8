package dfs

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

// length is the size that HDFS would give: a directory has none.
func length(e entry) int64 {
	if e.IsDir() {
		return 0
	}
	return e.Size()
}

// formatSize writes 1536 under -h as Hadoop does, "1.5 K", and 1024 as "1 K".
func (s *shell) formatSize(size int64) string {
	if !s.flags["-h"] || size < 1024 {
		return strconv.FormatInt(size, 10)
	}
	for unit, prefixes := int64(1024), "KMGTPE"; ; unit, prefixes = unit*1024, prefixes[1:] {
		rounded := math.Round(float64(size)/float64(unit)*10) / 10
		switch {
		case rounded >= 1024:
		case size%unit == 0:
			return fmt.Sprintf("%d %c", size/unit, prefixes[0])
		default:
			return fmt.Sprintf("%.1f %c", rounded, prefixes[0])
		}
	}
}

// du prints each size twice: the second counts replicas, and there is one.
func (s *shell) du(args []string) error {
	var entries []entry
	for _, e := range s.expand(orHere(args)) {
		if e.IsDir() && !s.flags["-s"] {
			entries = append(entries, s.children(e)...)
		} else {
			entries = append(entries, e)
		}
	}
	var rows [][3]string
	if s.flags["-v"] {
		rows = append(rows, [3]string{"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"})
	}
	for _, e := range entries {
		total, err := measure(e)
		s.report(err)
		size := s.formatSize(total.bytes)
		rows = append(rows, [3]string{size, size, e.shown})
	}
	var sizeWidth, replicasWidth int
	for _, row := range rows {
		sizeWidth, replicasWidth = max(sizeWidth, len(row[0])), max(replicasWidth, len(row[1]))
	}
	for _, row := range rows {
		s.printf("%-*s  %-*s  %s\n", sizeWidth, row[0], replicasWidth, row[1], row[2])
	}
	return nil
}

func (s *shell) count(args []string) error {
	const row = "%12s %12s %18s %s\n"
	if s.flags["-v"] {
		s.printf(row, "DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE", "PATHNAME")
	}
	for _, e := range s.expand(args) {
		total, err := measure(e)
		s.report(err)
		s.printf(row, s.formatSize(total.dirs), s.formatSize(total.files), s.formatSize(total.bytes), e.shown)
	}
	return nil
}

// contents is what a tree holds, its top included.
type contents struct{ dirs, files, bytes int64 }

// measure counts what can be read, even if it returns an error too.
func measure(e entry) (contents, error) {
	if !e.IsDir() {
		return contents{files: 1, bytes: e.Size()}, nil
	}
	total := contents{dirs: 1}
	children, err := e.children(nil)
	for _, child := range children {
		more, childErr := measure(child)
		total = contents{total.dirs + more.dirs, total.files + more.files, total.bytes + more.bytes}
		err = errors.Join(err, childErr)
	}
	return total, err
}
