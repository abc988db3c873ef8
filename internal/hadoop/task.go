package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/private"
)

// A jobID is what a job's identifier has after "job_".
type jobID string

func (id jobID) String() string { return "job_" + string(id) }

// taskName returns a name such as m_000003.
func taskName(task engine.Task) string { return fmt.Sprintf("%.1s_%06d", task.Phase, task.Number) }

func (id jobID) task(task engine.Task) string { return "task_" + string(id) + "_" + taskName(task) }

const attemptPrefix = "attempt_"

func (id jobID) attempt(task engine.Task) string {
	return fmt.Sprintf("%s%s_%s_%d", attemptPrefix, string(id), taskName(task), task.Attempt)
}

// describeJob gathers the properties that Hadoop itself would set.
func (s *submission) describeJob(ctx context.Context) {
	s.properties = map[string]string{
		"mapreduce.job.id":      s.id.String(),
		"mapreduce.job.name":    s.conf.Props.String("mapreduce.job.name", "streamjob.jar"),
		"mapreduce.job.reduces": strconv.Itoa(s.stage.Reducers),

		"mapreduce.job.user.name":   s.conf.Props.String("mapreduce.job.user.name", s.user),
		"mapreduce.job.working.dir": s.workingDir,

		"mapreduce.output.fileoutputformat.outputdir": s.output.URI(),
	}
	if len(s.commands) > 0 {
		s.properties["mapreduce.job.maps"] = strconv.Itoa(s.countTasks(ctx))
	}
}

// setUp gives an attempt its variables, and a directory in scratch for its side files.
func (s *submission) setUp(task engine.Task, scratch string) (engine.Environment, error) {
	if runs, err := s.runsCommand(task.Phase); !runs {
		return engine.Environment{}, err
	}
	temp, err := s.tempDir()
	if err != nil {
		return engine.Environment{}, err
	}
	sideFiles := filepath.Join(scratch, s.id.attempt(task))
	end := func(succeeded bool) error {
		if !succeeded {
			return os.RemoveAll(sideFiles)
		}
		_ = os.Remove(sideFiles) // it stays if it holds anything
		return nil
	}
	env := s.conf.Environ(s.describeTask(task, sideFiles), temp)
	return engine.Environment{Env: env, End: end}, os.Mkdir(sideFiles, 0o777)
}

// runsCommand reports whether a phase has commands, and all of them can start.
func (s *submission) runsCommand(phase engine.Phase) (runs bool, err error) {
	for _, c := range s.commands {
		if c.phase() != phase {
			continue
		}
		if c.err != nil {
			return false, fmt.Errorf("%s `%s`: %w", c.role.engineRole(), c.text, c.err)
		}
		runs = true
	}
	return runs, nil
}

// describeTask returns the properties that Hadoop would set for an attempt.
func (s *submission) describeTask(task engine.Task, sideFiles string) map[string]string {
	properties := map[string]string{
		"mapreduce.task.id":         s.id.task(task),
		"mapreduce.task.attempt.id": s.id.attempt(task),
		"mapreduce.task.partition":  strconv.Itoa(task.Number),
		"mapreduce.task.ismap":      strconv.FormatBool(task.Phase == engine.Mapping),
		"mapreduce.task.output.dir": "file:" + sideFiles,
	}
	maps.Copy(properties, s.properties)
	if split := task.Split; split != nil {
		length := split.Length
		if length == input.UnknownSize {
			length = split.File.Info.Size()
		}
		properties["mapreduce.map.input.file"] = s.inputs.uris[split.File.Path]
		properties["mapreduce.map.input.start"] = strconv.FormatInt(split.Offset, 10)
		properties["mapreduce.map.input.length"] = strconv.FormatInt(length, 10)
	}
	return properties
}

// tempDir returns an absolute path, since tasks may run in another directory.
func (s *submission) tempDir() (string, error) {
	return input.Abs(cmp.Or(s.conf.Tuning.TempDir, os.TempDir()))
}

// makeScratch makes a place for the side files of a job that has no output
// directory. The caller removes it.
func (s *submission) makeScratch() (*private.Dir, error) {
	temp, err := s.tempDir()
	if err != nil {
		return nil, err
	}
	return private.Make(temp, "linemill-side-")
}
