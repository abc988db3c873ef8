package sortcmd

import (
	"cmp"

	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// keySet returns the keys, with the command's flags on those that have none. It
// has no keys if whole lines compare by their bytes, in either direction.
func (o *options) keySet() (*table.Columns, error) {
	set := &table.Columns{Dialect: o.fields, GroupsByAll: true}
	for _, spec := range o.keys {
		key, err := keys.ParseWithRandom(spec, o.table.Header)
		if err != nil {
			return nil, err
		}
		set.Keys = append(set.Keys, key)
	}
	if len(set.Keys) == 0 && o.global&^keys.Reverse != 0 {
		set.Keys = []keys.Key{{Start: keys.Position{Field: 1}}}
	}
	o.applyGlobalFlags(set)
	for _, key := range set.Keys {
		if err := key.Check(); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (o *options) applyGlobalFlags(set *table.Columns) {
	for i := range set.Keys {
		set.Keys[i].Flags = cmp.Or(set.Keys[i].Flags, o.global)
	}
}

// ties says what orders lines whose keys are equal: GNU's last resort, or nothing.
func (o *options) ties(set *table.Columns) sortx.Ties {
	switch {
	case len(set.Keys) > 0 && (o.stable || o.unique):
		return sortx.ByArrival
	case o.global.Has(keys.Reverse):
		return sortx.ByRecordReversed
	}
	return sortx.ByRecord
}

func (o *options) order(set *table.Columns) sortx.Order {
	switch ties := o.ties(set); {
	case o.merge && (len(set.Keys) > 0 || ties != sortx.ByRecord):
		return sortx.Order{Ties: sortx.ByArrival, NewKeyer: func() sortx.Keyer { return newWholeKeyer(set, ties) }}
	case len(set.Keys) > 0:
		return set.Order(ties)
	case ties == sortx.ByRecordReversed:
		return sortx.Order{NewKeyer: func() sortx.Keyer { return newWholeKeyer(set, ties) }}
	}
	return sortx.Order{}
}

// A wholeKeyer makes one key of all that orders a line, the last resort included.
type wholeKeyer struct {
	keys sortx.Keyer // nil if there are none
	ties sortx.Ties
}

func (k *wholeKeyer) AppendKey(dst, line []byte) (_ []byte, shape sortx.KeyShape, err error) {
	start := len(dst)
	if k.keys != nil {
		if dst, shape, err = k.keys.AppendKey(dst, line); err != nil {
			return dst, shape, err
		}
	}
	if k.ties != sortx.ByArrival {
		form := sortx.Plain
		if k.ties == sortx.ByRecordReversed {
			form = sortx.Reversed
		}
		dst = form.AppendText(dst, line)
		if isCopy := len(dst)-start == len(line)+1; isCopy {
			shape.Lead, shape.Form = len(line), form
		}
	}
	shape.Group = len(dst) - start
	return dst, shape, nil
}

func newWholeKeyer(set *table.Columns, ties sortx.Ties) *wholeKeyer {
	if len(set.Keys) == 0 {
		return &wholeKeyer{ties: ties}
	}
	return &wholeKeyer{set.NewKeyer(), ties}
}
