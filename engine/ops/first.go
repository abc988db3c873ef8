package ops

import (
	"linemill/sortx"
	"linemill/spill"
)

// First returns the reducer that writes the first n records of each group.
func First(n int, terminator []byte) Fold {
	fold := func(order *sortx.Order) spill.Fold {
		return func(in *sortx.Merger, out *spill.Output) error {
			for groups := order.Groups(in); groups.Next(); out.CountGroups(1) {
				for left := uint64(n); left > 0; {
					it := groups.Item()
					if it == nil {
						break
					}
					lead, rest := order.Record(it)
					out.Repeat(min(it.Count, left), lead, rest, terminator)
					left -= min(it.Count, left)
				}
			}
			return nil
		}
	}
	return Fold{New: fold}
}
