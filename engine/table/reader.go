package table

import (
	"bytes"
	"slices"

	"linemill/sortx"
	"linemill/sortx/keys"
)

// NewKeyer returns a keyer for one goroutine; it suits [sortx.Order].
func (s *Columns) NewKeyer() sortx.Keyer {
	if s.IsRandom() {
		return newRandomKeyer(s)
	}
	return s.NewReader()
}

// A Reader reads keys out of records, for one goroutine. What it returns is valid
// until its next call.
type Reader struct {
	keys.Normaliser
	set    *Columns
	row    Row
	values [][]byte
	// locates says that the keys of a record without quotes can be found without parsing it.
	locates bool
	sifted  sortx.Block
}

// NewReader returns a Reader of the set's keys.
func (s *Columns) NewReader() *Reader {
	r := &Reader{set: s, Normaliser: keys.Normaliser{Numbers: s.Dialect.Numbers(), DecimalComma: s.Dialect.DecimalComma, Missing: s.Missing, OnExponent: s.OnExponent}}
	r.locates = !s.Dialect.HasQuotes() || s.Dialect.Syntax == CSV && s.Dialect.IsTable && !slices.ContainsFunc(s.Keys, func(k keys.Key) bool { return !k.IsField() })
	for i := range s.Keys {
		k := &s.Keys[i]
		if k.End.Field == 0 && !k.IsNumeric() { // it runs to the end of the record
			r.row.wanted = 0
			break
		}
		r.row.wanted = max(r.row.wanted, k.LastField())
	}
	return r
}

// Values calls visit with the index and the values of each key in a record. A key
// has one value, unless it spans several columns of a table.
func (r *Reader) Values(record []byte, visit func(key int, values [][]byte)) error {
	if err := r.parse(record); err != nil {
		return err
	}
	for i := range r.set.Keys {
		k := &r.set.Keys[i]
		if r.set.Dialect.HasQuotes() {
			r.values = r.row.appendValues(r.values[:0], k)
		} else {
			from, to, _ := r.set.Dialect.locate(k, record)
			r.values = append(r.values[:0], record[from:to])
		}
		r.values[0] = r.set.derive(k, r.values[0])
		visit(i, r.values)
	}
	return nil
}

// AppendGroup appends the values of the keys that group a record, as people see them. A
// malformed record has none.
func (r *Reader) AppendGroup(dst, record []byte) []byte {
	_ = r.Values(record, func(key int, values [][]byte) {
		for i := 0; i < len(values) && (key == 0 || r.set.GroupsByAll); i++ {
			if key > 0 || i > 0 {
				dst = append(dst, r.set.Dialect.Separator)
			}
			dst = append(dst, values[i]...)
		}
	})
	return dst
}

// Width returns the number of fields in the table's record that Values was last given.
func (r *Reader) Width() int { return r.row.Len() }

// AppendKey implements [sortx.Keyer].
func (r *Reader) AppendKey(dst, record []byte) (_ []byte, shape sortx.KeyShape, err error) {
	s, start := r.set, len(dst)
	if r.mustParse(record) {
		return r.appendParsedKey(dst, record)
	}
	for i := range s.Keys {
		k := &s.Keys[i]
		from, to, _ := s.Dialect.locate(k, record)
		if form, isText := k.Form(); !isText || k.IsDerived() {
			if dst, err = r.Append(dst, k.Flags, s.derive(k, record[from:to])); err != nil {
				return dst, shape, BlameColumn(k, record, err)
			}
		} else {
			dst = form.AppendText(dst, record[from:to])
			if i == 0 && k.Start == (keys.Position{Field: 1}) && !k.Has(keys.SkipStartBlanks) && len(dst)-start == to+1 && !s.Dialect.HasQuotes() {
				shape.Lead, shape.Form = to, form
			}
		}
		if i == 0 || s.GroupsByAll {
			shape.Group = len(dst) - start
		}
	}
	return dst, shape, nil
}

// mustParse reports whether the keys of some records cannot simply be located, which in CSV
// is quicker than parsing.
func (r *Reader) mustParse(records []byte) bool {
	return !r.locates || r.set.Dialect.Syntax == CSV && bytes.IndexByte(records, '"') >= 0
}

// Sift implements [sortx.Sieve]. It goes by the first key alone, but keeps a record in
// which any key is malformed, so that AppendKey reports it.
func (r *Reader) Sift(block *sortx.Block, ceiling []byte) *sortx.Block {
	s := r.set
	if len(s.Keys) == 0 || r.mustParse(block.Data) {
		return block
	}
	kept, key := r.sifted.Spans[:0], make([]byte, 0, 64)
	for _, span := range block.Spans {
		record, isAbove := block.Data[span.Start:span.End], true
		for i := 0; i < len(s.Keys) && isAbove; i++ {
			if k := &s.Keys[i]; i == 0 || k.IsNumeric() {
				from, to, _ := s.Dialect.locate(k, record)
				var err error
				key, err = r.Append(key[:0], k.Flags, s.derive(k, record[from:to]))
				isAbove = err == nil && (i > 0 || key[0] > ceiling[0] || string(key) > string(ceiling))
			}
		}
		if !isAbove {
			kept = append(kept, span)
		}
	}
	r.sifted = sortx.Block{Data: block.Data, Spans: kept, Offset: block.Offset, Path: block.Path}
	return &r.sifted
}

func (r *Reader) appendParsedKey(dst, record []byte) (_ []byte, shape sortx.KeyShape, err error) {
	s, start := r.set, len(dst)
	if err := r.parse(record); err != nil {
		return dst, shape, err
	}
	for i := range s.Keys {
		k := &s.Keys[i]
		for field, last := r.row.span(k); field <= last; field++ {
			if dst, err = r.appendListed(dst, k, s.derive(k, r.row.part(k, field)), field < last); err != nil {
				return dst, shape, BlameColumn(k, record, err)
			}
		}
		if i == 0 || s.GroupsByAll {
			shape.Group = len(dst) - start
		}
	}
	return dst, shape, nil
}

// appendListed appends one of a key's values.
func (r *Reader) appendListed(dst []byte, k *keys.Key, value []byte, goesOn bool) (_ []byte, err error) {
	dst, err = r.Append(dst, k.Flags, value)
	if !hasFixedLength(k) {
		dst = appendGoesOn(dst, goesOn, k.Flags)
	}
	return dst, err
}

// AppendList appends the normalised form of a key that [Columns.IsList], given its values as CSV.
func (r *Reader) AppendList(dst []byte, k *keys.Key, list []byte) []byte {
	_ = r.row.Parse(&Dialect{Syntax: CSV, Separator: r.set.Dialect.Separator}, list) // which has no more values than the key's last field
	for i := range r.row.Len() {
		dst, _ = r.appendListed(dst, k, r.row.Value(i), i < r.row.Len()-1) // only a number can be wrong, and that is no list
	}
	return dst
}

// appendGoesOn says whether a list has another value, so that no list is a prefix of another.
func appendGoesOn(dst []byte, goesOn bool, flags keys.Flags) []byte {
	if goesOn != flags.Has(keys.Reverse) {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func (r *Reader) parse(record []byte) error {
	if !r.set.Dialect.HasQuotes() {
		return nil
	}
	return r.row.Parse(&r.set.Dialect, record)
}

// has reports whether the record that was last parsed has a key's fields.
func (r *Reader) has(k *keys.Key, record []byte) bool {
	if r.set.Dialect.HasQuotes() {
		return r.row.has(k)
	}
	_, _, found := r.set.Dialect.locate(k, record)
	return found
}
