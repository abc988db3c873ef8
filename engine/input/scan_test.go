package input_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	. "linemill/engine/input"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A sink may look at all that it is shown before it blames a record.
func TestSkippingBadRecordsIsLinear(t *testing.T) {
	const lines = 60_000
	for _, every := range []int{1, 2, 5, 6, 100, 3000} {
		file := writeFile(t, filepath.Join(t.TempDir(), "in"), strings.Repeat(strings.Repeat("a\n", every-1)+"X\n", lines/every))
		shown, taken, skipped := 0, 0, 0
		sink := record.SinkFunc(func(b *sortx.Block) error {
			shown += len(b.Spans)
			for i := range b.Spans {
				if b.Record(i)[0] == 'X' {
					return &record.Error{Index: i, Err: errors.New("bad")}
				}
				taken++
			}
			return nil
		})
		skip := func(bad *BadRecord) error {
			if skipped++; bad.Line != int64(skipped*every) {
				return bad
			}
			return nil
		}
		ctx := context.Background()
		err := sourceOf(t, table.Options{}, 1<<30, file).Cut(ctx, CutOptions{}, func(split *Split) error {
			defer split.Close()
			return split.Scan(ctx, sink, skip)
		})
		if err != nil || skipped != lines/every || taken != lines-skipped || shown > 5*lines {
			t.Errorf("with a bad line in every %d of %d: %d shown, %d taken, %d skipped; %v", every, lines, shown, taken, skipped, err)
		}
	}
}
