package sortx

import (
	"cmp"
	"math/bits"
	"slices"
)

// A Merger merges sorted runs into one order. Equal keys come in the order of
// their runs.
//
// The runs' first items play a knockout tournament, and each node of the tree
// remembers who lost there:
//
//	          fig            ← the winner, which goes out
//	           |
//	         (kiwi)
//	        /      \
//	   (pear)      (plum)
//	   /    \      /    \
//	pear    fig  kiwi   plum
//	plum    lime  ...    ...
//
// When fig has gone, lime takes its place and plays only those on fig's way up:
// pear, then kiwi. That is log k matches for k runs.
//
// Those are just the items that lost to fig. So each can be described by where
// it first differs from fig, and how: its offset-value code (Conner 1977; Do and
// Graefe, "Robust and Efficient Sorting with Offset-Value Coding", 2023). Lime
// followed fig in its run, so the run holds its code ready. Codes with one base
// order as their keys do, and a loser's code is still right for its new base,
// the winner. Only when two codes are equal are key bytes compared, and never
// bytes that were compared before, however long a prefix all keys share.
type Merger struct {
	// Detour takes over when a source fails with [ErrDetour].
	Detour Detour

	cursors []cursor
	numbers player   // the bits of a player that hold its cursor
	limit   player   // the cursor that stands for the end of the range
	losers  []player // the tree, as a heap from index 1
	winner  player
	records int64 // given out so far
	item    Item
	err     error

	isWinnerOut bool // whether the winner was given out, so that its run must move on
}

// A Range is the keys from From up to, but without, To. A nil To is no limit.
type Range struct{ From, To []byte }

// An Input is a run, from some item at or before the start of a range.
type Input struct {
	Source Source
	// Separator is that item's [Item.Separator], or nil for the run's first item.
	// No item before it may belong to the range.
	Separator []byte

	// These two let a bound fall between equal keys, which come in the order of
	// their runs. So each is set for some leading inputs, if any.
	SkipsFrom bool // the input's keys that equal From lie before the range
	KeepsTo   bool // those that equal To lie within it
}

// Reset starts a merge of the items of inputs that lie in r.
func (m *Merger) Reset(inputs []Input, r Range) {
	m.isWinnerOut, m.records, m.err = false, 0, nil
	m.item.Key = append(slices.Grow(m.item.Key[:0], keyRoom), r.From...)
	players := m.enter(inputs, r)

	// A full tree gives every replay the same length, which the processor predicts.
	leaves := 1 << bits.Len(uint(len(players)-1))
	for len(players) < leaves {
		players = append(players, exhausted|player(len(players)))
	}
	m.losers = slices.Grow(m.losers[:0], leaves)[:leaves]
	for round := leaves / 2; round > 0; round /= 2 {
		for i := range round {
			players[i], m.losers[round+i] = m.play(players[2*i], players[2*i+1])
		}
	}
	m.winner = players[0]
	if m.err != nil {
		m.detourOrStop()
	}
}

// enter makes cursors and players of the inputs that have items in r.
//
// The range's end plays too, as a run of one item. The merge is over when that
// wins, and no item need be compared with it.
func (m *Merger) enter(inputs []Input, r Range) (players []player) {
	limit, place := Input{Source: &oneBlock{}}, 0
	if r.To != nil {
		limit.Source = &oneBlock{slices.Grow(AppendItem(nil, &Item{Key: r.To, Count: 1}), Padding)}
		for place < len(inputs) && inputs[place].KeepsTo {
			place++
		}
	}
	m.cursors, m.numbers = m.cursors[:0], 1<<bits.Len(uint(len(inputs)))-1
	for i, in := range slices.Concat(inputs[:place], []Input{limit}, inputs[place:]) {
		m.cursors = append(m.cursors, cursor{source: in.Source})
		first, err := m.cursors[i].seek(in.Separator, r.From, in.SkipsFrom)
		players, m.err = append(players, first&^m.numbers|player(i)), cmp.Or(m.err, err)
	}

	end := players[place]
	players = slices.DeleteFunc(players, func(p player) bool {
		if p == end {
			return false
		}
		c, last := &m.cursors[p&m.numbers], &m.cursors[place]
		defer func(a, b int) { c.differsAt, last.differsAt = a, b }(c.differsAt, last.differsAt) // this match does not count
		winner, _ := m.play(p, end)
		return winner == end
	})
	for i, p := range players {
		if p == end {
			m.limit = player(i)
		}
		m.cursors[i], players[i] = m.cursors[p&m.numbers], p&^m.numbers|player(i)
	}
	m.cursors = m.cursors[:len(players)]
	return players
}

// keyRoom is room for the key of a shortItem.
const keyRoom = 0xff*column + len(shortRoom{})

