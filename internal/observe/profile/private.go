package profile

// This file makes copies of a profile that are safe to store.

import (
	"slices"

	"linemill/internal/observe/redact"
)

// WithoutRecords returns a copy whose errors quote no record or key. It goes
// before [Profile.WithoutSecrets], as [redact.Quotations] explains.
func (p *Profile) WithoutRecords() *Profile {
	q := *p
	q.Error, q.Tasks = redact.Quotations(p.Error), slices.Clone(p.Tasks)
	for i, t := range p.Tasks {
		q.Tasks[i].Error = redact.Quotations(t.Error)
	}
	return &q
}

// WithoutSecrets returns a copy in which each text that came from the user or a
// command has been through the redactor.
func (p *Profile) WithoutSecrets(r *redact.Redactor) *Profile {
	stderrLine := func(line string) string {
		if len(line) >= lineSize {
			return r.CutText(line)
		}
		return r.Text(line)
	}
	q := *p
	for _, text := range []*string{&q.Name, &q.Output, &q.Mapper, &q.Combiner, &q.Reducer, &q.Error} {
		*text = r.Text(*text)
	}
	if p.Cache != nil {
		q.Cache = new(*p.Cache)
		q.Cache.Reason, q.Cache.UnkeptReason, q.Cache.Caveat = r.Text(p.Cache.Reason), r.Text(p.Cache.UnkeptReason), r.Text(p.Cache.Caveat)
	}
	q.Inputs, q.Stderr = changed(p.Inputs, r.Text), changed(p.Stderr, stderrLine)
	q.Counters = changed(p.Counters, func(c Counter) Counter { return Counter{r.Text(c.Group), r.Text(c.Name), c.Value} })
	q.Tasks = changed(p.Tasks, func(t Task) Task {
		t.Input, t.Error, t.Stderr = r.Text(t.Input), r.Text(t.Error), changed(t.Stderr, stderrLine)
		return t
	})
	return &q
}

// changed returns a copy of a list, with each element changed.
func changed[T any](list []T, change func(T) T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = change(list[i])
	}
	return list
}
