package jobscmd

// This file puts jobs into words.

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"linemill/internal/observe/history"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/progress"
	"linemill/internal/observe/show"
)

// titleWidth keeps a job that goes by its commands to one line of the list.
const titleWidth = 48

func writeList(w io.Writer, jobs []*history.Job) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ID\tSTATE\tSTARTED\tTOOK\tNAME") // Flush reports it
	for _, job := range jobs {
		p := job.Profile
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", p.ID, state(p), started(p), took(p), title(p))
	}
	return table.Flush()
}

func title(p *profile.Profile) string {
	text := show.Line(p.Title())
	if p.Name == "" && utf8.RuneCountInString(text) > titleWidth {
		return fmt.Sprintf("%.*s...", titleWidth-len("..."), text)
	}
	return text
}

func state(p *profile.Profile) string {
	if p.State != profile.Running || len(p.Phases) == 0 {
		return show.Line(string(p.State))
	}
	phase := show.Line(p.Phases[len(p.Phases)-1].Name)
	if p.Done > 0 {
		phase += " " + show.Percent(p.Done, 1)
	}
	return "running (" + phase + ")"
}

func started(p *profile.Profile) string { return p.Started.Local().Format(time.DateTime) }

func took(p *profile.Profile) string {
	if p.State == profile.Running {
		return show.Seconds(time.Since(p.Started).Seconds())
	}
	return show.Seconds(p.Seconds)
}

func describe(p *profile.Profile) string {
	var text strings.Builder
	row := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "  %-8s %s\n", label, show.Line(value))
		}
	}
	fmt.Fprintf(&text, "job %s\n", p.ID)
	row("name", p.Name)
	row("state", state(p))
	row("started", started(p))
	row("took", took(p))
	row("command", p.Command)
	row("input", strings.Join(p.Inputs, " "))
	row("output", p.Output)
	row("mapper", p.Mapper)
	row("combiner", p.Combiner)
	row("reducer", p.Reducer)
	text.WriteString(progress.Summary(p, len(p.Counters)))
	if p.FailedAttempts > 0 {
		row("failed", show.Count(p.FailedAttempts, "attempt"))
	}
	row("error", p.Error)
	row("hint", p.Advice())
	return text.String()
}
