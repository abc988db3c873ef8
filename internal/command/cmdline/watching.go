package cmdline

import (
	"errors"

	"github.com/spf13/pflag"

	"linemill/internal/observe"
)

// AddWatchingFlags adds the flags that set o, but for --check.
func AddWatchingFlags(f *pflag.FlagSet, o *observe.Options) {
	path := func(to *string) *Value {
		return &Value{Parse: func(text string) error {
			*to = text
			if text == "" || text[0] == '-' {
				return errors.New("want the name of a file to write")
			}
			return nil
		}}
	}
	Declare(f, Harmless|NotReplayed, func() {
		f.BoolVar(&o.Explain, "explain", false, "walk through the job's steps on stderr, with its real records")
		f.Var(path(&o.Report), "report", "write a page about the job to `FILE.html`")
		f.Var(path(&o.Stats), "stats", "write counters and timings to `FILE`, as JSON")
	})
	Declare(f, Harmless|ForClient|NotReplayed, func() {
		f.BoolVarP(&o.Quiet, "quiet", "q", false, "show no progress and no summary on a terminal")
	})
}
