package cmdline

// This file words what to try about the errors of the libraries, which name no flag.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/ops/aggregate"
	"linemill/engine/proc"
	"linemill/engine/table"
	"linemill/internal/message"
	"linemill/sortx/keys"
)

// WithLibraryHints adds to an error of the libraries what to try, given the command's flags.
func WithLibraryHints(err error, flags *pflag.FlagSet) error {
	h := hinter{err: err, flags: flags}
	if hint := cmp.Or(h.aboutInput(), h.aboutOutput(), h.aboutLimits()); hint != "" {
		return message.WithHint(err, "%s", hint)
	}
	return err
}

type hinter struct {
	err   error
	flags *pflag.FlagSet
}

// mayAdd reports whether the command has a flag, and it was not given.
func (h hinter) mayAdd(flag string) bool {
	return h.flags.Lookup(flag) != nil && !h.flags.Changed(flag)
}

func (h hinter) aboutInput() string {
	if _, ok := errors.AsType[*table.OutputError](h.err); ok {
		return "the mapper must write a header first, or pass its input's on; or else give the columns by number"
	}
	if e, ok := errors.AsType[*table.ColumnError](h.err); ok {
		return h.aboutColumn(e)
	}
	if e, ok := errors.AsType[*table.WidthError](h.err); ok {
		return h.aboutWidth(e)
	}
	if _, ok := errors.AsType[*input.HeaderError](h.err); ok {
		return "to bring the files' columns into one order, read them with: linemill run --header --map @fields=NAME,NAME..."
	}
	if _, ok := errors.AsType[*table.TitleError](h.err); ok {
		return "name a column of the header, or drop the lines above it, as tail -n +2 does; or if they are comments, give their start with --header-prefix"
	}
	if e, ok := errors.AsType[*table.AmbiguousError](h.err); ok {
		return h.aboutSeparators(e)
	}
	if e, ok := errors.AsType[*table.QuoteError](h.err); ok {
		return h.aboutQuote(e)
	}
	if e, ok := errors.AsType[*keys.NumberError](h.err); ok {
		return h.aboutNumber(e.Text)
	}
	if e, ok := errors.AsType[*aggregate.ValueError](h.err); ok {
		return h.aboutValue(e)
	}
	if e, ok := errors.AsType[*table.JSONError](h.err); ok {
		return h.aboutJSON(e)
	}
	if e, ok := errors.AsType[*table.RecordEndsError](h.err); ok && e.Kind == input.FASTA {
		return "say where its records end: add --split-by 2, if each sequence is on one line"
	} else if ok {
		return "say where its records end: add " + CutFlag(e.Kind)
	}
	if _, ok := errors.AsType[*engine.UnreadInputError](h.err); ok {
		return h.aboutUnreadInput()
	}
	if _, ok := errors.AsType[*table.HeadersDifferError](h.err); ok {
		return "the mapper must write the same header first in every task; if it writes none, say --map-writes-header=false"
	}
	if _, ok := errors.AsType[*table.SuspectLineError](h.err); ok {
		return "if that line is a header, add --map-writes-header; if it is a row, add --map-writes-header=false"
	}
	switch {
	case errors.Is(h.err, table.ErrQuotedFields):
		return "add --csv; or if quotes are mere data, --csv=false"
	case errors.Is(h.err, table.ErrRepeatedHeader):
		if _, isInputs := errors.AsType[*input.BadRecord](h.err); !isInputs {
			return "the mapper must write its input's header first, or not at all"
		}
		return "give the files one by one, so that each one's header is set aside"
	case errors.Is(h.err, keys.ErrNeedsHeader) && h.mayAdd("header"):
		return "if the file's first line names its columns, add --header; a JSON path starts with a dot"
	case errors.Is(h.err, table.ErrJSONArray):
		return "convert it with: jq -c '.[]' " + h.file()
	case errors.Is(h.err, aggregate.ErrNoValues):
		return h.aboutNoValues()
	}
	return ""
}

