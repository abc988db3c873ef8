package profile

import (
	"fmt"
	"strings"

	"linemill/internal/observe/show"
)

// Cache is what --cache did for a job.
type Cache struct {
	Map    CachedTasks `json:"map"`
	Reduce CachedTasks `json:"reduce"`
	// Reason says why the first task ran, of those that were then kept.
	Reason string `json:"reason,omitempty"`
	// Unkept counts the tasks that will run again, and UnkeptReason is the first one's.
	Unkept       int    `json:"not_kept"`
	UnkeptReason string `json:"not_kept_reason,omitempty"`
	// Caveat says what a reused result may rest on that the cache cannot see, such as the clock.
	Caveat string `json:"caveat,omitempty"`
}

// CachedTasks count those of one phase that succeeded.
type CachedTasks struct {
	Reused int `json:"reused"`
	Run    int `json:"run"`
}

// String returns a line such as "30 tasks reused, 1 run (1 reduce): reduce.py changed".
func (c *Cache) String() string {
	line := fmt.Sprintf("%s reused, %d run", show.Count(c.Map.Reused+c.Reduce.Reused, "task"), c.Map.Run+c.Reduce.Run)
	var phases []string
	if c.Map.Run > 0 {
		phases = append(phases, fmt.Sprintf("%d map", c.Map.Run))
	}
	if c.Reduce.Run > 0 {
		phases = append(phases, fmt.Sprintf("%d reduce", c.Reduce.Run))
	}
	if phases != nil {
		line += " (" + strings.Join(phases, ", ") + ")"
	}
	if c.Reason != "" {
		line += ": " + c.Reason
	}
	if c.Unkept > 0 {
		line += fmt.Sprintf("; %d not kept: %s", c.Unkept, c.UnkeptReason)
	}
	if c.Caveat != "" {
		line += "; " + c.Caveat
	}
	return line
}
