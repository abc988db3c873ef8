package decimal

import "math/big"

// Deviation returns the standard deviation of a sample of n values, from their sum and the sum
// of their squares. Floating-point sums would cancel here, but these are exact. The root is
// rounded as a mean that does not end is, and has no zeros at its end.
func Deviation(n uint64, sum, squares Number) Number {
	spread := squares.Times(Whole(n)).Minus(sum.Times(sum)) // the variance, times n(n-1)
	pairs := new(big.Int).Mul(new(big.Int).SetUint64(n), new(big.Int).SetUint64(n-1))
	// The root is at least 1/n of the last place, so with these places it has digits to spare.
	places := spread.scale/2 + 20 + meanDigits + 3
	root := spread.bigAt(2 * places)
	root.Sqrt(root.Quo(root, pairs))
	if dropped := min(len(root.String())-meanDigits, places-spread.scale/2-3); dropped > 0 {
		unit := powerOfTen(dropped)
		root.Quo(root.Add(root, new(big.Int).Rsh(unit, 1)), unit)
		places -= dropped
	}
	return fromBig(root, places).WithoutEndZeros()
}
