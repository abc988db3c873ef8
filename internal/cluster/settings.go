package cluster

import (
	"fmt"
	"slices"
	"strings"

	"linemill/internal/message"
)

// settings are for Hadoop or Spark, each as NAME=VALUE. Of two with one name, the later counts.
type settings []string

func (s *settings) set(name string, value any) { *s = append(*s, fmt.Sprintf("%s=%v", name, value)) }

// checkOptions refuses an option that would replace one of the settings on which the result depends.
func checkOptions(options []string, needed settings) error {
	for _, option := range options {
		name, _, _ := strings.Cut(option, "=")
		if slices.ContainsFunc(needed, func(setting string) bool { return strings.HasPrefix(setting, name+"=") }) {
			return message.Usagef("--cluster-option cannot set %s, since the job's result depends on it", name)
		}
	}
	return nil
}
