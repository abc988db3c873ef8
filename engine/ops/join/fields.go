package join

import (
	"linemill/engine/table"
)

// A splitter cuts the records of one side into all their fields, for one goroutine.
type splitter struct {
	side   *Side
	row    table.Row
	fields [][]byte
}

// split returns a record's values, which are valid until the next call. An empty
// record has none.
func (s *splitter) split(record []byte) (_ [][]byte, err error) {
	s.fields = s.fields[:0]
	switch {
	case len(record) == 0:
	case s.side.IsWholeLine:
		s.fields = append(s.fields, record)
	default:
		err = s.row.Parse(&s.side.Dialect, record)
		for i := range s.row.Len() {
			s.fields = append(s.fields, s.row.Value(i))
		}
		if s.side.Dialect.Syntax == table.JSON {
			s.fields = append(s.fields, record)
		}
	}
	return s.fields, err
}

// Split returns a record's values, as the join reads them.
func (s *Side) Split(record []byte) []string {
	fields, _ := (&splitter{side: s}).split(record) // only JSON can be malformed
	values := []string{}
	for _, field := range fields {
		values = append(values, string(field))
	}
	return values
}
