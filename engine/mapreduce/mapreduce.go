// Package mapreduce runs a job over files, with Go functions as its mapper and reducer.
// It gives what linemill run gives: all cores, bounded memory, and the same bytes under any tuning.
package mapreduce

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/ops"
	"linemill/engine/output"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
	"linemill/spill"
)

// A Job says what to do with some files. Only Inputs, and Output or Dir, must be set.
type Job struct {
	// Inputs are files, directories or globs. Compressed files are read directly.
	Inputs []string
	// Header says that each file starts with one, which is no record. Without Map, a key may
	// then be a column's name.
	Header bool

	// Map is nil to pass the records on as they are.
	Map Mapper
	// Keys are spelled as for -k, and name fields of what Map emits. The first groups, and the
	// others order each group. The default is field 1.
	Keys []string
	// Separator ends those fields. 0 is a tab; or without Map, what a table's name or header shows.
	Separator byte
	// CSV says that those fields may have quotes. It is implied if the input is CSV with that Separator.
	CSV bool
	// Reduce is nil to write the records in the order of their keys.
	Reduce Reducer

	// Output takes the lines that Reduce emits. Or else Dir names a new directory, which appears
	// only once it is whole, with so many Parts; 0 is one.
	Output io.Writer
	Dir    string
	Parts  int

	// Workers and Memory, in bytes, are 0 for all cores and a third of the machine's memory.
	Workers, Memory int
	// TempDir takes what does not fit in that memory; "" is the system's.
	TempDir string
}

// A Mapper is called for each record, on many goroutines at once. A record is a line without
// its end, or a CSV record, and is valid only during the call. emit makes a copy.
type Mapper func(record []byte, emit func(record []byte)) error

// A Reducer is called for each key, on many goroutines at once, with the key's records in
// order. Each record is valid until the next. Each call of emit writes a line.
type Reducer func(key []byte, records iter.Seq[[]byte], emit func(line []byte)) error

// Run runs a job. If it returns nil, the output is whole. An error of Map names the record's
// file and line. Either way, nothing of the job goes on afterwards.
func Run(ctx context.Context, job Job) error {
	target, err := job.target()
	if err != nil {
		return err
	}
	columns, err := job.columns()
	if err != nil {
		return err
	}
	source, err := job.open(columns)
	if err != nil {
		return err
	}
	stage := engine.Stage{
		Inputs: []engine.Input{{Source: source}}, Order: columns.Order(sortx.ByRecord), Columns: columns, Reducers: cmp.Or(job.Parts, 1),
	}
	if job.Map != nil {
		stage.Inputs[0].Mapper = ops.Map(job.Map.transform)
	}
	if job.Reduce != nil {
		stage.Reducer = ops.Fold{New: func(order *sortx.Order) spill.Fold { return job.Reduce.fold(order, columns) }}
	}
	_, err = engine.Run(ctx, engine.Job{
		Stages: []engine.Stage{stage}, Output: target,
		Tuning: engine.Tuning{Workers: job.Workers, Memory: job.Memory, Disk: spill.Dir(job.TempDir)},
	})
	return err
}

func (job *Job) target() (output.Target, error) {
	switch {
	case (job.Output == nil) == (job.Dir == ""):
		return nil, errors.New("a job needs either an Output or a Dir")
	case job.Workers < 0 || job.Memory < 0:
		return nil, errors.New("a job's Workers and Memory cannot be negative")
	case job.Dir != "":
		return &output.Dir{Path: job.Dir}, nil
	case job.Parts != 0:
		return nil, errors.New("only a Dir has Parts")
	}
	return &output.Stream{To: job.Output, Name: "the output"}, nil
}

func (job *Job) columns() (*table.Columns, error) {
	columns := new(table.Columns)
	for _, spec := range job.Keys {
		key, err := keys.Parse(spec, job.Header && job.Map == nil)
		if err != nil {
			return nil, err
		}
		if key.IsFile && job.Reduce != nil {
			return nil, errors.New("a record does not tell Reduce its file, so @file cannot be a key")
		}
		columns.Keys = append(columns.Keys, key)
	}
	if columns.Keys == nil {
		columns.Keys = []keys.Key{keys.Field(1)}
	}
	return columns, nil
}

// open reads the files as run does, and places the columns: in the input, or in what Map emits.
func (job *Job) open(columns *table.Columns) (*input.Source, error) {
	listing, err := input.List(job.Inputs)
	if err != nil {
		return nil, err
	}
	// A read of a stream cannot be taken back, and would go on after the job had failed.
	if len(job.Inputs) == 0 || slices.ContainsFunc(listing.Files, func(f input.File) bool { return f.Path == input.Stdin || !f.Info.Mode().IsRegular() }) {
		return nil, errors.New("a job's Inputs must be files, and not standard input or a pipe")
	}
	plain := table.Dialect{Syntax: table.Separated, Separator: cmp.Or(job.Separator, '\t'), ReadsExponents: true}
	ofKeys := table.Options{Use: table.ByFields, Columns: []*table.Columns{columns}, Plain: plain, SeparatorIsGiven: job.Separator != 0}
	if job.CSV {
		ofKeys.CSV = table.Yes
	}
	ofInput := ofKeys
	if job.Map != nil {
		ofInput = table.Options{Plain: table.Dialect{Syntax: table.Separated, Separator: '\t'}}
	}
	ofInput.Header, ofInput.TrustsNames, ofInput.Returns = job.Header, true, table.DropReturns
	t, err := table.Open(listing.Files, ofInput)
	if err == nil && job.Map != nil {
		if t.Dialect.Syntax == table.CSV && t.Dialect.Separator == job.Separator {
			ofKeys.CSV = table.Yes
		}
		_, err = table.NewOutput(t, ofKeys, table.No)
	}
	if err != nil {
		return nil, err
	}
	return t.Source, nil
}
