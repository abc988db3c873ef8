package cmdline

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/spf13/pflag"

	"linemill/codec"
	"linemill/engine"
	"linemill/spill"
)

// AddSortTuningFlags adds GNU sort's tuning flags, and the long ones of [AddTuningFlags].
func AddSortTuningFlags(f *pflag.FlagSet, t *engine.Tuning) {
	value := func(name, letter, usage string, parse func(string) error) {
		f.VarP(&Value{Parse: parse}, name, letter, usage)
	}
	value("buffer-size", "S", "keep linemill's memory within `SIZE`, such as 2G or 20%; a bare number is in KiB (default: a third of the machine's)", func(text string) error { return setBufferSize(t, text) })
	value("temporary-directory", "T", "spill to `DIR` (default: $TMPDIR, else /var/tmp)", func(dir string) error {
		t.Disk = spill.Dir(dir)
		return nil
	})
	value("parallel", "", "work on `N` cores (default: all)", func(text string) error {
		n, err := ParseCount(text, 1, math.MaxInt)
		t.Workers = min(n, 1024)
		return err
	})
	AddTuningFlags(f, t, false)
	value("compress-program", "", "compress spills; `PROGRAM` itself is not run", func(string) error {
		t.SpillCodec = codec.Zstd
		return nil
	})
	f.Var(CountValue(new(int), 2, math.MaxInt), "batch-size", "accepted; the memory decides how many runs are merged at once, not `N`")
	Hide(f, "workers", "memory", "temp-dir", "compress-program", "batch-size")
}

// Hide leaves flags out of the help: aliases, and those of GNU's that do nothing here.
func Hide(f *pflag.FlagSet, names ...string) {
	for _, name := range names {
		f.Lookup(name).Hidden = true
	}
}

var bufferSize = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+)([%bkKmMgGtTPE]?)$`) })

// setBufferSize keeps the greatest of several sizes, as GNU sort does, and raises
// one that is too small to work with.
func setBufferSize(t *engine.Tuning, text string) error {
	m := bufferSize().FindStringSubmatch(text)
	if m == nil {
		return errors.New("want a number and one of the units % b K M G T")
	}
	size, _ := strconv.ParseFloat(m[1], 64)
	switch m[2] {
	case "%":
		total, err := memlimit.FromSystem()
		if err != nil {
			return fmt.Errorf("finding the machine's memory: %w", err)
		}
		size *= float64(total) / 100
	case "":
		size *= 1024
	default:
		size *= math.Pow(1024, float64(strings.Index("BKMGTPE", strings.ToUpper(m[2]))))
	}
	if size >= math.MaxUint64 {
		return errors.New("it is too large")
	}
	// Scripts say -S 100% freely, since GNU sort takes it as a mere wish.
	t.Memory = max(t.Memory, int(min(size, float64(engine.DefaultMemory())*2.7)), engine.MinMemory)
	return nil
}