// CutFlag returns what lets a kind of file be cut, which else goes whole to a mapper.
func CutFlag(kind input.Kind) string {
	return map[input.Kind]string{
		input.CSV:    "--header (or --split-by csv, if it has no header)",
		input.TSV:    "--header (or --split-by line, if it has no header)",
		input.JSON:   "--split-by line, if each line is a value of its own",
		input.XML:    "--split-by line, if each line is an element of its own",
		input.FASTQ:  "--split-by 4",
		input.FASTA:  "--split-by '^>'",
		input.Headed: "--header",
	}[kind]
}

// file returns how a shell command reads the file that the error is about.
func (h hinter) file() string {
	path := input.Stdin
	if e, ok := errors.AsType[*input.Error](h.err); ok {
		path = e.File.Path
	} else if e, ok := errors.AsType[*input.BadRecord](h.err); ok {
		path = e.File.Path
	}
	switch {
	case path == input.Stdin:
		return "in the pipe"
	case input.IsNamedCompressed(path):
		return "<(linemill run -n 0 -- " + proc.Quote(path) + ")"
	}
	return "< " + proc.Quote(path)
}

func separatorFlag(separator byte) string {
	return "-t '" + strings.ReplaceAll(string(separator), "\t", `\t`) + "'"
}

func (h hinter) aboutColumn(e *table.ColumnError) string {
	switch {
	case e.Number > 0:
		return fmt.Sprintf("for the column of that name, write %d: with a colon", e.Number)
	case keys.LooksLikePart(e.Name):
		return keys.PartSyntax
	case strings.Contains(e.Name, ",") && h.flags.Changed("key"):
		return "for several keys, give one -k for each"
	case strings.Contains(e.Name, ":") && h.flags.Changed("key"):
		return "a key's flags are letters after a colon: NAME:n for numbers, NAME:r to reverse, or NAME:nr"
	case e.Dialect.Syntax == table.JSON:
		return "check the path against that record; names differ by case"
	case h.mayAdd("separator"):
		return h.aboutLayout(e.Found, e.Dialect.Syntax == table.CSV, "check the fields that you name; if they end at another byte, set it with -t")
	}
	return h.aboutLayout(e.Found, e.Dialect.Syntax == table.CSV, "check the fields that you name, and their separator")
}

func (h hinter) aboutWidth(e *table.WidthError) string {
	if e.Fields < len(e.Names) && e.Usual == 0 {
		return "between blanks, an empty cell or a name of two words shifts the columns; give them by number, or set a separator with -t"
	}
	return h.aboutLayout(e.Names, true, "a value that holds the separator must be in quotes, and each column needs a name")
}

// aboutLayout looks at a first line that has just one field, or else returns otherwise.
func (h hinter) aboutLayout(fields []string, isCSV bool, otherwise string) string {
	if len(fields) == 0 || strings.Join(fields[1:], "") != "" {
		return otherwise
	}
	// A tab is hardly ever data, and spaces often are.
	weights := map[byte]int{'\t': 100, ',': 4, ';': 4, '|': 4, ' ': 1}
	score := func(separator byte) int { return strings.Count(fields[0], string(separator)) * weights[separator] }
	likeliest := slices.MaxFunc([]byte("\t,;| "), func(a, b byte) int { return score(a) - score(b) })
	switch {
	case isCSV && (len(fields) > 1 || likeliest == ' '):
		return "if the first line is a title and not the header, name the columns that you want, or drop it as tail -n +2 does"
	case strings.HasPrefix(fields[0], "{") && h.flags.Changed("header"):
		return "if this is JSON Lines, drop --header, and give columns as paths, such as .name"
	case strings.HasPrefix(fields[0], "{"):
		return "if this is JSON Lines, give columns as paths, such as .name"
	case len(fields) > 1 || score(likeliest) == 0:
		return otherwise
	}
	hint := "the separator seems to be another: try " + separatorFlag(likeliest)
	if !isCSV && (likeliest == ',' || likeliest == ';') && h.mayAdd("csv") {
		hint += ", and if this is CSV, whose fields may be quoted, --csv"
	}
	return hint
}

