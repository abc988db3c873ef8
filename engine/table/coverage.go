package table

import (
	"bytes"
	"fmt"
	"slices"

	"linemill/sortx"
)

// A Coverage says which keys of a set some record had the fields for. A key that no
// record has nearly always means a wrong separator or a mistyped path.
type Coverage struct {
	Found  []bool // for each key; nil if there were no records
	Sample []byte // the start of a record
}

// Cover looks at a block's records until all keys are found, which is usually at
// the first record of all.
func (r *Reader) Cover(c *Coverage, block *sortx.Block) {
	for i := 0; i < len(block.Spans) && (c.Found == nil || slices.Contains(c.Found, false)); i++ {
		record := block.Record(i)
		// Whoever reads the keys reports a malformed record.
		if d := &r.set.Dialect; d.IsTable && IsBlank(record, d.Separator) || r.parse(record) != nil {
			continue
		}
		if c.Found == nil {
			c.Found = make([]bool, len(r.set.Keys))
		}
		if len(c.Sample) == 0 {
			c.Sample = bytes.Clone(record[:min(len(record), sampleSize)])
		}
		for k := range c.Found {
			c.Found[k] = c.Found[k] || r.has(&r.set.Keys[k], record)
		}
	}
}

// Add merges the coverage of more records into c.
func (c *Coverage) Add(more Coverage) {
	if c.Found == nil {
		c.Found = slices.Clone(more.Found)
	}
	if len(c.Sample) == 0 {
		c.Sample = more.Sample
	}
	for k, found := range more.Found {
		c.Found[k] = c.Found[k] || found
	}
}

// CheckFound returns an error if there were records, and none had some key's fields.
func (s *Columns) CheckFound(c Coverage) error {
	for i, found := range c.Found {
		if found {
			continue
		}
		problem := fmt.Sprintf("no record has a field %d", s.Keys[i].LastField())
		if s.Dialect.Syntax == JSON {
			problem = "no record has the path " + s.Keys[i].Column
		}
		return &ColumnError{Problem: problem, Name: s.Keys[i].Column, Found: s.Dialect.Split(c.Sample), Dialect: s.Dialect}
	}
	return nil
}
