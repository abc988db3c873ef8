package joincmd

// This file reads the columns that the flags name.

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"linemill/engine/ops"
	"linemill/engine/ops/join"
	"linemill/engine/table"
	"linemill/internal/message"
	"linemill/sortx/keys"
)

// A listItem is an item of -o: the key, or a column of one side.
type listItem struct {
	isKey  bool
	side   int
	column string
}

// itemEnd finds a comma or blank before an item's start, or at the list's end. Any other
// is part of a column's name.
var itemEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([, \t]+)(?:0(?:[, \t]|$)|\d\.|$)`) })

func (o *options) addToList(list string) error {
	if list == "auto" {
		o.auto = true
		return nil
	}
	for more := true; more; more = list != "" {
		item := list
		list = ""
		if at := itemEnd().FindStringSubmatchIndex(item); at != nil {
			item, list = item[:at[2]], item[at[3]:]
		}
		switch {
		case item == "0":
			o.list = append(o.list, listItem{isKey: true})
		case strings.HasPrefix(item, "1.") || strings.HasPrefix(item, "2."):
			o.list = append(o.list, listItem{side: int(item[0] - '1'), column: item[2:]})
		default:
			return errors.New("want auto, or a list of 0, 1.COLUMN and 2.COLUMN, as in 0,1.2,2.3; to write a file, use >")
		}
	}
	return nil
}

// columns are those that the flags name in one input.
type columns struct {
	keys []keys.Key
	// listed are those of -o, in order. The zero Key is a whole JSON record.
	listed []keys.Key
	isJSON bool
}

func (o *options) parseColumns() (all [2]columns, err error) {
	for side, given := range o.keys {
		if !given.isGiven {
			given.text = "1"
		}
		if o.comparesRows() {
			continue
		}
		if all[side].keys, err = ops.ParseColumns(given.text, o.table.Header); err != nil {
			return all, message.Usagef("the key of input %d: %w", side+1, err)
		}
	}
	left, right := &all[join.Left], &all[join.Right]
	if o.comparesRows() {
		return all, nil
	}
	if len(left.keys) != len(right.keys) {
		return all, message.Usagef("the keys must have equally many columns, but that of input 1 has %d, and that of input 2 has %d", len(left.keys), len(right.keys))
	}
	// Where both keys look like paths, --header can only mean that they are names.
	left.isJSON, right.isJSON = keys.IsPath(left.keys[0].Column), keys.IsPath(right.keys[0].Column)
	if o.table.Header && left.isJSON && right.isJSON {
		left.isJSON, right.isJSON = false, false
	}
	for _, item := range o.list {
		if item.isKey {
			continue
		}
		c := &all[item.side]
		column, err := o.parseListed(item.column, c.isJSON)
		if err != nil {
			return all, message.Usagef("-o %d.%s: %w", item.side+1, item.column, err)
		}
		c.listed = append(c.listed, column)
	}
	return all, nil
}

// parseListed reads what follows an item's dot, which may also be its path's first.
func (o *options) parseListed(text string, isJSON bool) (keys.Key, error) {
	path := "." + strings.TrimPrefix(text, ".")
	switch {
	case !isJSON:
		return keys.ParseColumn(text, o.table.Header)
	case path == ".":
		return keys.Key{}, nil
	}
	if text == keys.FileColumn {
		path = text
	}
	return keys.ParseColumn(path, false)
}

// hasNames reports whether some column goes by a name or a path.
func (c *columns) hasNames() bool { return table.Names(c.keys) != nil || table.Names(c.listed) != nil }

// hasDerived reports whether some column is a part of one, or the input's path.
func (c *columns) hasDerived() bool {
	return slices.ContainsFunc(slices.Concat(c.keys, c.listed), func(k keys.Key) bool { return k.IsDerived() })
}
