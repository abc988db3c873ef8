// Package join pairs the rows of two inputs that have equal keys. It is a sort-merge
// join, which MapReduce calls a reduce-side join:
//
//	left:  c1 rye ─┐ tag      c1 0 Hill     pair
//	left:  c1 oat ─┼──────▶   c1 1 rye   ────────▶  c1 rye Hill
//	right: c1 Hill ┘ sort     c1 1 oat              c1 oat Hill
//
// Each input's mapper puts the key and a tag in front of its rows (tag.go). The
// shuffle brings a key's rows together, the right ones first. The fold holds those
// (held.go), and writes them beside each left row as that goes by (pair.go).
//
// Text is joined as GNU join does it in the C locale.
package join

import (
	"slices"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// Left and Right are the indexes of the two sides.
const Left, Right = 0, 1

// A Join says which rows are paired, and how they are written.
type Join struct {
	Sides      [2]Side
	IgnoreCase bool
	// DropsPairs leaves only the rows that a side's KeepsUnpaired asks for.
	DropsPairs bool

	// Columns are those of the output. If nil, they are the key, and then the other
	// fields of each side: as many as Width says.
	Columns []Column
	Width   Width
	// Filler stands for each empty or missing field.
	Filler string
	// Output is how fields are spelled and separated.
	Output     table.Dialect
	Terminator byte
}

// A Side is one input. Its fields count from 0.
type Side struct {
	Source *input.Source
	// In a table, blank rows and the CR of a CRLF are dropped.
	Dialect table.Dialect
	// IsWholeLine takes each record for one field.
	IsWholeLine bool
	// Header has the names of the fields. In JSON those are the paths, and then one for
	// the whole record, which is the last field.
	Header []string
	// Required, if not nil, are columns that some record must have.
	Required *table.Columns

	// Derived are parts of fields, and the input's path: see [Side.Field].
	Derived []keys.Key
	// Keys are the fields to compare. Both sides have equally many.
	Keys          []int
	KeepsUnpaired bool
}

// Field returns the number by which a resolved column goes. A derived one is noted, and is
// then a field that no row has by itself: the number is below [Key].
func (s *Side) Field(column keys.Key) int {
	if !column.IsDerived() {
		return column.Start.Field - 1
	}
	s.Derived = append(s.Derived, column)
	return Key - len(s.Derived)
}

// A Column of the output is a field of one side; or all the keys, if Field is [Key].
type Column struct{ Side, Field int }

// Key is the Field of the column that shows the keys, from whichever side has a row.
const Key = -1

// A Width says how many fields a side's rows have in the output. Short rows are filled
// up, and long ones cut.
type Width uint8

const (
	OfEachRow  Width = iota // a missing row has none
	OfHeader                // a JSON record stands as one field
	OfFirstRow              // in the order of the keys
	OfWidestRow
)

// Stage returns the stage that does the join. Its job's format ends records with the Terminator.
func (j Join) Stage() engine.Stage {
	layout := newLayout(&j)
	stage := engine.Stage{Order: sortx.Order{HasPairs: true, Ties: sortx.ByArrival}, Reducers: 1, Reducer: reducer{layout}}
	for _, side := range j.Sides {
		stage.Inputs = append(stage.Inputs, engine.Input{Source: side.Source, Columns: side.Required, Mapper: mapper{layout}})
	}
	return stage
}

// HeaderLine returns the two sides' headers, joined as a pair of rows is.
func (j Join) HeaderLine() []byte {
	j.DropsPairs, j.Sides[Right].KeepsUnpaired = false, true // so that both rows keep all their cells
	if j.Width != OfEachRow {
		j.Width = OfHeader
	}
	layout := newLayout(&j)
	var rows [2]row
	for side, s := range j.Sides {
		if s.Header == nil {
			continue
		}
		var names [][]byte
		for _, name := range s.Header {
			names = append(names, []byte(name))
		}
		tagger := layout.newTagger(side)
		tagger.isHeader = true
		pair := tagger.appendFields(nil, names)
		rows[side].set(pair[:tagger.tagAt], pair[tagger.tagAt+1:])
	}
	return slices.Concat(layout.newLine().pieces(&rows[Left], &rows[Right])...)
}

// otherFields returns the fields of a row of the given width that are no keys.
func (s *Side) otherFields(width int) (fields []int) {
	if s.Dialect.Syntax == table.JSON {
		return []int{len(s.Header) - 1}
	}
	for field := range width {
		if !slices.Contains(s.Keys, field) {
			fields = append(fields, field)
		}
	}
	return fields
}
