package table

import (
	"bytes"
	"fmt"
	"slices"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// This file holds each file to the first, in which the job's columns have their places.

// rowTransform returns what checks a layout's rows, and makes them fit the first one's columns.
func (o *Options) rowTransform(l, first *layout, firstFile input.File) (record.Transform, error) {
	check := o.newCheck(l)
	if !o.PrintsHeader && (o.Use != ByFields || o.MatchesNames && len(o.namedColumns()) == 0 && o.namesAll()) {
		return check, nil
	}
	got, want := l.Header, first.Header
	isSame := slices.Equal(got.Names, want.Names) // however they are quoted
	if isBlock := bytes.Count(want.Text, []byte{'\n'}) > 1 || want.Names == nil; o.PrintsHeader && isBlock {
		isSame = bytes.Equal(bytes.TrimRight(got.Text, "\r\n"), bytes.TrimRight(want.Text, "\r\n"))
	}
	switch {
	case isSame && l.dialect == first.dialect:
		return check, nil
	case !o.MatchesNames || !o.namesAll() || l.dialect.Syntax == Aligned || l.dialect != first.dialect:
		if bytes.Equal(got.Text, want.Text) {
			return nil, fmt.Errorf("its fields end at %q, but those of %s at %q", l.dialect.Separator, firstFile.Name(), first.dialect.Separator)
		}
		return nil, &input.HeaderError{Got: got.Text, Want: want.Text, Earlier: firstFile}
	}
	reorder, err := reordering(l, o.namedColumns())
	return check.Then(reorder), err
}

func (o *Options) namedColumns() (named []keys.Key) {
	for _, columns := range o.Columns {
		named = append(named, slices.DeleteFunc(slices.Clone(columns.Keys), func(k keys.Key) bool { return k.Column == "" })...)
	}
	return named
}

// namesAll reports whether the job reads no column by its number.
func (o *Options) namesAll() bool {
	return !slices.ContainsFunc(o.Columns, func(c *Columns) bool {
		return slices.ContainsFunc(c.Keys, func(k keys.Key) bool { return k.Column == "" && !k.IsFile })
	})
}

// reordering returns a transform that moves the wanted columns of a layout to the places that
// they were given, and empties all others.
func reordering(l *layout, wanted []keys.Key) (record.Transform, error) {
	own := &Columns{Dialect: l.dialect}
	var sources []int // of each place: a column of own, or -1
	for _, k := range wanted {
		sources = append(sources, slices.Repeat([]int{-1}, max(k.Start.Field-len(sources), 0))...)
		sources[k.Start.Field-1], own.Keys = len(own.Keys), append(own.Keys, keys.Key{Column: k.Column})
	}
	d := &own.Dialect
	return func(next record.Sink) record.Sink {
		picker := NewPicker(own)
		return record.Rewrite(func(out, in *sortx.Block) error {
			out.Packed = true
			return picker.Each(in, func(text []byte, row int) {
				start := len(out.Data)
				if !IsBlank(text, d.Separator) {
					for _, column := range sources {
						if column >= 0 {
							out.Data = d.AppendValue(out.Data, picker.Value(column, row))
						}
						out.Data = append(out.Data, d.Separator)
					}
					out.Data = append(out.Data, '-') // or the row would be blank, if those columns are
				}
				out.End(start)
				out.Data = append(out.Data, '\n')
			})
		})(next)
	}, own.Resolve(l.Header.Names)
}
