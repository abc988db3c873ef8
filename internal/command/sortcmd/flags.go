package sortcmd

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/sortx/keys"
)

var orderings = []struct {
	name, letter string
	flag         keys.Flags
	usage        string
}{
	{"ignore-leading-blanks", "b", keys.SkipBlanks, "ignore blanks at the start of a key"},
	{"dictionary-order", "d", keys.Dictionary, "look only at blanks, letters and digits"},
	{"ignore-case", "f", keys.FoldCase, "take lower case for upper"},
	{"general-numeric-sort", "g", keys.General, "compare as floating-point numbers, such as 1e-3"},
	{"human-numeric-sort", "h", keys.Human, "compare as sizes, such as 2K and 1G"},
	{"ignore-nonprinting", "i", keys.Printable, "look only at printable ASCII"},
	{"month-sort", "M", keys.Month, "compare as months, JAN to DEC"},
	{"numeric-sort", "n", keys.Numeric, "compare as decimal numbers, exactly"},
	{"random-sort", "R", keys.Random, "shuffle, but keep equal keys together"},
	{"reverse", "r", keys.Reverse, "reverse the order"},
	{"version-sort", "V", keys.Version, "compare as version numbers"},
}

func (o *options) addFlags(f *pflag.FlagSet) {
	f.SortFlags, o.top = false, -1
	value := func(name, letter, usage string, parse func(string) error) *pflag.Flag {
		return f.VarPF(&cmdline.Value{Parse: parse}, name, letter, usage)
	}
	for _, ordering := range orderings {
		f.BoolFuncP(ordering.name, ordering.letter, ordering.usage, func(value string) error {
			o.global |= ordering.flag
			return takesNoValue(value)
		})
	}
	value("sort", "", "the ordering named `WORD`: general-numeric, human-numeric, month, numeric, random or version", o.setOrdering)
	o.random.addFlags(f)
	f.VarP(cmdline.ListValue(&o.keys), "key", "k", "sort by `KEY`; may be repeated")
	value("field-separator", "t", "fields end at the byte `C`, not before blanks", o.setSeparator)
	f.BoolVarP(&o.stable, "stable", "s", false, "keep equal keys in input order, not in the order of their lines")
	f.BoolVarP(&o.unique, "unique", "u", false, "keep only the first of equal keys")
	f.BoolVarP(&o.zero, "zero-terminated", "z", false, "lines end in NUL")
	f.BoolVarP(&o.merge, "merge", "m", false, "merge files that are sorted already")
	value("check", "c", "only check the order, and name the first line out of it unless `HOW` is quiet", o.setCheck).NoOptDefVal = "diagnose-first"
	f.BoolFuncP("check-quietly", "C", "only check the order, silently (also --check=quiet)", func(string) error { return o.setCheck("quiet") })
	o.output.AddFlags(f)
	value("files0-from", "", "read the names of the files from `FILE`, each ending in NUL", func(path string) error {
		o.filesFrom = path
		if path == "" {
			return errors.New("want the name of a file")
		}
		return nil
	})

	f.BoolVar(&o.count, "count", false, "count equal lines, as 'sort | uniq -c' does")
	f.Var(cmdline.CountValue(&o.top, 0, math.MaxInt), "top", "print only the first `N` lines, as 'sort | head -n N' does")
	o.table.AddFlags(f, "each file starts with a header, which is printed once, on top", "read CSV, with quoted separators and line breaks")
	o.table.AddWhereFlag(f)
	o.table.AddMissingFlag(f, "a numeric key takes `TEXT` for a missing value, which sorts first; may be repeated")
	f.BoolVar(&o.progress, "progress", false, "on a terminal, show a long sort's progress, and then a summary")

	cmdline.AddSortTuningFlags(f, &o.tuning)
	f.Bool("version", false, "print the version")
	f.Bool("help", false, "help for sort") // so that -h stays GNU's
	cmdline.Hide(f, "sort")
	f.SetNormalizeFunc(expandAbbreviation)
}

func takesNoValue(value string) error {
	if value != "true" {
		return errors.New("it takes no value")
	}
	return nil
}

// gnuNames are the long names that may be abbreviated, with those that we refuse:
// an abbreviation must not mean here what it would not mean to GNU sort.
var gnuNames = strings.Fields(`batch-size buffer-size check compress-program debug dictionary-order field-separator
	files0-from general-numeric-sort help human-numeric-sort ignore-case ignore-leading-blanks ignore-nonprinting key merge
	month-sort numeric-sort output parallel random-sort random-source reverse sort stable temporary-directory unique
	version version-sort zero-terminated`)

func expandAbbreviation(f *pflag.FlagSet, name string) pflag.NormalizedName {
	if full, ok := complete(name, gnuNames); ok {
		name = full
	}
	return cmdline.SeparatorAs("field-separator")(f, name)
}

// complete returns the one word that starts with prefix.
func complete(prefix string, words []string) (word string, ok bool) {
	matches := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !strings.HasPrefix(w, prefix) })
	if len(matches) != 1 {
		return "", false
	}
	return matches[0], true
}

func (o *options) setOrdering(text string) error {
	word, _ := complete(text, []string{"general-numeric", "human-numeric", "month", "numeric", "random", "version"})
	for _, ordering := range orderings {
		if ordering.name == word+"-sort" {
			o.global |= ordering.flag
			return nil
		}
	}
	return errors.New("choose from general-numeric, human-numeric, month, numeric, random, version")
}

func (o *options) setSeparator(text string) error {
	separator, err := keys.ParseSeparator(text)
	if err == nil && o.fields.Syntax == table.Separated && separator != o.fields.Separator {
		return errors.New("another separator is given too")
	}
	o.fields = table.Dialect{Syntax: table.Separated, Separator: separator}
	return err
}

func (o *options) setCheck(text string) error {
	word, ok := complete(text, []string{"diagnose-first", "quiet", "silent"})
	quiet := word != "diagnose-first"
	switch {
	case !ok:
		return errors.New("choose from diagnose-first, quiet, silent")
	case o.check && quiet != o.quiet:
		return errors.New("options '-cC' are incompatible")
	}
	o.check, o.quiet = true, quiet
	return nil
}
