package cmdline

// This file has the flags that say how a table is read, which mean the same in every command.

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/table"
	"linemill/internal/message"
	"linemill/sortx/keys"
)

// TableFlags are --header, --header-prefix, --csv, --decimal-comma and --na.
type TableFlags struct {
	Header, CSV, DecimalComma bool
	HeaderPrefix              string
	Missing                   []string
	tests                     []string // of --where

	flags *pflag.FlagSet
}

// AddFlags adds the flags. A command says itself what becomes of a header, and of CSV.
func (t *TableFlags) AddFlags(f *pflag.FlagSet, headerUsage, csvUsage string) {
	t.flags = f
	f.BoolVar(&t.Header, "header", false, headerUsage)
	f.Var(&Value{Parse: func(text string) error {
		if text == "" || strings.ContainsAny(text, "\r\n") {
			return errors.New("want the text that starts each line of the header, such as '#'")
		}
		t.HeaderPrefix, t.Header = text, true
		return f.Set("header", "true")
	}}, "header-prefix", "the header is all leading lines that start with `TEXT`")
	f.BoolVar(&t.CSV, "csv", false, csvUsage)
	f.BoolVar(&t.DecimalComma, "decimal-comma", false, "numbers are written as 1,5")
}

// SeparatorAs makes the two long names of -t one flag, which help shows as the given one.
func SeparatorAs(shown string) func(*pflag.FlagSet, string) pflag.NormalizedName {
	return func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "separator" || name == "field-separator" {
			name = shown
		}
		return pflag.NormalizedName(name)
	}
}

// AddMissingFlag adds --na.
func (t *TableFlags) AddMissingFlag(f *pflag.FlagSet, usage string) {
	f.Var(&Value{Parse: func(text string) error {
		t.Missing = append(t.Missing, strings.Trim(text, " \t"))
		return nil
	}}, "na", usage)
}

// AddWhereFlag adds --where.
func (t *TableFlags) AddWhereFlag(f *pflag.FlagSet) {
	f.Var(ListValue(&t.tests), "where", "keep only the rows that pass `TEST`, such as status=paid, 'amount>=100' or 'url~^https'; may be repeated")
}

// HasWhere reports whether --where was given.
func (t *TableFlags) HasWhere() bool { return t.tests != nil }

// Where returns the tests of --where, which may be none. Their columns must be among the [TableFlags.Options].
func (t *TableFlags) Where() (*table.Where, error) {
	where := new(table.Where)
	for _, test := range t.tests {
		if err := where.Add(test, t.Header, t.DecimalComma); err != nil {
			return nil, message.Usagef("--where %q: %w", test, err)
		}
	}
	return where, nil
}

// Rows returns an input of a table's rows that pass the tests, if there are any. Blank lines
// are no rows of a table.
func Rows(t *table.Table, where *table.Where) engine.Input {
	in := engine.Input{Source: t.Source}
	if where.SkipsBlankRows, where.Columns.Dialect = t.SkipsBlankRows(), t.Dialect; where.SkipsBlankRows {
		in.Filter = where.Transform
	}
	if len(where.Columns.Keys) > 0 {
		in.Filter, in.Columns = where.Transform, &where.Columns
	}
	return in
}

// RowsIf is Rows if there are tests, or if the job picks some rows by their keys. Any other
// job loses no row to a blank line, and gets all lines.
func RowsIf(picks bool, t *table.Table, where *table.Where) engine.Input {
	if picks || len(where.Columns.Keys) > 0 {
		return Rows(t, where)
	}
	return engine.Input{Source: t.Source}
}

// Choice returns what the user has said of a switch, if anything.
func Choice(flags *pflag.FlagSet, name string) table.Choice {
	switch isSet, _ := flags.GetBool(name); {
	case isSet:
		return table.Yes
	case flags.Changed(name):
		return table.No
	}
	return table.Unsaid
}

// Options says how to read files in which the job reads the given columns. plain is the
// dialect that -t gives, or the command's own.
func (t *TableFlags) Options(plain table.Dialect, columns ...*table.Columns) table.Options {
	plain.DecimalComma = t.DecimalComma
	options := table.Options{
		Columns: columns, Header: t.Header, HeaderPrefix: t.HeaderPrefix, CSV: Choice(t.flags, "csv"),
		Plain: plain, SeparatorIsGiven: t.flags.Changed("separator"),
	}
	for _, c := range columns {
		if c.Missing = t.Missing; len(c.Keys) > 0 {
			options.Use = table.ByFields
		}
	}
	return options
}

// OpenTable is [table.Open], with the status and the hint of a usage error where that is one.
func OpenTable(files []input.File, options table.Options) (*table.Table, error) {
	if options.Zero && options.CSV == table.Yes {
		return nil, message.Usagef("--csv and -z are incompatible")
	}
	t, err := table.Open(files, options)
	if errors.Is(err, table.ErrMixedNames) {
		return nil, message.Usagef("%w: say --csv or --csv=false", err)
	} else if _, ok := errors.AsType[*table.OptionError](err); ok {
		return nil, message.Usagef("%w", err)
	} else if e, ok := errors.AsType[*table.ColumnError](err); ok && keys.LooksLikePart(e.Name) {
		return nil, message.WithStatus(err, message.UsageStatus)
	}
	return t, err
}
