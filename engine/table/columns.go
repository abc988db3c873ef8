package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"linemill/engine/record"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// Columns are the keys of a sort, most significant first; or any list of columns.
// Once their names are resolved they do not change, and goroutines may share them.
type Columns struct {
	Keys    []keys.Key
	Dialect Dialect
	// GroupsByAll makes all keys the group key, where it is else the first.
	GroupsByAll bool
	// Seed picks the order of keys with the flag R.
	Seed uint64
	// Missing and OnExponent are as in a [keys.Normaliser].
	Missing    []string
	OnExponent func(text []byte)

	path []byte // of the file that is read
}

// HasFile reports whether some key is the input's path.
func (s *Columns) HasFile() bool {
	return slices.ContainsFunc(s.Keys, func(k keys.Key) bool { return k.IsFile })
}

// In returns the columns as they are in one file.
func (s *Columns) In(path string) *Columns {
	own := *s
	own.path = []byte(path)
	return &own
}

// Order returns the order of records by these keys.
func (s *Columns) Order(ties sortx.Ties) sortx.Order {
	order := sortx.Order{NewKeyer: s.NewKeyer, Ties: ties}
	if s.HasFile() {
		order.NewKeyerOf = func(path string) sortx.Keyer { return s.In(path).NewKeyer() }
	}
	return order
}

// derive returns a key's value, given that of its field.
func (s *Columns) derive(k *keys.Key, value []byte) []byte {
	if !k.IsDerived() {
		return value
	}
	return s.Dialect.Derive(k, value, s.path)
}

// IsList reports whether the i'th key may span several columns of a table.
func (s *Columns) IsList(i int) bool {
	k := &s.Keys[i]
	return s.Dialect.HasQuotes() && !k.IsNumeric() && (k.End.Field == 0 || k.End.Field > k.Start.Field)
}

// Locate returns where the i'th key lies in a record that is no table's.
func (s *Columns) Locate(i int, record []byte) (from, to int) {
	from, to, _ = s.Dialect.locate(&s.Keys[i], record)
	return from, to
}

// Names returns the names or paths by which the keys go.
func Names(lists ...[]keys.Key) (names []string) {
	for _, k := range slices.Concat(lists...) {
		if k.Column != "" {
			names = append(names, k.Column)
		}
	}
	return names
}

// FindColumn returns the indexes of the columns that have a name. Blanks around a
// name do not count, and neither does case, unless it tells two columns apart.
func FindColumn(columns []string, name string) (indexes []int) {
	for _, equal := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for i, column := range columns {
			if equal(strings.TrimSpace(column), strings.TrimSpace(name)) {
				indexes = append(indexes, i)
			}
		}
		if indexes != nil {
			break
		}
	}
	return indexes
}

// Resolve gives named keys the positions that their columns have in a header.
// Under CSV, it also refuses a position past the header's last column.
func (s *Columns) Resolve(columns []string) error {
	for i := range s.Keys {
		k := &s.Keys[i]
		if k.MaybeColumn != "" && FindColumn(columns, k.MaybeColumn) != nil {
			if !k.IsDerived() { // its letters were no flags
				k.Flags = 0
			}
			*k = keys.Key{Column: k.MaybeColumn, Flags: k.Flags}
		}
		if k.Column == "" {
			if err := s.checkPosition(k.LastField(), columns); err != nil {
				return err
			}
			continue
		}
		found := FindColumn(columns, k.Column)
		switch {
		case len(found) == 0:
			return &ColumnError{Problem: fmt.Sprintf("there is no column %q", k.Column), Name: k.Column, Found: columns, Dialect: s.Dialect}
		case len(found) > 1:
			return fmt.Errorf("columns %d and %d are both named %q: give the column by number", found[0]+1, found[1]+1, k.Column)
		}
		k.Start.Field, k.End.Field = found[0]+1, found[0]+1
	}
	return nil
}

func (s *Columns) checkPosition(field int, columns []string) error {
	isAlsoName := slices.Contains(columns, strconv.Itoa(field))
	if field <= len(columns) || !isAlsoName && s.Dialect.Syntax != CSV {
		return nil
	}
	err := &ColumnError{Problem: fmt.Sprintf("there is no column %d", field), Found: columns, Dialect: s.Dialect}
	if isAlsoName {
		err.Number = field
	}
	return err
}

// placeAnywhere resolves the names of a table that has neither a header nor rows.
func (s *Columns) placeAnywhere() {
	for i := range s.Keys {
		if k := &s.Keys[i]; k.Start.Field == 0 {
			k.Start.Field, k.End.Field = 1, 1
		}
	}
}

// Format returns where the records end, by the dialect that the columns will be given.
func (s *Columns) Format() record.Format { return laterFormat{s} }

type laterFormat struct{ columns *Columns }

func (laterFormat) Terminator() []byte { return record.Lines.Terminator() }

func (f laterFormat) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	return f.columns.Dialect.Format().Cut(spans, data, final)
}
