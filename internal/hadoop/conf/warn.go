package conf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mistyped warns of each property that is a few edits from a known one. Any name is
// legal, so only that nearness tells a typo from a property of the user's own.
func mistyped(p *Properties) []string {
	known := slices.Concat(slices.Sorted(maps.Keys(oldNames)), slices.Sorted(maps.Keys(renamed)), neverRenamed, lookalikes)
	var warnings []string
	for _, name := range p.names() {
		if slices.Contains(known, name) {
			continue
		}
		edits := min(3, len(name)/8)
		if strings.HasPrefix(name, "stream.") { // a small family, and all of it is listed
			edits = len(name) / 6
		}
		if near := nearest(name, known, edits); near != "" && !slices.Contains(lookalikes, near) {
			warnings = append(warnings, fmt.Sprintf("property %s has no effect; did you mean %s?", name, near))
		}
	}
	return warnings
}

// idleSettings warns of what is spelled right and still does nothing.
func idleSettings(job *Job, l line) []string {
	var warnings []string
	needs := func(name, class, given, how string) {
		if s, set := job.Props.settings[name]; set && !strings.HasSuffix(strings.TrimSpace(given), class) {
			warnings = append(warnings, fmt.Sprintf("property %s has no effect without %sorg.apache.hadoop.mapred.lib.%s", s.name, how, class))
		}
	}
	const comparator = "mapreduce.job.output.key.comparator.class"
	needs("mapreduce.partition.keypartitioner.options", "KeyFieldBasedPartitioner", job.Partitioner, "-partitioner ")
	needs("num.key.fields.for.partition", "KeyFieldBasedPartitioner", job.Partitioner, "-partitioner ")
	needs("mapreduce.partition.keycomparator.options", "KeyFieldBasedComparator", job.Props.Class(comparator), "-D "+comparator+"=")

	if fs := job.Props.String("fs.defaultFS", ""); job.FS == "" && (fs == "local" || strings.HasPrefix(fs, "file:")) {
		warnings = append(warnings, "property fs.defaultFS has no effect; -fs local chooses the local file system")
	}
	for _, name := range []string{"background", "mapdebug", "reducedebug"} {
		if l.has(name) {
			warnings = append(warnings, "-"+name+" has no effect in linemill")
		}
	}
	return warnings
}

// emptySeparators warns of a separator that is set to nothing, since the user
// meant either to have none, or a character that the shell has dropped.
func emptySeparators(l line) []string {
	var warnings []string
	for _, pair := range slices.Concat(l["D"], l["jobconf"]) {
		name, value, _ := strings.Cut(pair, "=")
		if value == "" && (strings.HasSuffix(name, ".separator") || strings.HasSuffix(name, ".delimiter")) {
			warnings = append(warnings, fmt.Sprintf("property %s is empty, so it has its default, as in Hadoop", name))
		}
	}
	return warnings
}

// nearest returns the first of the closest candidates, or "" if none is within so many
// edits. It ignores case, and the common mix-up of mapred. and mapreduce.
func nearest(name string, candidates []string, edits int) string {
	fold := func(s string) string { return strings.Replace(strings.ToLower(s), "mapreduce.", "mapred.", 1) }
	name, best := fold(name), ""
	for _, candidate := range candidates {
		other := fold(candidate)
		if max(len(name)-len(other), len(other)-len(name)) > edits {
			continue
		}
		if d := distance(name, other); d <= edits {
			best, edits = candidate, d-1
		}
	}
	return best
}

// distance counts the insertions, deletions and changes that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1) // row[j] is the distance from a[:i] to b[:j]
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			change := diagonal
			if a[i] != b[j] {
				change++
			}
			diagonal = row[j+1]
			row[j+1] = min(change, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
