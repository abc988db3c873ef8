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
	output    *Output
	first     Start // the header of the earliest task that has one
	firstTask int
	guessed   []byte // any header that is only a guess
	rows      int    // outputs that start with a row
	suspect   []byte
	suspects  int // rows that are the suspect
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
	isSame := bytes.Equal(s.first.Line, start.Line) || start.Names != nil && slices.Equal(s.first.Names, start.Names)
	if s.first.Line != nil && !isSame && !s.output.options.MatchesNames {
		return &HeadersDifferError{[2][]byte{s.first.Line, start.Line}}
	}
	if s.first.Line == nil || task < s.firstTask {
		s.first, s.firstTask = start, task
	}
	if start.Kind == GuessedHeader {
		s.guessed = start.Line
	}
	return nil
}

// Finish returns the first header in input order, and its names. It refuses a guess that the
// other tasks do not bear out. The job's columns are resolved afterwards, even if no task
// wrote anything.
func (s *Starts) Finish() (header []byte, names []string, err error) {
	s.output.ResolveAnyhow()
	if s.suspects > 1 && s.suspects == s.rows && s.first.Line == nil {
		return nil, nil, &SuspectLineError{s.suspect}
	}
	if s.guessed != nil && s.rows > 0 {
		return nil, nil, &HeadersDifferError{[2][]byte{s.guessed}}
	}
	return s.first.Line, s.first.Names, nil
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
