// Package aggregate is the reducer that writes counts, sums, means, percentiles and the like.
//
// It works in two halves. On the map side a tally keeps a total for each key (aggregator.go,
// state.go), and hands the sorter just those, as partial results (partial.go). The merge
// then adds up each key's partials (fold.go). Percentiles and distinct counts need every
// value, so their values go through the sorter too, packed and behind their key's totals
// (arena.go, distinct.go, values.go).
package aggregate
