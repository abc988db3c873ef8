package cmdline

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"linemill/codec"
	"linemill/engine"
	"linemill/spill"
)

// maxWorkers is far more than any machine has cores.
const maxWorkers = 4096

// AddTuningFlags adds the flags that set t. Only run gives them short names.
func AddTuningFlags(flags *pflag.FlagSet, t *engine.Tuning, short bool) {
	add := func(name, letter, usage string) {
		if !short {
			letter = ""
		}
		flags.VarP(&Value{Parse: func(text string) error { return SetTuning(t, name, text) }}, name, letter, usage)
	}
	Declare(flags, Harmless|ForTasks, func() {
		add("workers", "j", "run `N` tasks at once (default: one for each core)")
		add("memory", "S", "keep linemill's own memory within `SIZE` (default: a third of the machine's)")
	})
	Declare(flags, Harmless, func() { // the cache sees it as the commands' TMPDIR
		add("temp-dir", "T", "spill to `DIR` (default: $TMPDIR, else /var/tmp)")
	})
	Declare(flags, Harmless|ForTasks, func() {
		add("spill-codec", "", "compress spills with `CODEC`: none (default), s2, zstd or gzip")
	})
}

// SetTuning applies the tuning flag with the given long name.
func SetTuning(t *engine.Tuning, name, text string) (err error) {
	switch name {
	case "workers":
		t.Workers, err = ParseCount(text, 1, maxWorkers)
	case "memory":
		var size int64
		if size, err = ParseSize(text); err == nil && size < engine.MinMemory {
			err = fmt.Errorf("the least is %s", humanize.IBytes(engine.MinMemory))
		}
		t.Memory = int(size)
	case "temp-dir":
		if info, statErr := os.Stat(text); statErr != nil || !info.IsDir() {
			err = errors.New("no such directory")
		}
		t.Disk = spill.Dir(text)
	case "spill-codec":
		t.SpillCodec, err = codec.Parse(text, codec.None, codec.S2, codec.Zstd, codec.Gzip)
	default:
		err = errors.New("no such tuning flag")
	}
	return err
}

// AddOutputCodecFlag adds --output-codec.
func AddOutputCodecFlag(flags *pflag.FlagSet, c *codec.Codec) {
	flags.Var(&Value{Parse: func(text string) (err error) {
		*c, err = codec.Parse(text, codec.None, codec.BGZF, codec.Zstd)
		return err
	}}, "output-codec", "compress the output with `CODEC`: gzip or zstd")
}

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