// Next returns the next item, which is valid until the next call; or nil at the
// end or after an error.
func (m *Merger) Next() *Item {
	if m.winner&m.numbers == m.limit {
		return nil
	}
	if m.isWinnerOut && !m.advance() {
		m.advanceSlowly()
	}
	m.isWinnerOut = true
	number := m.winner & m.numbers
	if number == m.limit {
		return nil
	}

	// The last key out lies between the winner and the key before it in its
	// run, so it has the prefix that the run left out.
	c, it := &m.cursors[number], &m.item
	if c.shared > len(it.Key) {
		m.err = ErrBadItem
		m.Stop()
		return nil
	}
	if suffix, at := c.keyLen-c.shared, c.origin+c.shared; uint(suffix) <= 0xff && uint(c.shared) < 0xff*column {
		copyShort(roomAt(it.Key, c.shared).at(0), roomAt(c.block, at).at(0), suffix)
		it.Key = it.Key[:c.keyLen]
	} else {
		it.Key = append(slices.Grow(it.Key[:c.shared], suffix+Padding), c.tail(c.shared)...)
	}
	it.Value = c.block[c.origin+c.keyLen : c.end]
	it.Count, it.Shared = c.count, c.differsAt
	m.records += int64(c.count)
	return it
}

// Stop makes Next return nil from now on.
func (m *Merger) Stop() { m.winner = exhausted | m.limit }

// Records returns the sum of the counts of the items so far.
func (m *Merger) Records() int64 { return m.records }

// Err returns the error that ended the merge early, if any.
func (m *Merger) Err() error { return m.err }

// advance moves the winner's run on and finds the next winner, in the usual case that
// the run's next item is short and in the same block.
func (m *Merger) advance() bool {
	number := m.winner & m.numbers
	c := &m.cursors[number]
	it := c.peekShort()
	if it == nil {
		return false
	}
	lastOrigin, lastLen := c.origin, c.keyLen
	c.stepShort(it)
	suffix := int(it[1])
	first := leading(it[shortHeader:], min(suffix, column))
	code := codeOf(c.shared, first)
	c.differsAt = c.shared
	if at := lastOrigin + c.shared; suffix < column && c.keyLen == lastLen && first == leading(c.block[at:at+8], suffix) {
		code = sameAsBase
	}
	// The processor foresees a few streams of reads by itself, but not hundreds.
	prefetchAfter(&it[suffix])
	m.replay(code&^m.numbers | number)
	return true
}

func (m *Merger) advanceSlowly() {
	number := m.winner & m.numbers
	c, last := &m.cursors[number], m.item.Key
	var ok bool
	switch ok, m.err = c.step(); {
	case m.err != nil:
		m.winner |= exhausted
		m.detourOrStop()
	case !ok:
		m.replay(exhausted | number)
	default:
		isSame := c.keyLen == len(last) && string(c.tail(c.shared)) == string(last[c.shared:])
		m.replay(c.code(c.shared, isSame)&^m.numbers | number)
	}
}

// replay plays w up the tree, to find the overall winner.
func (m *Merger) replay(w player) {
	for node := (uint(len(m.losers)) + uint(w&m.numbers)) / 2; node > 0; node /= 2 {
		// The inner loop calls nothing, so that all it needs stays in registers.
		for losers, numbers := m.losers, m.numbers; ; {
			other := losers[node]
			both := other ^ w
			if both <= numbers && w > numbers {
				break
			}
			w = min(w, other) // who wins is a coin toss, so there must be no branch
			losers[node] = both ^ w
			if node /= 2; node == 0 {
				m.winner = w
				return
			}
		}
		w, m.losers[node] = m.play(w, m.losers[node])
	}
	m.winner = w
}

// play compares two players. If their codes tie it compares their keys, from the column
// where both left their base; the loser's code is then relative to the winner.
func (m *Merger) play(a, b player) (winner, loser player) {
	if a^b > m.numbers || a <= m.numbers || a >= exhausted {
		return min(a, b), max(a, b)
	}
	x, y := &m.cursors[a&m.numbers], &m.cursors[b&m.numbers]
	if x.differsAt != y.differsAt { // both in far columns
		if x.differsAt < y.differsAt {
			return b, a
		}
		return a, b
	}
	offset, shorter := x.differsAt, min(x.keyLen, y.keyLen)
	p, q := x.columnAt(offset), y.columnAt(offset)
	for steps := 0; p == q && offset+column <= shorter; steps++ {
		if offset += column; steps == fewColumns {
			offset += wholeColumns(commonPrefix(x.tail(offset), y.tail(offset)))
		}
		p, q = x.columnAt(offset), y.columnAt(offset)
	}
	code := codeOf(offset, max(p, q))
	if p == q && x.keyLen == y.keyLen {
		code = sameAsBase
	}
	// The columns decide, then the lengths, then the runs' order.
	_, bWins := bits.Sub64(uint64(b), uint64(a), 0)
	_, bWins = bits.Sub64(uint64(y.keyLen), uint64(x.keyLen), bWins)
	_, bWins = bits.Sub64(q, p, bWins)
	swap := (a ^ b) & -player(bWins)
	number := (b ^ swap) & m.numbers
	m.cursors[number].differsAt = offset
	return a ^ swap, code&^m.numbers | number
}

// Keys that tie for this many columns may well do so for thousands.
const fewColumns = 8
