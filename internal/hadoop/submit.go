// Package hadoop runs Hadoop Streaming's jobs, and stands in for the hadoop command.
//
// A streaming job is translated into an [engine.Job], and the engine never learns
// whose it is: Hadoop's lines and encodings are record formats (package wire), its
// comparators are normalised keys (package order), and its log is a reader of the
// engine's events. Package conf reads the command line, dfs resolves paths, and
// ship fills the tasks' directory.
//
// Start with [Streaming], and read on in translate.go and steps.go.
// docs/hadoop.md says where this differs from Hadoop.
package hadoop

import (
	"context"
	"errors"
	"io"

	"linemill/engine"
	"linemill/engine/output"
	"linemill/internal/hadoop/conf"
	"linemill/internal/hadoop/dfs"
	"linemill/internal/hadoop/ship"
	"linemill/internal/hadoop/wire"
	"linemill/internal/launch"
	"linemill/internal/message"
	"linemill/internal/observe"
)

// refusedStatus is Hadoop's exit status for a bad input or output path.
const refusedStatus = 5

// A Call is one use of the streaming or the hadoop command.
type Call struct {
	Name []string // how the shell called it, such as "linemill", "streaming"
	Args []string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Streaming runs a job on local paths. Its errors are already in the log.
func Streaming(ctx context.Context, call Call) error { return stream(ctx, call, dfs.Local) }

// stream runs a job whose paths lie in plainFS unless they have a scheme.
func stream(ctx context.Context, call Call, plainFS dfs.Kind) error {
	s := &submission{call: call, plainFS: plainFS, log: &log{to: call.Stderr}}
	if err := s.submit(ctx); err != nil {
		s.log.explain(err)
		if message.Status(err) == refusedStatus {
			return message.WithStatus(message.ErrSaid, refusedStatus)
		}
		return message.ErrSaid // Hadoop has no status of its own for usage
	}
	return nil
}

// A submission is one command line on its way to being a job. It is parsed,
// translated, prepared, and then run, checked or replayed.
type submission struct {
	call    Call
	plainFS dfs.Kind
	log     *log
	conf    *conf.Job

	// Set by translate.
	template  engine.Job // [submission.job] copies these two, and adds the input
	stage     engine.Stage
	mapping   step
	inFormat  inputFormat
	outFormat outputFormat
	commands  []*stepCommand
	sorted    wire.Layout  // of the records between mapper and reducer
	replayed  *engine.Task // nil without --replay

	// Set by prepare.
	id         jobID
	dir        *ship.Dir
	inputs     inputs
	output     dfs.Path
	properties map[string]string // what all tasks are told about the job

	user, workingDir string // as tasks are told them
}

func (s *submission) submit(ctx context.Context) (err error) {
	if s.conf, err = conf.Parse(s.call.Args); err != nil {
		return err
	}
	if s.conf.Help {
		_, err := io.WriteString(s.call.Stdout, StreamingHelp)
		return err
	}
	for _, warning := range s.conf.Warnings {
		s.log.warn(warning)
	}
	if err := s.translate(); err != nil {
		return err
	}

	launch.Busy.RLock()
	defer launch.Busy.RUnlock()
	defer s.removeShipped()
	switch {
	case s.replayed != nil:
		return s.replay(ctx)
	case s.conf.Watching.Check:
		return s.check(ctx)
	}
	return s.run(ctx)
}

// prepare finds the job's files and programs.
func (s *submission) prepare(ctx context.Context, id jobID) error {
	s.id = id
	shipped, err := s.findFiles()
	if err != nil {
		return err
	}
	if s.dir, err = ship.Prepare(ctx, ship.Spec{Items: shipped, Commands: s.commandWords(), TempDir: s.conf.Tuning.TempDir}); err != nil {
		return err
	}
	if err := s.findPrograms(); err != nil {
		return err
	}
	s.describeJob(ctx)
	// After a signal, stop here. The signal's handler waits to lock launch.Busy, which submit
	// holds, and launch.Run would wait behind the handler for ever.
	return context.Cause(ctx)
}

func (s *submission) removeShipped() {
	if s.dir == nil {
		return
	}
	if err := s.dir.Close(); err != nil {
		s.log.warn("removing the shipped files: " + err.Error())
	}
}

// findFiles resolves the input, the output, and what is to be shipped.
func (s *submission) findFiles() (shipped []ship.Item, err error) {
	plainFS := s.plainFS
	if s.conf.FS != "" {
		if plainFS, err = dfs.ParseKind(s.conf.FS); err != nil {
			return nil, err
		}
	}
	fs := dfs.New(plainFS)
	defer fs.Close()
	s.user, s.workingDir = fs.Owner()
	for _, item := range s.conf.Shipped {
		source, err := fs.Shipped(item.Source)
		if err != nil {
			return nil, err
		}
		shipped = append(shipped, ship.Item{Source: source.Local(), Alias: item.Alias, Archive: item.Archive})
	}
	writesOutput := s.replayed == nil && !s.conf.Watching.Check
	if s.output, err = fs.Output(s.conf.Output); err != nil && writesOutput {
		return nil, message.WithStatus(err, refusedStatus)
	}
	s.inputs, err = s.inFormat.list(fs, s.conf.Inputs)
	return shipped, message.WithStatus(err, refusedStatus)
}

// job returns a new copy of the job, without an Output or an observer. scratch returns the
// directory for the tasks' side files, and is not called before the job has begun.
func (s *submission) job(scratch func() string) engine.Job {
	job := s.template
	job.Stages = []engine.Stage{s.stage}
	job.First().Inputs = []engine.Input{{Source: s.inFormat.source(s.inputs), Filter: s.inFormat.filter, Mapper: s.mapping.mapper()}}
	job.Setup = func(task engine.Task) (engine.Environment, error) { return s.setUp(task, scratch()) }
	return job
}

func (s *submission) run(ctx context.Context) error {
	logger := &jobLogger{log: s.log}
	result, err := observe.Run(ctx, s.request(func(id string) (observe.Job, error) {
		if err := s.prepare(ctx, jobID(id)); err != nil {
			return observe.Job{}, err
		}
		out := s.outFormat.directory(s.output, s.log)
		job := s.job(out.Scratch)
		job.Output, job.OnSkipped = out, out.saveRejects
		logger.id, job.Observe = s.id, logger.observe
		return observe.Job{Job: job, Lens: s.lens(), Speedups: s.inFormat.speedups()}, nil
	}))
	if errors.Is(err, output.ErrExists) {
		err = message.WithStatus(err, refusedStatus)
	}
	if result == nil {
		logger.failed(ctx.Err() != nil)
		return s.withHints(err)
	}
	logger.succeeded(result, s.stage.Reducers)
	s.log.info(streamJob, "Output directory: "+s.output.URI())
	return err
}
