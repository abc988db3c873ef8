package export

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"linemill/internal/message"
)

var (
	errNotNumber  = errors.New("is not a number")
	errOutOfRange = errors.New("is out of range")
)

// maxExactDigits is the most that any integer or DECIMAL column holds.
const maxExactDigits = 65

// A number is ±digits × 10^exponent. Its digits neither start nor end with 0,
// so that equal numbers are equal structs, however they were spelled.
type number struct {
	negative bool
	digits   string
	exponent int
}

// parseNumber reads decimal notation, such as -12, 0.50 or 1.2e+06.
func parseNumber(s string) (number, error) {
	if s == "" {
		return number{}, message.WithHint(errNotNumber, `an empty field is not NULL; write \N for that`)
	}
	var n number
	if s[0] == '-' || s[0] == '+' {
		n.negative, s = s[0] == '-', s[1:]
	}
	if e := strings.IndexAny(s, "eE"); e >= 0 {
		exponent, err := strconv.ParseInt(s[e+1:], 10, 16)
		if err != nil {
			return number{}, errNotNumber
		}
		n.exponent, s = int(exponent), s[:e]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	all := whole + fraction
	if all == "" || strings.ContainsFunc(all, func(r rune) bool { return r < '0' || r > '9' }) {
		return number{}, errNotNumber
	}
	significant := strings.TrimRight(all, "0")
	n.exponent += len(all) - len(significant) - len(fraction)
	if n.digits = strings.TrimLeft(significant, "0"); n.digits == "" {
		return number{}, nil
	}
	return n, nil
}

// String spells n with no exponent and no needless zero.
func (n number) String() string {
	var text string
	switch whole := len(n.digits) + n.exponent; {
	case n.digits == "":
		return "0"
	case n.exponent >= 0:
		text = n.digits + strings.Repeat("0", n.exponent)
	case whole > 0:
		text = n.digits[:whole] + "." + n.digits[whole:]
	default:
		text = "0." + strings.Repeat("0", -whole) + n.digits
	}
	if n.negative {
		return "-" + text
	}
	return text
}

// parseFitting reads a number that has no more decimal places than c keeps.
func (c column) parseFitting(field string) (number, error) {
	n, err := parseNumber(field)
	if err == nil && c.places != anyPlaces && -n.exponent > c.places {
		err = message.WithHint(fmt.Errorf("would be rounded to %d decimal places", c.places),
			"round it in the job, or load a DECIMAL column with more places")
	}
	return n, err
}

// exactNumber is the rule for integers and DECIMAL. It sends plain digits, so
// that the server's own reading of exponents and long zeros plays no part.
func (c column) exactNumber(field string) (any, error) {
	n, err := c.parseFitting(field)
	if err != nil {
		return nil, err
	}
	if len(n.digits)+n.exponent > maxExactDigits {
		return nil, errOutOfRange
	}
	return n.String(), nil
}

// floatingNumber is the rule for FLOAT and DOUBLE. Few decimals are exact in
// binary, so the test is that the stored value gives back the digits written:
// 0.1 passes, and 16777217 fails in a FLOAT, which would hold 16777216.
func (c column) floatingNumber(field string) (any, error) {
	n, err := c.parseFitting(field)
	if err != nil {
		return nil, err
	}
	size := 64
	if c.kind == "float" {
		size = 32
	}
	stored, err := strconv.ParseFloat(field, size)
	if err != nil {
		return nil, errOutOfRange
	}
	if !n.isSpellingOf(stored, 'e', shortest, size) && !n.isSpellingOf(stored, 'e', len(n.digits)-1, size) {
		return nil, roundedTo(stored, size)
	}
	if kept := c.serverRounding(stored, size); kept != stored && !n.isSpellingOf(kept, 'f', c.places, size) {
		return nil, roundedTo(kept, size)
	}
	return stored, nil
}

// serverRounding returns what a FLOAT(M,D) or DOUBLE(M,D) makes of x. The server
// rounds x's distance from the integer below it, a subtraction that loses digits
// of a negative x: -1e-17 becomes 0, however many places the column has.
func (c column) serverRounding(x float64, size int) float64 {
	if c.places == anyPlaces {
		return x
	}
	below, scale := math.Floor(x), math.Pow10(c.places)
	x = below + math.RoundToEven((x-below)*scale)/scale
	if size == 32 {
		return float64(float32(x))
	}
	return x
}

// shortest is strconv's precision for the fewest digits that identify a float.
const shortest = -1

// isSpellingOf reports whether x reads as n when it is formatted in the given way.
func (n number) isSpellingOf(x float64, format byte, precision, size int) bool {
	back, err := parseNumber(strconv.FormatFloat(x, format, precision, size))
	return err == nil && back == n
}

func roundedTo(x float64, size int) error {
	return message.WithHint(fmt.Errorf("would be rounded to %s", strconv.FormatFloat(x, 'g', shortest, size)),
		"round it in the job, or load a DECIMAL column")
}
