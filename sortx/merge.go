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
	limit   uint64   // the cursor that stands for the end of the range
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
	m.item.Key = append(slices.Grow(m.item.Key[:0], lineRoom), r.From...)
	players := m.enter(inputs, r)

	// A full tree gives every replay the same length, which the processor predicts.
	leaves := 1 << bits.Len(uint(len(players)-1))
	for len(players) < leaves {
		players = append(players, exhausted(uint64(len(players))))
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
	m.cursors = m.cursors[:0]
	for i, in := range slices.Concat(inputs[:place], []Input{limit}, inputs[place:]) {
		m.cursors = append(m.cursors, cursor{source: in.Source, number: uint64(i)})
		first, err := m.cursors[i].seek(in.Separator, r.From, in.SkipsFrom)
		players, m.err = append(players, first), cmp.Or(m.err, err)
	}

	end := players[place]
	players = slices.DeleteFunc(players, func(p player) bool {
		if p == end {
			return false
		}
		winner, _ := m.play(p, end)
		return winner.cursor() == end.cursor()
	})
	for i, p := range players {
		number := uint64(i)
		if p == end {
			m.limit = number
		}
		m.cursors[i] = m.cursors[p.cursor()]
		m.cursors[i].number, players[i].low = number, p.low-p.cursor()+number
	}
	m.cursors = m.cursors[:len(players)]
	return players
}

// Next returns the next item, which is valid until the next call; or nil at the
// end or after an error.
func (m *Merger) Next() *Item {
	w := m.winner
	if w.cursor() == m.limit {
		return nil
	}
	if m.isWinnerOut {
		c := &m.cursors[w.cursor()]
		if c.stepShort() {
			w = c.playerAt(c.shared)
		} else {
			w = m.stepSlowly(c)
			if m.err != nil {
				m.winner = w
				m.detourOrStop()
				return m.Next()
			}
		}
		c.prefetch()
		w = m.replay(w)
		m.winner = w
		if w.cursor() == m.limit {
			return nil
		}
	}
	m.isWinnerOut = true

	// The last key out lies between the winner and the key before it in its
	// run, so it has the prefix that the run left out.
	c, it := &m.cursors[w.cursor()], &m.item
	if c.shared > len(it.Key) {
		m.err = ErrBadItem
		m.Stop()
		return nil
	}
	if c.keyLen+wideCopy <= cap(it.Key) && c.keyLen-c.shared <= 4*wideCopy {
		it.Key = it.Key[:c.keyLen]
		copyWide(it.Key, c.shared, c.block, c.origin+c.shared, c.keyLen-c.shared)
	} else {
		it.Key = append(slices.Grow(it.Key[:c.shared], c.keyLen-c.shared+wideCopy), c.tail(c.shared)...)
	}
	it.Value = c.block[c.origin+c.keyLen : c.end]
	it.Count, it.Shared = c.count, w.offset()
	m.records += int64(c.count)
	return it
}

// Stop makes Next return nil from now on.
func (m *Merger) Stop() { m.winner = exhausted(m.limit) }

// Records returns the sum of the counts of the items so far.
func (m *Merger) Records() int64 { return m.records }

// Err returns the error that ended the merge early, if any.
func (m *Merger) Err() error { return m.err }

func (m *Merger) stepSlowly(c *cursor) player {
	var ok bool
	if ok, m.err = c.step(); !ok {
		return exhausted(c.number)
	}
	return c.playerAt(c.shared)
}

// replay plays w up the tree, and returns the overall winner.
func (m *Merger) replay(w player) player {
	for node := (uint64(len(m.losers)) + w.cursor()) / 2; node > 0; node /= 2 {
		// The inner loop calls nothing, so that all it needs stays in registers.
		for losers := m.losers; ; {
			other := losers[node]
			if other.ties(w) && w.keyGoesOn() {
				break
			}
			// Who wins is a coin toss, so swap by mask and not by branch.
			swap := -other.beats(w)
			high, low := (other.high^w.high)&swap, (other.low^w.low)&swap
			losers[node] = player{other.high ^ high, other.low ^ low}
			w = player{w.high ^ high, w.low ^ low}
			if node /= 2; node == 0 {
				return w
			}
		}
		w, m.losers[node] = m.breakTie(w, m.losers[node])
	}
	return w
}

func (m *Merger) play(a, b player) (winner, loser player) {
	switch {
	case a.ties(b) && a.keyGoesOn():
		return m.breakTie(a, b)
	case a.beats(b) == 1:
		return a, b
	}
	return b, a
}

// breakTie compares two keys column by column, past the one in which their codes
// agree. The loser's code is then relative to the winner.
func (m *Merger) breakTie(a, b player) (winner, loser player) {
	x, y := &m.cursors[a.cursor()], &m.cursors[b.cursor()]
	for offset, steps := a.offset()+column, 0; ; offset, steps = offset+column, steps+1 {
		if steps == fewColumns {
			offset += commonPrefix(x.tail(offset), y.tail(offset)) &^ (column - 1)
		}
		p, q := x.playerAt(offset), y.playerAt(offset)
		if p.ties(q) && p.keyGoesOn() {
			continue
		}
		swap := -q.beats(p)
		winner = player{a.high, a.low ^ (a.low^b.low)&swap}
		return winner, player{q.high ^ (p.high^q.high)&swap, q.low ^ (p.low^q.low)&swap}
	}
}

// Keys that tie for this many columns may well do so for thousands.
const fewColumns = 8
