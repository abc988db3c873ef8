package explain

// This file lays out the records that steps show.

import (
	"fmt"
	"strconv"

	"linemill/engine"
	"linemill/internal/observe/show"
)

func (s *story) keyedTable(records []keyed, total int64) {
	var rows [][]string
	for _, r := range records {
		partition := "?"
		if r.partition != unknownPartition {
			partition = strconv.Itoa(r.partition)
		} else if s.stage.Reducers == 1 {
			partition = "0"
		}
		rows = append(rows, []string{r.record, r.key, partition})
	}
	s.table([]string{"record", "key", "partition"}, rows, total)
}

func (s *story) runTable(r run) {
	pooled, place := "", "in memory"
	if r.tasks > 1 {
		pooled = fmt.Sprintf(" of %d tasks that shared a worker", r.tasks)
	}
	if r.Spilled {
		place = "spilled to disk"
	}
	s.part("%v: %s%s, %s, %s", r.name, show.Count(r.Records, "record"), pooled, show.Bytes(r.Bytes), place)
	s.sortedTable(r.items(), r.Records, sortedColumns{partition: r.Final})
}

// sortedColumns are the optional columns of a table of sorted records.
type sortedColumns struct{ partition, from bool }

func (s *story) sortedTable(items []item, total int64, with sortedColumns) {
	pick := func(partition, record, from string) (cells []string) {
		// Ranges are cut after the merge, so until then all is in one partition.
		if with.partition && s.stage.Reducers > 1 && s.decisions.Partitioning != engine.ByCountedRanges {
			cells = append(cells, partition)
		}
		cells = append(cells, record)
		if with.from {
			cells = append(cells, from)
		}
		return cells
	}
	var rows [][]string
	for _, it := range unfold(items, s.mostRecords) {
		rows = append(rows, pick(strconv.Itoa(it.Partition), s.sortedText(it), it.from.String()))
	}
	heads := pick("partition", "record", "from")
	if len(heads) == 1 {
		heads = nil
	}
	s.table(heads, rows, total)
}

func (s *story) sortedText(it item) string {
	if s.lens.Sorted == nil {
		return show.Record(it.Record)
	}
	return show.Record(s.lens.Sorted(it.Sample))
}
