package cmdline

// This file reads the values of flags.

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"linemill/engine/output"
	"linemill/sortx/keys"
)

// ParseSize reads a positive number of bytes. K, M, G and T are powers of 1024,
// as KiB to TiB are; kB to TB are powers of 1000.
func ParseSize(text string) (int64, error) {
	if text != "" && strings.ContainsAny(text[len(text)-1:], "kKmMgGtT") {
		text += "iB"
	}
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64/4 || strings.Contains(text, ",") {
		return 0, errors.New("want a size such as 500K, 100M or 2GiB")
	}
	return int64(size), nil
}

// ParseCount reads a whole number within limits.
func ParseCount(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		if most == math.MaxInt {
			return 0, fmt.Errorf("want a whole number, at least %d", least)
		}
		return 0, fmt.Errorf("want a whole number from %d to the limit of %d", least, most)
	}
	return n, nil
}

// A Value is a flag that is parsed by a function, and remembers what was typed.
type Value struct {
	Parse func(string) error
	Typed []string
}

// CountValue returns a Value that stores a number within limits in n.
func CountValue(n *int, least, most int) *Value {
	return &Value{Parse: func(text string) (err error) {
		*n, err = ParseCount(text, least, most)
		return err
	}}
}

// Set implements [pflag.Value].
func (v *Value) Set(text string) error {
	v.Typed = append(v.Typed, text)
	return v.Parse(text)
}

func (v *Value) String() string { return strings.Join(v.Typed, " ") }

// Type implements [pflag.Value].
func (v *Value) Type() string { return "string" }

// ListValue returns a Value that may be given many times.
func ListValue(list *[]string) *Value {
	return &Value{Parse: func(text string) error {
		*list = append(*list, text)
		return nil
	}}
}

// SeparatorValue returns a Value that stores a byte, as -t spells it.
func SeparatorValue(separator *byte) *Value {
	return &Value{Parse: func(text string) (err error) {
		*separator, err = keys.ParseSeparator(text)
		return err
	}}
}

// SuffixValue returns a Value that stores the end of the parts' names.
func SuffixValue(suffix *string) *Value {
	return &Value{Parse: func(text string) error {
		*suffix = text
		return output.CheckSuffix(text)
	}}
}

// SeedValue returns a Value that hands on a seed.
func SeedValue(set func(uint64)) *Value {
	return &Value{Parse: func(text string) error {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return errors.New("want a whole number from 0 that fits in 64 bits")
		}
		set(seed)
		return nil
	}}
}
