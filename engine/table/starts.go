package table

import (
	"bytes"
	"fmt"
	"slices"
)

// This file judges the first lines of all map tasks together.

// A HeadersDifferError reports map tasks that were to write one header, and did not.
type HeadersDifferError struct{ Headers [2][]byte }

func (e *HeadersDifferError) Error() string {
	if one := slices.IndexFunc(e.Headers[:], func(header []byte) bool { return header == nil }); one >= 0 {
		return fmt.Sprintf("the mapper's output starts with the header %.100q in one task, and with a row in another", e.Headers[1-one])
	}
	return fmt.Sprintf("the mapper's output starts with %.100q in one task and with %.100q in another, so that is no header", e.Headers[0], e.Headers[1])
}

// A SuspectLineError reports a line that all map tasks started with, and that holds a name of the input.
type SuspectLineError struct{ Line []byte }

func (e *SuspectLineError) Error() string {
	return fmt.Sprintf("the mapper's output starts with %.100q in every task, which may be a header or a row", e.Line)
}

// Starts gathers how the outputs of one run's map tasks start, in any order.
type Starts struct {
	output   *Output
	headers  []numberedStart // that differ
	rows     int             // outputs that start with a row
	suspect  []byte
	suspects int // rows that are the suspect
}

type numberedStart struct {
	Start
	task int // the first
}

// NewStarts returns an empty gathering.
func (m *Output) NewStarts() *Starts { return &Starts{output: m} }

// Add takes a task's start, which may be from an earlier job or another machine.
func (s *Starts) Add(task int, start Start) error {
	if start.Kind == NoOutput {
		return nil
	}
	if _, err := s.output.match(start.layout(s.output.options.Plain)); err != nil {
		return err
	}
	if start.Header() == nil {
		if s.rows++; start.Kind == SuspectRow && (s.suspect == nil || bytes.Equal(s.suspect, start.Line)) {
			s.suspect, s.suspects = start.Line, s.suspects+1
		}
		return nil
	}
	i := slices.IndexFunc(s.headers, func(known numberedStart) bool {
		return bytes.Equal(known.Line, start.Line) || start.Names != nil && slices.Equal(known.Names, start.Names)
	})
	switch {
	case i < 0 && len(s.headers) > 0 && s.output.writesHeader == Yes && !s.output.options.MatchesNames:
		return &HeadersDifferError{[2][]byte{s.headers[0].Line, start.Line}}
	case i < 0:
		s.headers = append(s.headers, numberedStart{start, task})
	case task < s.headers[i].task:
		s.headers[i] = numberedStart{start, task}
	}
	return nil
}

// Finish returns the different headers in input order, and the names in the first. It
// refuses a guess that the other tasks do not bear out. The job's columns are resolved
// afterwards, even if no task wrote anything.
func (s *Starts) Finish() (header []byte, names []string, err error) {
	s.output.ResolveAnyhow()
	if s.suspects > 1 && s.suspects == s.rows && len(s.headers) == 0 {
		return nil, nil, &SuspectLineError{s.suspect}
	}
	slices.SortFunc(s.headers, func(a, b numberedStart) int { return a.task - b.task })
	for i, start := range s.headers {
		if start.Kind == GuessedHeader && s.rows > 0 {
			return nil, nil, &HeadersDifferError{[2][]byte{start.Line}}
		}
		if i == 0 {
			header, names = slices.Clip(start.Line), start.Names
		} else {
			header = append(header, start.Line...)
		}
	}
	return header, names, nil
}

// ResolveAnyhow gives the job's columns some places, if no task has written a line to find them in.
func (m *Output) ResolveAnyhow() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, columns := range m.options.Columns {
		if m.first == nil {
			columns.placeAnywhere()
		}
	}
}
