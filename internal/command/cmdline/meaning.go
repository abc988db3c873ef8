package cmdline

import (
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// A Meaning says what a flag means for the cache, a cluster and a replay. The zero value is
// safe for any flag: it is part of every cached task's key, a cluster refuses it, and a
// replay keeps it.
type Meaning uint8

const (
	// Harmless flags change no task's result, and so are in no key of the cache.
	Harmless Meaning = 1 << iota
	// HarmlessUnlessSkipping flags do only if failures decide which lines are skipped.
	HarmlessUnlessSkipping
	// ForTasks flags are passed on to a cluster's tasks.
	ForTasks
	// ForClient flags are obeyed by the process that submits the job to a cluster.
	ForClient
	// NotReplayed flags have no bearing on one task that writes to standard output.
	NotReplayed
)

const meaningKey = "meaning"

// Declare calls add, and gives the meaning to each flag that then has none.
func Declare(f *pflag.FlagSet, meaning Meaning, add func()) {
	add()
	f.VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[meaningKey] == nil {
			_ = f.SetAnnotation(flag.Name, meaningKey, []string{strconv.Itoa(int(meaning))}) // the flag exists
		}
	})
}

// Means reports whether a flag was declared with any of some meanings.
func Means(flag *pflag.Flag, some Meaning) bool {
	declared, _ := strconv.Atoi(strings.Join(flag.Annotations[meaningKey], ""))
	return Meaning(declared)&some != 0
}

// Typed returns the flags that were given and are wanted, as arguments: --NAME=VALUE.
func Typed(f *pflag.FlagSet, wanted func(*pflag.Flag) bool) (args []string) {
	f.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if v, ok := flag.Value.(*Value); ok {
			values = v.Typed
		}
		for _, value := range values {
			if wanted(flag) {
				args = append(args, "--"+flag.Name+"="+value)
			}
		}
	})
	return args
}
