package cluster

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/input"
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
	Numbers  int // how many split numbers the files have reserved in all
	// HasText is unset if all files are empty, once decoded.
	HasText bool
	// FirstFile is the first file that is not empty, and Top is its start, not decompressed.
	// Every task finds the columns in it, and checks its own file's header against it.
	FirstFile string
	Top       []byte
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
	// The file reserves Numbers split numbers, starting at First: see numbering.go.
	First, Numbers int
}

// noteFirst keeps the start of the first file that is not empty.
func (p *Plan) noteFirst(source *input.Source) error {
	head, err := source.Head()
	if p.HasText = head != nil; !p.HasText {
		return err
	}
	path, err := source.Remote.Copy(head.File)
	if err != nil {
		return err
	}
	p.FirstFile = head.File.Path
	p.Top, err = readTop(path)
	return err
}

func (p *Plan) inputFiles() []input.File {
	files := make([]input.File, len(p.Files))
	for i, f := range p.Files {
		files[i] = input.RemoteFile(f.Name, f.Size)
	}
	return files
}

// job builds the job in a task. Only the first file's top can be read by then, and the
// other files seem empty.
func (p *Plan) job(build Builder) (engine.Job, error) {
	scratch, err := makeScratch("linemill-top-")
	if err != nil {
		return engine.Job{}, err
	}
	defer scratch.Remove() //nolint:errcheck // or else the next job does
	top := filepath.Join(scratch.Path, "top")
	remote := input.Remote{Copy: func(f input.File) (string, error) {
		if f.Path != p.FirstFile {
			return os.DevNull, nil
		}
		return top, os.WriteFile(top, p.Top, 0o600)
	}}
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
