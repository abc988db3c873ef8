package ops

import (
	"cmp"
	"strings"

	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// Fields keeps some fields of each record, in a given order.
// A field that a record lacks is empty.
type Fields struct {
	Set *table.Columns
	// SkipsBlankRows drops the records that hold nothing but blanks and separators.
	SkipsBlankRows bool
}

// ParseColumns reads a list such as "3,1"; see [keys.ParseColumn].
func ParseColumns(list string, named bool) (columns []keys.Key, err error) {
	for _, item := range splitList(list) {
		column, err := keys.ParseColumn(item, named)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// splitList splits at the commas that are not in the quotes of a JSON path.
func splitList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		last := len(items) - 1
		if last >= 0 && strings.Contains(items[last], ".") && strings.Count(items[last], `"`)%2 == 1 {
			items[last] += "," + item
		} else {
			items = append(items, item)
		}
	}
	return items
}

// Transform is a [record.Transform].
func (f *Fields) Transform(next record.Sink) record.Sink {
	picker, dialect := table.NewPicker(f.Set), &f.Set.Dialect
	var out sortx.Block
	var sources []int // of each record of out: its index in the block that was given
	return record.SinkFunc(func(in *sortx.Block) error {
		out.Reset()
		out.Packed, sources = true, sources[:0]
		index := -1
		bad := picker.Each(in, func(text []byte, row int) {
			if index++; f.SkipsBlankRows && table.IsBlank(text, dialect.Separator) {
				return
			}
			start := len(out.Data)
			for column := range picker.Cells {
				out.Data = append(dialect.AppendValue(out.Data, picker.Value(column, row)), dialect.Separator)
			}
			out.Data = dialect.KeepRow(out.Data[:len(out.Data)-1], start)
			out.End(start)
			out.Data, sources = append(out.Data, '\n'), append(sources, index)
		})
		return cmp.Or(record.Reindex(next.Put(&out), sources), bad)
	})
}
