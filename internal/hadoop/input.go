package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/internal/hadoop/conf"
	"linemill/internal/hadoop/dfs"
	"linemill/internal/hadoop/wire"
)

const maxLineLength = "mapreduce.input.linerecordreader.line.maxlength"

// An inputFormat says how files become splits, and how splits become records.
type inputFormat struct {
	class  string
	nested dfs.Nested

	format    record.Format
	newCutter func() input.Cutter
	layout    wire.Layout
	filter    record.Transform // drops overlong lines
	clean     record.Transform // drops a byte order mark

	// Sizes in bytes, and the number of tasks wished for; 0 where not set.
	minSplit, maxSplit, block, maps int64
}

func newInputFormat(job *conf.Job, log *log) (f inputFormat, err error) {
	p := job.Props
	f.class = qualified(job.InputFormat, textInput, keyValueInput, streamInput)
	if err := inputRole.check(f.class); err != nil {
		return f, err
	}
	if p.Bool("mapreduce.input.fileinputformat.input.dir.recursive", false) {
		f.nested = dfs.DescendNested
	} else if p.Bool("mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", false) {
		f.nested = dfs.SkipNested
	}
	size := func(name string) int64 { return p.Int(name, 0, 0, math.MaxInt64) }
	f.minSplit, f.maxSplit = size("mapreduce.input.fileinputformat.split.minsize"), size("mapreduce.input.fileinputformat.split.maxsize")
	f.block, f.maps = size("fs.local.block.size"), size("mapreduce.job.maps")

	if job.InputReader != "" {
		if f.class == "" || f.class == keyValueInput || f.class == streamInput {
			return f, f.readXML(job.InputReader, p)
		}
		log.warn("-inputreader has no effect with -inputformat " + job.InputFormat)
	}
	f.class = cmp.Or(f.class, textInput)
	return f, f.readLines(p)
}

// readLines sets up the formats whose records end at a line end or a delimiter.
func (f *inputFormat) readLines(p *conf.Properties) error {
	var every int64 // records in a split; 0 to go by its size
	f.format, f.newCutter, f.layout, f.clean = wire.Lines{}, wire.AtLines, wire.AtOffset(), wire.DropBOM
	switch f.class {
	case keyValueInput, streamInput:
		f.layout = wire.Separated(p.String("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "\t"), 1)
	case nLineInput:
		every = p.Int("mapreduce.input.lineinputformat.linespermap", 1, 1, math.MaxInt32)
		f.newCutter = func() input.Cutter { return wire.EveryLines(every) }
	}
	if _, set := p.Lookup("textinputformat.record.delimiter"); set {
		text, err := readSeparator(p, "textinputformat.record.delimiter")
		if err != nil {
			return err
		}
		f.format, f.newCutter = wire.Delimited(text), func() input.Cutter { return wire.Delimited(text).NewCutter(every) }
	}
	if limit := p.Int(maxLineLength, 0, 1, math.MaxInt32); limit > 0 {
		f.filter = wire.ShorterThan(int(limit), f.format)
	}
	return nil
}

// readSeparator returns a property that is a tab by default, and whose ${} references
// must not leave it empty.
func readSeparator(p *conf.Properties, name string) (string, error) {
	if text := p.String(name, "\t"); text != "" {
		return text, nil
	}
	return "", fmt.Errorf("property %s expands to nothing; is a variable unset?", name)
}

// readXML takes the value of -inputreader: a class, and then NAME=VALUE settings.
func (f *inputFormat) readXML(spec string, p *conf.Properties) error {
	const prefix = "stream.recordreader."
	class, settings, _ := strings.Cut(spec, ",")
	if err := readerRole.check(qualified(class, xmlReader)); err != nil {
		return err
	}
	for setting := range strings.SplitSeq(settings, ",") {
		if name, value, _ := strings.Cut(setting, "="); name != "" {
			p.Set(prefix+name, value)
		}
	}
	marks := wire.Enclosed{Begin: p.String(prefix+"begin", ""), End: p.String(prefix+"end", "")}
	if marks.Begin == "" || marks.End == "" {
		return errors.New("-inputreader needs both marks, as in StreamXmlRecordReader,begin=<page>,end=</page>")
	}
	if p.Bool(prefix+"slowmatch", false) {
		return errors.New("-inputreader: linemill does not implement slowmatch; give begin and end as plain text")
	}
	f.class, f.format, f.newCutter, f.layout = streamInput, marks, marks.NewCutter, wire.AllKey(wire.Text)
	return nil
}

// hasLines reports whether a task's records can be told by file and line number.
func (f *inputFormat) hasLines() bool { return f.class != combineInput && f.format == wire.Lines{} }
