package cluster

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/syntax"
	"linemill/sortx/keys"
)

// A Builder makes the job that the user's flags describe, over the given files.
type Builder func([]input.File, input.Remote) (engine.Job, error)

// A Plan is all that the client tells the tasks. It travels as a shipped file, since
// Hadoop's settings cannot hold every byte.
type Plan struct {
	// Flags are those of run, from which each task builds the job again.
	Flags  []string
	Codec  codec.Codec
	Suffix string

	// Options are the cluster's settings, of which a task passes some on to FsShell.
	Options []string
	// Hadoop is the client's hadoop command, if it has one.
	Hadoop string
	// Work is the location of a directory that lasts as long as the job. Under Hadoop it has the
	// tickets and the messages of failed tasks; under Spark, the attempts' parts.
	Work string

	Files    []File
	TaskSize int64
	Numbers  int // that all files have reserved
	// HasText is unset if all files are empty, once decoded.
	HasText bool
	// Table is nil if the files are JSON, whose fields no header decides.
	Table *Table
}

// A File is an input, as the client has listed it.
type File struct {
	Name     string // as the user spelled it
	Location string
	Size     int64
	// ShippedCopy, if set, is the path of the whole file in a task's working directory.
	ShippedCopy string

	// IsShared says that several tasks get a stretch of the file's lines each. Any other
	// file has one task, or none if it has no numbers.
	IsShared bool
	// The file's map tasks have the Numbers from First on: see numbering.go.
	First, Numbers int
}

// A Table is the layout of the first file that is not empty. Columns get their places
// from it in every task, and all other files are held to it.
type Table struct {
	File         string
	Header       syntax.Header
	Syntax       keys.Syntax
	Separator    byte
	DecimalComma bool
}

func (p *Plan) setHead(head *input.Head) {
	p.HasText = head != nil
	if p.HasText && head.Fields.Paths == nil {
		p.Table = &Table{head.File.Path, head.Header, head.Fields.Syntax, head.Fields.Separator, head.Fields.DecimalComma}
	}
}

func (p *Plan) inputFiles() []input.File {
	files := make([]input.File, len(p.Files))
	for i, f := range p.Files {
		files[i] = input.RemoteFile(f.Name, f.Size)
	}
	return files
}

// job builds the job for a task, which has no file of it yet.
func (p *Plan) job(build Builder) (engine.Job, error) {
	remote := input.Remote{Copy: copyAt(os.DevNull)}
	if t := p.Table; t != nil {
		fields := keys.Fields{Syntax: t.Syntax, Separator: t.Separator, DecimalComma: t.DecimalComma}
		remote.Head = &input.Head{File: input.File{Path: t.File}, Syntax: syntax.Syntax{Header: t.Header, Fields: fields}}
	}
	job, err := build(p.inputFiles(), remote)
	setTaskTuning(&job)
	return job, err
}

func copyAt(path string) func(input.File) (string, error) {
	return func(input.File) (string, error) { return path, nil }
}

func (p *Plan) write(path string) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(p); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}

// ReadPlan reads the file that a job was shipped with.
func ReadPlan(path string) (*Plan, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	plan := new(Plan)
	if gob.NewDecoder(bytes.NewReader(encoded)).Decode(plan) != nil {
		return nil, fmt.Errorf("%s is not the plan of a job", path)
	}
	return plan, nil
}
