package table

import (
	"fmt"
	"strings"

	"linemill/sortx/keys"
)

// sampleSize is where an error cuts the text that it keeps.
const sampleSize = 400

// A ColumnError reports a column that the input does not have.
type ColumnError struct {
	Problem string   // such as `there is no column "total"`
	Name    string   // the name or path that was asked for, if any
	Found   []string // the header's columns, or the fields of some record
	Dialect Dialect
	// Number, if not 0, was given as a position, and is also a column's name.
	Number int
}

func (e *ColumnError) Error() string {
	const mostShown = 100
	var quoted []string
	for _, field := range e.Found[:min(len(e.Found), mostShown)] {
		quoted = append(quoted, fmt.Sprintf("%.100q", field))
	}
	if more := len(e.Found) - mostShown; more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return e.Problem + "; found: " + strings.Join(quoted, ", ")
}

// A JSONError reports a record that is not one whole JSON value.
type JSONError struct {
	Problem string
	Byte    int    // from 1
	Start   string // of the record
}

func (e *JSONError) Error() string {
	return fmt.Sprintf("malformed JSON: %s at byte %d of %.200q", e.Problem, e.Byte, e.Start)
}

// BlameColumn adds to the error about a value its column and its record.
func BlameColumn(k *keys.Key, record []byte, err error) error {
	return fmt.Errorf("column %s: %w, in the record %.200q", k.Name(), err, record)
}
