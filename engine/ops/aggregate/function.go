package aggregate

import (
	"errors"
	"fmt"
	"strings"

	"linemill/engine/decimal"
	"linemill/sortx/keys"
)

// A Function makes one result of a group's values.
type Function uint8

const (
	Count Function = iota // of rows; it reads no column
	Sum
	Min
	Max
	Mean
	Deviation // the standard one, of a sample
	Percentile
	Distinct
	Least // of texts, by their bytes
	Greatest
)

// FunctionNames lists the functions, for messages.
const FunctionNames = "@count, @sum, @min, @max, @mean, @stddev, @median, @pNN, @distinct, @least, @greatest"

var functionsByName = map[string]Function{
	"count": Count, "sum": Sum, "min": Min, "max": Max, "mean": Mean, "stddev": Deviation, "distinct": Distinct, "least": Least, "greatest": Greatest,
}

// Combine returns the result so far with one more value. For Mean and Deviation that is the sum.
func (f Function) Combine(result, value decimal.Number) decimal.Number {
	switch f {
	case Min:
		return decimal.Least(result, value)
	case Max:
		return decimal.Greatest(result, value)
	}
	return result.Add(value)
}

// hasValue reports whether a group's total is a number that Combine keeps up.
func (f Function) hasValue() bool { return Sum <= f && f <= Deviation }

// readsNumbers reports whether a value that is no number is an error.
func (f Function) readsNumbers() bool { return Sum <= f && f <= Percentile }

// keepsText reports whether a group's total is one of its values, as text.
func (f Function) keepsText() bool { return f == Least || f == Greatest }

// sortsValues reports whether the result needs all of a group's values, in order.
func (f Function) sortsValues() bool { return f == Percentile || f == Distinct }

// A Result is one column of an aggregate's output.
type Result struct {
	Function Function
	Name     string         // of the function, as it was typed
	Percent  decimal.Number // for Percentile
	// Column is what the function reads; nil is every column after the keys.
	Column *keys.Key
}

// ErrUnknownFunction reports a name that is none of [FunctionNames].
var ErrUnknownFunction = errors.New("no such built-in")

// ParseResults reads one bare function such as @sum, or a list such as
// @count,@p95=price. Its columns are as in [keys.ParseColumn].
func ParseResults(list string, named bool) (results []Result, err error) {
	items := strings.Split(strings.ReplaceAll(strings.TrimPrefix(list, "@"), ", @", ",@"), ",@")
	for _, item := range items {
		name, column, hasColumn := strings.Cut(item, "=")
		r, err := parseFunction(name)
		switch {
		case err != nil:
		case r.Function == Count && hasColumn:
			err = errors.New("@count counts rows, and takes no column")
		case hasColumn:
			r.Column = new(keys.Key)
			*r.Column, err = keys.ParseColumn(column, named)
		case r.Function != Count && len(items) > 1:
			err = fmt.Errorf("in a list, @%s needs its column, as in @%[1]s=3", name)
		}
		if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	return results, nil
}

func parseFunction(name string) (Result, error) {
	if f, ok := functionsByName[name]; ok {
		return Result{Function: f, Name: name}, nil
	}
	digits, isPercentile := strings.CutPrefix(name, "p")
	if name == "median" {
		digits, isPercentile = "50", true
	}
	percent, err := decimal.Parse([]byte(digits))
	if !isPercentile || err != nil || strings.Trim(digits, "0123456789.") != "" {
		return Result{}, fmt.Errorf("@%s: %w", name, ErrUnknownFunction)
	}
	if percent.Compare(decimal.Whole(100)) > 0 {
		return Result{}, fmt.Errorf("@%s: a percentile is from 0 to 100, as in @p99.9", name)
	}
	return Result{Function: Percentile, Name: name, Percent: percent}, nil
}

// IsBare reports whether results are one function with no column.
func IsBare(results []Result) bool {
	return len(results) == 1 && results[0].Column == nil
}
