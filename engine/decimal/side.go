package decimal

// This file compares a column of numbers with a bound.

// A Side is where a value lies, seen from a bound.
type Side uint8

const (
	Below Side = iota
	At
	Above
	Nowhere // the value is missing
	Sides
)

// AppendSides appends each value's side. Most values have the scale of the one before, so the
// bound is scaled seldom, and a comparison is one of words, without a branch.
func AppendSides(sides []Side, values []Number, bound Number) []Side {
	scale, scaled, fits := missing.scale, int64(0), false
	for i := range values {
		value := &values[i]
		if value.scale != scale {
			scale = value.scale
			scaled, fits = bound.smallAt(scale)
			fits = fits && scale >= bound.scale
		}
		side := Nowhere
		if fits && value.big == nil {
			side = At + oneIf(value.small > scaled) - oneIf(value.small < scaled)
		} else if !value.IsMissing() {
			side = Side(int(At) + value.Compare(bound))
		}
		sides = append(sides, side)
	}
	return sides
}

func oneIf(holds bool) Side {
	if holds {
		return 1
	}
	return 0
}
