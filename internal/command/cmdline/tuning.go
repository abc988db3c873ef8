package cmdline

import (
	"errors"
	"fmt"
	"os"
	"runtime"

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

// MemoryForTop returns the default memory of a job that wants only its first n records.
func MemoryForTop(n int) int {
	const forWorker, forRecord = 32 << 20, 1 << 10 // ample for a worker that drops nearly all that it reads
	return min(engine.DefaultMemory(), forWorker*runtime.GOMAXPROCS(0)+min(n, 1<<40)*forRecord)
}
