package table

import (
	"bytes"
	"slices"

	"linemill/engine/record"
	"linemill/sortx"
	"linemill/sortx/keys"
)

const (
	// A Picker takes so many rows at a time, which keeps their cells in the cache;
	// and fewer if that would make too many cells.
	pickedRows  = 512
	pickedCells = 32 << 10
)

// A Picker takes some columns out of records, for one goroutine. It works on many
// rows at a time, so that its caller can run a tight loop over each column.
type Picker struct {
	// Data holds the values of the last rows, without quotes and escapes. Those that
	// had none are not copied. A key that spans columns of CSV has them as CSV.
	Data []byte
	// Cells are where the values lie: Cells[column][row]. A missing one is empty.
	Cells [][]sortx.Span
	// Widths are the rows' numbers of fields, unless they are JSON.
	Widths []uint32

	set                   *Columns
	derived               []keys.Key // the keys as they were given, if some are derived
	reader                *Reader
	fields                []int // of each column, from 0; nil unless all are whole fields
	index                 fieldIndex
	isIndexed             bool
	hasQuotes, hasReturns bool
	trimmed               []sortx.Span
	json                  []JSONValue
	shape                 jsonShape
	scratch               []byte // Data, once that is not the block's own
	copied                int    // how much of scratch is a copy of the block
}

// NewPicker returns a picker of a set's keys.
func NewPicker(set *Columns) *Picker {
	var derived []keys.Key
	if slices.ContainsFunc(set.Keys, func(k keys.Key) bool { return k.IsDerived() }) { // pick their whole fields first
		derived, set = set.Keys, &Columns{Keys: slices.Clone(set.Keys), Dialect: set.Dialect}
		for i := range set.Keys {
			set.Keys[i].Part, set.Keys[i].IsFile = keys.Part{}, false
		}
	}
	p := &Picker{set: set, derived: derived, reader: set.NewReader(), Cells: make([][]sortx.Span, len(set.Keys))}
	rows := min(max(pickedCells/max(len(set.Keys), 1), 1), pickedRows)
	p.Widths = make([]uint32, rows)
	for i := range p.Cells {
		p.Cells[i] = make([]sortx.Span, rows)
	}
	if !slices.ContainsFunc(set.Keys, func(k keys.Key) bool { return !k.IsField() }) {
		p.fields = []int{}
		for _, k := range set.Keys {
			p.fields = append(p.fields, k.Start.Field-1)
		}
	}
	return p
}

// Value returns a cell's bytes.
func (p *Picker) Value(column, row int) []byte {
	cell := p.Cells[column][row]
	return p.Data[cell.Start:cell.End]
}

// Begin starts on a block.
func (p *Picker) Begin(block *sortx.Block) {
	p.isIndexed = p.fields != nil && p.index.build(block, &p.set.Dialect)
	d := &p.set.Dialect
	p.hasQuotes = p.isIndexed && d.Syntax == CSV && bytes.IndexByte(block.Data, '"') >= 0
	p.hasReturns = p.isIndexed && (d.IsTable || d.Syntax == CSV) && bytes.IndexByte(block.Data, '\r') >= 0
	p.copied = 0
}

// Pick takes some records of that block, from an index on, and returns how many. An
// error is about the record after them. Each call must start where the last ended, or later.
func (p *Picker) Pick(block *sortx.Block, from int) (rows int, err error) {
	rows, err = p.pickFields(block, from)
	for column := range p.derived {
		if k := &p.derived[column]; k.IsDerived() {
			p.derive(k, block, p.Cells[column][:rows])
		}
	}
	return rows, err
}

func (p *Picker) derive(k *keys.Key, block *sortx.Block, cells []sortx.Span) {
	var path sortx.Span
	if k.IsFile {
		path = p.addValue(block, func(dst []byte) []byte { return append(dst, block.Path...) })
	}
	for row, cell := range cells {
		if k.IsFile {
			cell = path
		}
		from, to := p.set.Dialect.part(k, p.Data[cell.Start:cell.End])
		cells[row] = sortx.Span{Start: cell.Start + uint32(from), End: cell.Start + uint32(to)}
	}
}

// Separators returns the block's index, if the picker has one, for [sortx.Block.Separators].
func (p *Picker) Separators() []uint32 {
	if !p.isIndexed {
		return nil
	}
	return p.index.separators
}

func (p *Picker) pickFields(block *sortx.Block, from int) (rows int, err error) {
	spans := block.Spans[from:min(from+len(p.Widths), len(block.Spans))]
	p.Data = block.Data
	switch {
	case p.isIndexed:
		if p.hasReturns {
			spans = p.withoutReturns(spans)
		}
		p.pickIndexed(spans)
		if p.hasQuotes {
			p.unquote(block, len(spans))
		}
		return len(spans), nil
	case !p.set.Dialect.HasQuotes():
		p.pickInText(block, spans)
		return len(spans), nil
	case p.fields != nil && p.set.Dialect.Syntax == JSON && len(block.Data) <= maxIndexed:
		return p.pickJSON(block, spans)
	}
	return p.pickParsed(block, spans)
}

// Each picks all records of a block, and visits each with its row among the last that were
// picked. It stops at a bad record, which it blames with a [*record.Error].
func (p *Picker) Each(block *sortx.Block, visit func(text []byte, row int)) error {
	p.Begin(block)
	for from := 0; from < len(block.Spans); {
		rows, err := p.Pick(block, from)
		for row := range rows {
			visit(block.Record(from+row), row)
		}
		if from += rows; err != nil {
			return &record.Error{Index: from, Err: err}
		}
	}
	return nil
}

