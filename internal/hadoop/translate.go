package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"linemill/internal/command/cmdline"
	"linemill/internal/hadoop/conf"
	"linemill/internal/observe"
)

// translate turns the options and properties into the template of a job. It
// touches no file.
func (s *submission) translate() (err error) {
	if s.inFormat, err = newInputFormat(s.conf, s.log); err != nil {
		return err
	}
	if s.outFormat, err = newOutputFormat(s.conf); err != nil {
		return err
	}
	if err := s.addSteps(); err != nil {
		return err
	}
	return cmp.Or(s.addTuning(), s.addFaults(), s.addReplay(), s.conf.Props.Err())
}

func (s *submission) addTuning() error {
	t := s.conf.Tuning
	for _, flag := range []struct{ name, value string }{
		{"workers", t.Workers}, {"memory", t.Memory}, {"temp-dir", t.TempDir}, {"spill-codec", t.SpillCodec},
	} {
		if flag.value == "" {
			continue
		}
		if err := cmdline.SetTuning(&s.template.Tuning, flag.name, flag.value); err != nil {
			return fmt.Errorf("--%s %q: %w", flag.name, flag.value, err)
		}
	}
	return nil
}

func (s *submission) addFaults() (err error) {
	job, p, flags := &s.template, s.conf.Props, s.conf.Faults
	job.MapAttempts = int(p.Int("mapreduce.map.maxattempts", 1, 0, math.MaxInt32))
	job.ReduceAttempts = int(p.Int("mapreduce.reduce.maxattempts", 1, 0, math.MaxInt32))
	job.Timeout = taskTimeout(p)
	job.Reporter = p.String("stream.stderr.reporter.prefix", "")

	job.FindBadRecord = flags.FindBadLine
	if flags.SkipBadLines != "" {
		if job.SkipBadRecords, err = cmdline.ParseCount(flags.SkipBadLines, 0, math.MaxInt); err != nil {
			return fmt.Errorf("--skip-bad-lines %q: %w", flags.SkipBadLines, err)
		}
	}
	if s.template.SeeksBadRecords() && !s.canSeekBadLines() {
		return errors.New("--find-bad-line and --skip-bad-lines need a mapper command, and an input format whose records are the lines of one file")
	}
	return nil
}

// taskTimeout returns 0, which is never, for a property of 0 or less.
func taskTimeout(p *conf.Properties) time.Duration {
	const usual, longest = 600_000, math.MaxInt64 / int64(time.Millisecond)
	milliseconds := p.Int("mapreduce.task.timeout", usual, math.MinInt64, math.MaxInt64)
	return time.Duration(min(max(milliseconds, 0), longest)) * time.Millisecond
}

func (s *submission) canSeekBadLines() bool {
	return s.mapping.command != nil && s.inFormat.hasLines()
}

func (s *submission) addReplay() (err error) {
	if s.conf.Faults.Replay == "" {
		return nil
	}
	switch watching := s.conf.Watching; {
	case watching.Check:
		return errors.New("--replay runs one task, and does not go with --check")
	case watching != observe.Options{}: // no error: the command that a failure offers is the job's own
		s.log.warn("--explain, --report and --stats have no effect with --replay")
	}
	s.replayed, err = parseTask(s.conf.Faults.Replay)
	return err
}
