package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"linemill/engine"
)

// A Counter is a total that commands add to, with reporter:counter: lines on stderr.
type Counter struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// SortedCounters lists totals by group and name. The list is never nil.
func SortedCounters(totals map[engine.Counter]int64) []Counter {
	counters := make([]Counter, 0, len(totals))
	for c, value := range totals {
		counters = append(counters, Counter{c.Group, c.Name, value})
	}
	slices.SortFunc(counters, func(a, b Counter) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
	return counters
}

// ListCounters returns the lines under the heading of Hadoop's counter report, which
// scripts parse. Each line has a newline before it.
func ListCounters(counters []Counter) string {
	var text strings.Builder
	for i, c := range counters {
		if i == 0 || c.Group != counters[i-1].Group {
			fmt.Fprintf(&text, "\n\t%s", c.Group)
		}
		fmt.Fprintf(&text, "\n\t\t%s=%d", c.Name, c.Value)
	}
	return text.String()
}