func (p *Picker) pickIndexed(spans []sortx.Span) {
	if p.index.isEmpty() && len(p.fields) == 1 && p.fields[0] == 0 { // as words are: each record is its one field
		copy(p.Cells[0], spans)
		p.setWidths(len(spans), 1)
		return
	}
	if separators, each := p.index.evenlyWithin(spans); each > 0 {
		p.pickEvenly(spans, separators, each)
		return
	}
	for row, span := range spans {
		separators := p.index.within(span)
		p.Widths[row] = uint32(len(separators) + 1)
		for column, field := range p.fields {
			cell := span
			if field < len(separators) {
				cell.End = separators[field]
			}
			if field > len(separators) {
				cell.Start = span.End
			} else if field > 0 {
				cell.Start = separators[field-1] + 1
			}
			p.Cells[column][row] = cell
		}
	}
}

// pickEvenly takes one column after another, from rows that each have so many separators.
func (p *Picker) pickEvenly(spans []sortx.Span, separators []uint32, each int) {
	p.setWidths(len(spans), uint32(each+1))
	for column, field := range p.fields {
		cells, at := p.Cells[column][:len(spans)], field
		for row, cell := range spans {
			if field < each {
				cell.End = separators[at]
			}
			if field > each {
				cell.Start = cell.End
			} else if field > 0 {
				cell.Start = separators[at-1] + 1
			}
			cells[row], at = cell, at+each
		}
	}
}

// setWidths doubles what it has filled, which takes a few long copies.
func (p *Picker) setWidths(rows int, width uint32) {
	p.Widths[0] = width
	for filled := 1; filled < rows; {
		filled += copy(p.Widths[filled:rows], p.Widths[:filled])
	}
}

func (p *Picker) withoutReturns(spans []sortx.Span) []sortx.Span {
	p.trimmed = p.trimmed[:0]
	for _, span := range spans {
		span.End = span.Start + uint32(len(trimReturns(p.Data[span.Start:span.End])))
		p.trimmed = append(p.trimmed, span)
	}
	return p.trimmed
}

// unquote takes off the quotes of CSV.
func (p *Picker) unquote(block *sortx.Block, rows int) {
	data := block.Data
	for _, cells := range p.Cells {
		for row, cell := range cells[:rows] {
			if cell.End < cell.Start+2 || data[cell.Start] != '"' {
				continue
			}
			cells[row] = sortx.Span{Start: cell.Start + 1, End: cell.End - 1}
			if bytes.IndexByte(data[cell.Start+1:cell.End-1], '"') >= 0 {
				cells[row] = p.addValue(block, func(dst []byte) []byte {
					dst, _ = appendCSVValue(dst, data[:cell.End], int(cell.Start), p.set.Dialect.Separator)
					return dst
				})
			}
		}
	}
}

// addValue makes a cell of a value that the block does not hold as it is. Data then
// becomes a copy of the block, with such values after it.
func (p *Picker) addValue(block *sortx.Block, write func(dst []byte) []byte) sortx.Span {
	if p.copied == 0 {
		p.scratch, p.copied = append(p.scratch[:0], block.Data...), len(block.Data)
	}
	start := len(p.scratch)
	p.scratch = write(p.scratch)
	p.Data = p.scratch
	return sortx.Span{Start: uint32(start), End: uint32(len(p.scratch))}
}

func (p *Picker) pickJSON(block *sortx.Block, spans []sortx.Span) (rows int, err error) {
	for row, span := range spans {
		text := block.Data[span.Start:span.End]
		if p.json, err = p.shape.find(p.set.Dialect.Paths, p.json, block.Data[span.Start:], len(text)); err != nil {
			return row, err
		}
		for column, field := range p.fields {
			value := p.json[field]
			cell := sortx.Span{Start: span.Start + value.Start, End: span.Start + value.End}
			if value.Kind == Escaped {
				cell = p.addValue(block, func(dst []byte) []byte { return value.AppendTo(dst, text) })
			}
			p.Cells[column][row] = cell
		}
	}
	return len(spans), nil
}

// pickInText is the general way for text, whose keys are stretches of their records.
func (p *Picker) pickInText(block *sortx.Block, spans []sortx.Span) {
	for row, span := range spans {
		text := block.Data[span.Start:span.End]
		for column := range p.Cells {
			from, to := p.set.Locate(column, text)
			p.Cells[column][row] = sortx.Span{Start: span.Start + uint32(from), End: span.Start + uint32(to)}
		}
		p.Widths[row] = uint32(bytes.Count(text, []byte{p.set.Dialect.Separator}) + 1)
	}
}

// pickParsed is the general way for tables, which copies each value.
func (p *Picker) pickParsed(block *sortx.Block, spans []sortx.Span) (rows int, err error) {
	p.Data = p.scratch[:0]
	defer func() { p.scratch, p.copied = p.Data, 1 }() // further values go after these
	for row, span := range spans {
		text := block.Data[span.Start:span.End]
		err := p.reader.Values(text, func(column int, values [][]byte) {
			start := len(p.Data)
			if p.set.IsList(column) {
				p.Data = p.set.Dialect.AppendRow(p.Data, values)
			} else {
				p.Data = append(p.Data, values[0]...)
			}
			p.Cells[column][row] = sortx.Span{Start: uint32(start), End: uint32(len(p.Data))}
		})
		if err != nil {
			return row, err
		}
		p.Widths[row] = uint32(p.reader.Width())
	}
	return len(spans), nil
}
