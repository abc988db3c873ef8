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

// A reader is an input format: how files become splits, and splits records.
type reader struct {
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

func newReader(job *conf.Job, log *log) (r reader, err error) {
	p := job.Props
	r.class = qualified(job.InputFormat, textInput, keyValueInput, streamInput)
	if err := inputRole.check(r.class); err != nil {
		return r, err
	}
	if p.Bool("mapreduce.input.fileinputformat.input.dir.recursive", false) {
		r.nested = dfs.DescendNested
	} else if p.Bool("mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", false) {
		r.nested = dfs.SkipNested
	}
	size := func(name string) int64 { return p.Int(name, 0, 0, math.MaxInt64) }
	r.minSplit, r.maxSplit = size("mapreduce.input.fileinputformat.split.minsize"), size("mapreduce.input.fileinputformat.split.maxsize")
	r.block, r.maps = size("fs.local.block.size"), size("mapreduce.job.maps")

	if job.InputReader != "" {
		if r.class == "" || r.class == keyValueInput || r.class == streamInput {
			return r, r.readXML(job.InputReader, p)
		}
		log.warn("-inputreader has no effect with -inputformat " + job.InputFormat)
	}
	r.class = cmp.Or(r.class, textInput)
	return r, r.readLines(p)
}

// readLines sets up the formats whose records end at a line end or a delimiter.
func (r *reader) readLines(p *conf.Properties) error {
	var every int64 // records in a split; 0 to go by its size
	r.format, r.newCutter, r.layout, r.clean = wire.Lines{}, wire.AtLines, wire.AtOffset(), wire.DropBOM
	switch r.class {
	case keyValueInput, streamInput:
		r.layout = wire.Separated(p.String("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "\t"), 1)
	case nLineInput:
		every = p.Int("mapreduce.input.lineinputformat.linespermap", 1, 1, math.MaxInt32)
		r.newCutter = func() input.Cutter { return wire.EveryLines(every) }
	}
	if _, set := p.Lookup("textinputformat.record.delimiter"); set {
		text, err := readSeparator(p, "textinputformat.record.delimiter")
		if err != nil {
			return err
		}
		r.format, r.newCutter = wire.Delimited(text), func() input.Cutter { return wire.Delimited(text).NewCutter(every) }
	}
	if limit := p.Int(maxLineLength, 0, 1, math.MaxInt32); limit > 0 {
		r.filter = wire.ShorterThan(int(limit), r.format)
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
func (r *reader) readXML(spec string, p *conf.Properties) error {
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
	r.class, r.format, r.newCutter, r.layout = streamInput, marks, marks.NewCutter, wire.AllKey(wire.Text)
	return nil
}

// hasLines reports whether a task's records can be told by file and line number.
func (r *reader) hasLines() bool { return r.class != combineInput && r.format == wire.Lines{} }
