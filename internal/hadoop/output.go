package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/output"
	"linemill/internal/hadoop/conf"
	"linemill/internal/hadoop/dfs"
)

var codecClasses = map[string]codec.Codec{
	codecs + "DefaultCodec": codec.Zlib, codecs + "DeflateCodec": codec.Zlib, codecs + "GzipCodec": codec.Gzip,
	codecs + "BZip2Codec": codec.Bzip2, codecs + "SnappyCodec": codec.Snappy, codecs + "Lz4Codec": codec.LZ4,
	codecs + "ZStandardCodec": codec.Zstd,
}

// An outputFormat says how the part files are written.
type outputFormat struct {
	separator string
	codec     codec.Codec
	null      bool // writes no parts
	lazy      bool // writes no empty parts
	marked    bool // with _SUCCESS
}

func newOutputFormat(job *conf.Job) (outputFormat, error) {
	p := job.Props
	f := outputFormat{
		separator: p.String("mapreduce.output.textoutputformat.separator", "\t"),
		null:      job.OutputFormat == nullOutput,
		lazy:      job.LazyOutput,
		marked:    p.Bool("mapreduce.fileoutputcommitter.marksuccessfuljobs", true),
	}
	if p.Bool("mapreduce.output.fileoutputformat.compress", false) {
		class := cmp.Or(p.Class("mapreduce.output.fileoutputformat.compress.codec"), codecs+"DefaultCodec")
		if err := codecRole.check(class); err != nil {
			return f, err
		}
		f.codec = codecClasses[class]
	}
	return f, outputRole.check(job.OutputFormat)
}

// A directory is a job's output: its parts, and its tasks' side files.
type directory struct {
	*output.Dir
	null bool
	log  *log
}

func (f outputFormat) directory(path dfs.Path, log *log) *directory {
	dir := &output.Dir{Path: path.Local(), Name: path.URI(), Codec: f.codec, MustBeNew: true, Lazy: f.lazy, NoMarker: !f.marked}
	return &directory{dir, f.null, log}
}

// A nullPart is one that is thrown away.
type nullPart struct{ io.Writer }

func (nullPart) Commit() error { return nil }
func (nullPart) Abort()        {}

// Part implements [output.Target].
func (d *directory) Part(ctx context.Context, n int, tentative bool) (output.Part, error) {
	if d.null {
		return nullPart{io.Discard}, nil
	}
	return d.Dir.Part(ctx, n, tentative)
}

// Publish implements [output.Target]. Side files are merged only now, in the
// order of their tasks, so that the result does not depend on which ended first.
func (d *directory) Publish(inputRecords int64) error {
	parts, partsErr := os.ReadDir(d.Staged())
	attempts, err := os.ReadDir(d.Scratch())
	if err := errors.Join(partsErr, err); err != nil {
		return &output.Error{Place: d.Name, Err: err}
	}
	for _, attempt := range attempts {
		if !strings.HasPrefix(attempt.Name(), attemptPrefix) {
			continue
		}
		if err := d.merge(filepath.Join(d.Scratch(), attempt.Name()), ".", parts); err != nil {
			return fmt.Errorf("moving the side files of %s: %w", attempt.Name(), err)
		}
	}
	return d.Dir.Publish(inputRecords)
}

// merge moves what an attempt wrote in dir to the same place in the output.
func (d *directory) merge(attempt, dir string, parts []os.DirEntry) error {
	entries, err := os.ReadDir(filepath.Join(attempt, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := d.move(attempt, filepath.Join(dir, entry.Name()), entry.IsDir(), parts); err != nil {
			return err
		}
	}
	return nil
}

// move puts one side file in its place. It may replace a part only if that is empty.
func (d *directory) move(attempt, name string, isDir bool, parts []os.DirEntry) error {
	target := filepath.Join(d.Staged(), name)
	switch old, err := os.Lstat(target); {
	case name == output.Marker:
		return fmt.Errorf("%s is the job's own mark of success", name)
	case err != nil: // the name is free
	case old.IsDir() && isDir:
		return d.merge(attempt, name, parts)
	case old.Size() == 0: // nothing is lost
	case slices.ContainsFunc(parts, func(part os.DirEntry) bool { return part.Name() == name }):
		return fmt.Errorf("%s would replace the job's own; give it another name", name)
	default:
		d.log.warn("several tasks wrote the side file " + name + ", and only the last one's is kept; put $mapreduce_task_id in its name")
	}
	return os.Rename(filepath.Join(attempt, name), target)
}

// saveRejects writes a line for each skipped record: file, line number and text.
func (d *directory) saveRejects(bad engine.Skipped) error {
	if bad.Count == 0 {
		return nil
	}
	file, err := os.Create(filepath.Join(d.Staged(), output.Rejects))
	if err == nil {
		_, err = bad.WriteTo(file)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("saving the skipped lines: %w", err)
	}
	d.log.warn(fmt.Sprintf("skipped %s, saved in %s/%s", english.Plural(bad.Count, "bad line", ""), d.Name, output.Rejects))
	return nil
}
