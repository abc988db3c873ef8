package sortx

// This file decides whether a tally pays.

// TrialLength is the number of records after which a tally is judged, again and again.
const TrialLength = 16 << 10

// A Trial is the terms on which a tally is judged, and how it has fared.
//
// Drawn evenly from d distinct records, the next one repeats one of the n seen so far with a
// chance of n/d. So the share of repeats tells early whether d is within reach.
type Trial struct {
	// Reach is the greatest d with which the tally pays. LongReach is that for records too
	// long for a slot, which cost a second cache miss.
	Reach, LongReach int
	// Patience is how many distinct records the tally may gather before it is judged, unless
	// it is full sooner. Keys that come round in turn show no repeats at first.
	Patience int
	// Rest is how many of the next records are to go without the tally.
	Rest int

	tried, repeats, lastRest int
}

// Rests reports whether so many records are to go without the tally, and counts them off.
func (t *Trial) Rests(records int) bool {
	rests := t.Rest > 0
	t.Rest = max(t.Rest-records, 0)
	return rests
}

// judge ends a trial that is long enough. Each failure earns twice the rest of the one before.
func (t *Tally) judge() error {
	if t.tried < TrialLength {
		return nil
	}
	reach := t.Reach
	if len(t.long) > MaxShort*t.distinct/2 {
		reach = t.LongReach
	}
	pays := 4*t.repeats >= 3*t.tried || t.repeats*reach >= t.tried*t.distinct || t.distinct < t.Patience
	if t.tried, t.repeats = 0, 0; pays {
		return nil
	}
	t.lastRest = min(max(2*t.lastRest, 16*TrialLength, 8*t.Patience), 1<<24)
	t.Rest = t.lastRest
	defer t.Free()
	return t.Drain()
}