func (h hinter) aboutSeparators(e *table.AmbiguousError) string {
	likely := separatorFlag(e.Separators[0])
	if e.HasDecimalCommas && h.mayAdd("decimal-comma") {
		likely += " --decimal-comma"
	}
	return fmt.Sprintf("try %s for the first reading, or %s for the second", likely, separatorFlag(e.Separators[1]))
}

func (h hinter) aboutQuote(e *table.QuoteError) string {
	if e.After != "" && strings.IndexByte(table.UsualSeparators, e.After[0]) >= 0 {
		return "the separator seems to be another: try " + separatorFlag(e.After[0])
	}
	if e.IsPadded {
		return "drop the blanks after the separators, as with: sed 's/, \"/,\"/g'"
	}
	hint := `a field that starts with a quote must end with one, and write each quote within as ""`
	if h.mayAdd("csv") {
		hint += "; if quotes are mere data, add --csv=false -t ,"
	}
	return hint
}

func (h hinter) aboutNumber(text string) string {
	hasLetters := strings.ContainsFunc(text, func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' })
	switch {
	case hasLetters || !strings.ContainsAny(text, "0123456789"):
		return h.aboutWord(text)
	case h.flags.Changed("decimal-comma"):
		return "a number here has a comma for its decimals, and no thousands separator or unit; save the column in a plain format"
	case strings.Count(text, ",") == 1 && strings.Trim(text, "-+0123456789, ") == "" && h.mayAdd("decimal-comma"):
		return "a number has no thousands separator; if that is a decimal comma, add --decimal-comma"
	}
	return "a number has a point for its decimals, and no thousands separator or unit; save the column in a plain format"
}

// usualMissing are the words for which --na is advised. Any other is more likely a header, or a shifted column.
var usualMissing = strings.Fields(`na n/a #n/a <na> nan -nan null none nil missing unknown undefined inf -inf infinity -infinity - -- ? . \n`)

func (h hinter) aboutWord(text string) string {
	switch text = strings.Trim(text, " \t"); {
	case h.flags.Lookup("na") != nil && slices.Contains(usualMissing, strings.ToLower(text)):
		return "if it stands for a missing value, add --na=" + proc.Quote(text)
	case h.mayAdd("header"):
		return "if that is a column's name, set the header aside with --header"
	}
	return ""
}

func (h hinter) aboutValue(e *aggregate.ValueError) string {
	remedies := []string{h.aboutNumber(e.Text)}
	if isDate, _ := regexp.MatchString(`^\d+[-/]\d+[-/]\d`, e.Text); isDate {
		remedies[0] = "that function reads numbers only; for the earliest or latest date, use @least or @greatest"
	}
	if e.ReadsRest {
		remedies = append(remedies, "a function with no column reads every one after the key, so name the one that you want, as in @sum=3")
	}
	return strings.Join(slices.DeleteFunc(append(remedies, h.aboutSkipping()), func(s string) bool { return s == "" }), "; ")
}

func (h hinter) aboutSkipping() string {
	if _, hasLine := errors.AsType[*input.BadRecord](h.err); hasLine && h.mayAdd("skip-bad-lines") {
		return "--skip-bad-lines 100 drops up to 100 such lines"
	}
	return ""
}

func (h hinter) aboutJSON(e *table.JSONError) string {
	if strings.TrimSpace(e.Start) == "{" {
		return "each line must be one whole value; convert it with: jq -c . " + h.file()
	}
	if h.flags.Lookup("skip-bad-lines") == nil {
		return "to drop such lines, read the file through: jq -cR 'fromjson?' " + h.file()
	}
	return h.aboutSkipping()
}

func (h hinter) aboutNoValues() string {
	var remedies []string
	if h.mayAdd("separator") {
		remedies = append(remedies, "if the fields end at another byte, set it with -t, as in -t ' '")
	}
	if h.mayAdd("total") {
		remedies = append(remedies, "for one total of all lines, add --total")
	}
	return strings.Join(remedies, "; ")
}

func (h hinter) aboutUnreadInput() string {
	hint := "a mapper reads standard input, so drop the file name from its command; if it must open the file, "
	if h.mayAdd("split-by") {
		hint += "use --split-by file and "
	}
	return hint + `give it "$LINEMILL_INPUT"`
}
