package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
)

// Each step of a large job shows only so many records and tasks.
const fewRecords, fewTasks = 5, 3

// A story is the explanation of a job, while it is being written.
type story struct {
	*Explainer
	page
	profile *profile.Profile
}

// Story returns the explanation of the job, as far as that got.
func (e *Explainer) Story(p *profile.Profile) string {
	s := &story{Explainer: e, profile: p, page: page{mostRecords: Samples, mostTasks: Samples}}
	for _, tasks := range [][]*task{e.maps, e.reduces} {
		slices.SortStableFunc(tasks, func(a, b *task) int { return a.Number - b.Number })
	}
	s.WriteString(`How this job ran. In records, \t is a tab and \xNN a byte that does not print.` + "\n")
	if s.isLarge() {
		s.mostRecords, s.mostTasks = fewRecords, fewTasks
		s.WriteString("It is large, so each step shows only its first tasks and records.\n")
	}

	if p.Cache != nil {
		fmt.Fprintf(s, "Cache: %s. A task that was reused shows no records.\n", show.Text(p.Cache.String()))
	}

	s.split()
	s.mapping()
	if e.stage.Reducers > 0 {
		s.sort()
		s.combine()
		s.partition()
	}
	if slices.ContainsFunc(p.Phases, func(phase profile.Phase) bool { return phase.Name == "reduce" }) {
		s.spill()
		s.merging()
		s.reduce()
	}
	if p.State == profile.Succeeded {
		fmt.Fprintf(s, "\nIn all: %s in, %s out.\n", show.Count(p.Counts.MapInput, "record"), show.Count(p.Counts.Output, "record"))
	} else {
		s.WriteString("\nThe job got no further.\n")
	}
	return s.String()
}

// isLarge reports whether some step had more tasks or records than were kept.
func (s *story) isLarge() bool {
	c := &s.profile.Counts
	largest := max(c.MapInput, c.MapOutput, c.Output)
	for _, t := range s.maps { // a task that failed is in no count
		largest = max(largest, t.counts.MapInput, t.counts.MapOutput)
	}
	return largest > Samples || s.profile.MapTasks > keptTasks
}

// fate says how a task ended, if not well.
func (t *task) fate() string {
	switch {
	case t.err == nil:
		return ""
	case errors.Is(t.err, context.Canceled):
		return ", and was stopped"
	}
	return ", and FAILED"
}

// named returns a sentence that names a role's command; or otherwise, if there is none.
func named(role, command, otherwise string) string {
	if command == "" {
		return otherwise
	}
	return fmt.Sprintf("The %s is `%s`.", role, show.Line(command))
}
