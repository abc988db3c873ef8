package lib

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"

	"linemill/internal/hadoop/wire"
)

// A histogram is ValueHistogram. A value is an item, perhaps with a tab and a count. The
// histogram totals each item's counts, and reports on the totals. It need not remember the
// items: values come sorted, so an item is done once a value does not start with it.
type histogram struct {
	last  []byte          // the latest value
	open  map[int]int64   // the totals of items that last starts with, by their length
	items map[int64]int64 // how many finished items have each total
}

func (h *histogram) add(value []byte, times uint64) (err error) {
	item, count := value, int64(1)
	if tab := bytes.LastIndexByte(value, '\t'); tab >= 0 {
		item = value[:tab]
		if count, err = parseLong(value[tab+1:]); err != nil {
			return err
		}
	}
	for length, total := range h.open {
		if !bytes.HasPrefix(value, h.last[:length]) {
			h.items[total]++
			delete(h.open, length)
		}
	}
	h.last = append(h.last[:0], value...)
	before, more := h.open[len(item)], count*int64(times)
	if more/int64(times) != count || (before+more < before) != (more < 0) {
		return errOverflow
	}
	h.open[len(item)] = before + more
	return nil
}

func (h *histogram) appendResult(dst []byte) ([]byte, error) {
	for _, total := range h.open {
		h.items[total]++
	}
	totals := slices.Sorted(maps.Keys(h.items))
	var n, median int64
	var sum, squares float64
	for _, total := range totals {
		n, sum = n+h.items[total], sum+float64(float64(total)*float64(h.items[total]))
	}
	mean, below := sum/float64(n), int64(0)
	for _, total := range totals {
		if below <= n/2 {
			median = total
		}
		below += h.items[total]
		for range h.items[total] {
			// The conversion forbids a fused multiply-add, which would round otherwise.
			squares += float64((float64(total) - mean) * (float64(total) - mean))
		}
	}
	dst = fmt.Appendf(dst, "%d\t%d\t%d\t%d\t", n, totals[0], median, totals[len(totals)-1])
	dst = append(wire.AppendFloat(dst, mean, 64), '\t')
	return wire.AppendFloat(dst, math.Sqrt(squares/float64(n)), 64), nil
}
