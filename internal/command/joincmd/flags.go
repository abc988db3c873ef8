package joincmd

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/ops/join"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe"
	"linemill/sortx/keys"
)

type options struct {
	keys          [2]setting // as typed
	keepsUnpaired [2]bool
	dropsPairs    bool
	ignoreCase    bool
	semi, anti    bool

	separator setting
	zero      bool
	table     cmdline.TableFlags

	list   []listItem // of -o
	auto   bool
	filler setting
	codec  codec.Codec

	copies   []*os.File // of streams
	watching observe.Options
	tuning   engine.Tuning
}

// A setting may be given several times, but with just one value.
type setting struct {
	text    string
	isGiven bool
}

func (s *setting) set(text string) error {
	if s.isGiven && s.text != text {
		return errors.New("another value is given too")
	}
	*s = setting{text, true}
	return nil
}

func (o *options) addFlags(f *pflag.FlagSet) {
	f.SortFlags, o.watching.NoHistory = false, true
	f.SetNormalizeFunc(cmdline.SeparatorAs("separator"))
	value := func(name, letter, usage string, parse func(string) error) {
		f.VarP(&cmdline.Value{Parse: parse}, name, letter, usage)
	}
	value("on", "j", "join on `COLUMN,...` of both inputs (default 1)", o.setKeys(join.Left, join.Right))
	value("on1", "1", "join on `COLUMN,...` of the first input", o.setKeys(join.Left))
	value("on2", "2", "join on `COLUMN,...` of the second input", o.setKeys(join.Right))
	f.BoolVarP(&o.ignoreCase, "ignore-case", "i", false, "take lower case for upper in keys")
	value("unpaired", "a", "also write the rows of input `N` that have no partner; may be repeated", o.keepUnpaired)
	value("only-unpaired", "v", "as -a `N`, but write no pairs", func(text string) error {
		o.dropsPairs = true
		return o.keepUnpaired(text)
	})
	f.BoolVar(&o.semi, "semi", false, "write the first input's rows that have a partner, as they are and in their order")
	f.BoolVar(&o.anti, "anti", false, "likewise, those that have none; with either, -j 0 compares whole rows")
	value("columns", "o", "write the columns of `LIST`, or auto; may be repeated", o.addToList)
	value("empty", "e", "write `TEXT` for an empty or missing field", o.filler.set)

	value("separator", "t", "fields end at the byte `C`, not at blanks; '' joins whole lines", o.setSeparator)
	f.BoolVarP(&o.zero, "zero-terminated", "z", false, "lines end in NUL")
	o.table.AddFlags(f, "each input starts with a header; the two are joined, on top", "read and write CSV, with quoted separators and line breaks")
	f.Lookup("decimal-comma").Hidden = true // join reads no numbers, but it shows that CSV has semicolons
	cmdline.AddOutputCodecFlag(f, &o.codec)

	cmdline.AddWatchingFlags(f, &o.watching)
	cmdline.AddSortTuningFlags(f, &o.tuning)
	f.Bool("check-order", false, "accepted; any order is right")
	f.Bool("nocheck-order", false, "accepted, likewise")
	cmdline.Hide(f, "check-order", "nocheck-order")
	f.Bool("version", false, "print the version")
}

func (o *options) setKeys(sides ...int) func(string) error {
	return func(text string) error {
		for _, side := range sides {
			if o.keys[side].set(text) != nil {
				return errors.New("another key is given too; list the columns of one key with commas, as in -j 1,2")
			}
		}
		return nil
	}
}

func (o *options) keepUnpaired(text string) error {
	side := slices.Index([]string{"1", "2"}, text)
	if side < 0 {
		return errors.New("want 1 or 2")
	}
	o.keepsUnpaired[side] = true
	return nil
}

func (o *options) setSeparator(text string) error {
	if text == "" {
		return o.separator.set(text)
	}
	separator, err := keys.ParseSeparator(text)
	if err != nil {
		return err
	}
	return o.separator.set(string([]byte{separator}))
}

// joinsWholeLines is GNU's reading of an empty separator, and of a newline even under -z.
func (o *options) joinsWholeLines() bool {
	return o.separator.isGiven && (o.separator.text == "" || o.separator.text == "\n")
}

// takeInputs returns the two inputs. Arguments before them go on with the list of -o,
// as in the old form: join -o 1.1 2.2 a b.
func (o *options) takeInputs(args []string) ([]string, error) {
	for len(args) > 2 && o.list != nil && o.addToList(args[0]) == nil {
		args = args[1:]
	}
	switch {
	case len(args) > 2:
		return nil, message.WithHint(message.Usagef("join takes two inputs, not %d", len(args)),
			"for an input of several files, give their directory, or a pattern in quotes")
	case len(args) < 2:
		return nil, message.WithHint(message.Usagef("join takes two inputs, not %d", len(args)), "write - for standard input")
	case args[join.Left] == input.Stdin && args[join.Right] == input.Stdin:
		return nil, message.Usagef("only one input can be standard input")
	case o.semi && o.anti:
		return nil, message.Usagef("--semi and --anti cannot be used together; drop one of them")
	case o.filters() && (o.keepsUnpaired != [2]bool{} || o.list != nil || o.auto || o.filler.isGiven):
		return nil, message.Usagef("--semi and --anti write rows as they are, so -a, -v, -o and -e do not go with them")
	case o.table.CSV && o.joinsWholeLines():
		return nil, message.Usagef("CSV needs a separator, and -t gives none")
	}
	return args, nil
}
