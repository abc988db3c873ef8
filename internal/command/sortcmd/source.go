package sortcmd

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe/progress"
	"linemill/sortx/keys"
)

// open gives the keys their dialect and their places. Plain text is sorted by its very
// bytes, as GNU sort does.
func (o *options) open(files []input.File, set *table.Columns, where *table.Where) (*table.Table, error) {
	options := o.table.Options(o.fields, set, &where.Columns)
	options.Zero, options.PrintsHeader = o.zero, true
	// GNU sort has neither of these, so a name such as x.csv may count.
	options.TrustsNames = o.table.HasWhere() || slices.ContainsFunc(set.Keys, func(k keys.Key) bool { return k.IsDerived() })
	return cmdline.OpenTable(files, options)
}

// noteExponents speaks up once, to a person, if -n leaves one out.
func noteExponents(set *table.Columns, stderr io.Writer) {
	if progress.TerminalOf(stderr) == nil {
		return
	}
	var once sync.Once
	set.OnExponent = func(text []byte) {
		once.Do(func() {
			message.Say(stderr, "note", "-n ignores the exponent of %.40s, as GNU sort does; to read it, use -g", text)
		})
	}
}

func (o *options) files(args []string, stdout, stderr io.Writer) (files []input.File, err error) {
	names, err := o.fileNames(args)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		file, err := input.Stat(name)
		more := []input.File{file}
		if err == nil && file.Info.IsDir() {
			more, err = listParts(name, stdout, stderr)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	if o.check && len(files) > 1 {
		return nil, fmt.Errorf("-c and -C check one file, but %s is given too", files[1].Path)
	}
	return files, nil
}

// listParts refuses a directory that is not a finished job's output, as GNU sort does any.
func listParts(dir string, stdout, stderr io.Writer) ([]input.File, error) {
	inside := strings.TrimSuffix(dir, "/") + "/"
	if _, err := os.Stat(inside + "_SUCCESS"); err != nil {
		return nil, message.WithHint(fmt.Errorf("%s: is a directory, and has no _SUCCESS as a finished job's has", dir),
			"to sort its files all the same, name them: %s*", proc.Quote(inside))
	}
	return cmdline.ListInputs([]string{dir}, "", stdout, stderr)
}

func (o *options) fileNames(args []string) (names []string, err error) {
	switch {
	case o.filesFrom == "" && len(args) == 0:
		return []string{input.Stdin}, nil
	case o.filesFrom == "":
		return args, nil
	case len(args) > 0:
		return nil, fmt.Errorf("--files0-from names the files, but %s is given too", args[0])
	}
	var list []byte
	if o.filesFrom == input.Stdin {
		list, err = io.ReadAll(os.Stdin)
	} else {
		list, err = os.ReadFile(o.filesFrom)
	}
	if err != nil {
		return nil, err
	}
	names = strings.Split(string(bytes.TrimSuffix(list, []byte{0})), "\x00")
	if i := slices.IndexFunc(names, func(name string) bool { return name == "" || name == input.Stdin }); i >= 0 {
		return nil, fmt.Errorf("%s: name %d is empty or -, which is no file", o.filesFrom, i+1)
	}
	return names, nil
}
