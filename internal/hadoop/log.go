package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"linemill/engine"
	"linemill/internal/message"
	"linemill/internal/observe/profile"
)

// The loggers' names.
const (
	streamJob  = "streaming.StreamJob"
	streamTask = "streaming.PipeMapRed"
	jobClient  = "mapreduce.Job"
)

// A log writes lines in the shape of Hadoop's, since programs parse them. To those programs,
// a line of any other shape continues the message before it.
type log struct {
	mu sync.Mutex
	to io.Writer
}

func (l *log) write(level, logger, message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// There is nowhere to report a failure of this.
	_, _ = fmt.Fprintf(l.to, "%s %s %s: %s\n", time.Now().Format("2006-01-02 15:04:05,000"), level, logger, message)
}

func (l *log) info(logger, message string) { l.write("INFO", logger, message) }
func (l *log) warn(message string)         { l.write("WARN", streamJob, message) }

func (l *log) explain(err error) {
	l.write("ERROR", streamJob, explanation(err)+"\nStreaming Command Failed!")
}

// explanation returns what failed, and then any notes and hints on lines of their own.
func explanation(err error) string {
	var text strings.Builder
	message.Explain(&text, err)
	return strings.TrimSuffix(strings.TrimPrefix(text.String(), "linemill: error: "), "\n")
}

// progressInterval is how often Hadoop's client asks how a job is doing.
const progressInterval = time.Second

// A jobLogger writes a job's events to the log.
type jobLogger struct {
	*log
	id jobID

	started         bool
	gauge           profile.Gauge
	mapped, reduced int // percentages, as last logged
	loggedAt        time.Time
}

func (j *jobLogger) observe(event engine.Event) {
	j.gauge.Observe(event)
	switch e := event.(type) {
	case engine.JobStarted:
		j.started = true
		j.info(jobClient, "Running job: "+j.id.String())
		j.progress(0, 0)
	case engine.PhaseStarted:
		if j.mapped < 100 && e.Phase > engine.Mapping {
			j.progress(100, 0)
		}
	case engine.Progress:
		mapped, reduced := j.mapped, j.reduced
		done := int(100 * j.gauge.Share())
		if j.gauge.Phase == engine.Mapping {
			mapped = max(mapped, done)
		} else {
			reduced = max(reduced, done)
		}
		if (mapped > j.mapped || reduced > j.reduced) && time.Since(j.loggedAt) >= progressInterval {
			j.progress(mapped, reduced)
		}
	case engine.Message:
		j.info(streamTask, j.id.attempt(e.Task)+": "+string(e.Line))
	case engine.Warning:
		j.write("WARN", streamTask, j.id.attempt(e.Task)+": "+e.Text)
	case engine.TaskEnded:
		if e.Err != nil && !errors.Is(e.Err, context.Canceled) {
			j.info(jobClient, fmt.Sprintf("Task Id : %s, Status : FAILED\nError: %v", j.id.attempt(e.Task), e.Err))
		}
	}
}

func (j *jobLogger) progress(mapped, reduced int) {
	j.mapped, j.reduced, j.loggedAt = mapped, reduced, time.Now()
	j.info(jobClient, fmt.Sprintf(" map %d%% reduce %d%%", mapped, reduced))
}

func (j *jobLogger) failed(wasKilled bool) {
	state := "FAILED"
	if wasKilled {
		state = "KILLED"
	}
	if j.started {
		j.info(jobClient, fmt.Sprintf("Job %v failed with state %s", j.id, state))
	}
}

func (j *jobLogger) succeeded(result *engine.Result, reducers int) {
	if reducers > 0 {
		j.progress(100, 100)
	}
	if n := int(result.Filtered); n > 0 {
		j.warn(fmt.Sprintf("dropped %s of the input for reaching %s", english.Plural(n, "line", ""), maxLineLength))
	}
	j.info(jobClient, fmt.Sprintf("Job %v completed successfully", j.id))
	j.info(jobClient, counterReport(result.MapTasks, reducers, result.Flow, profile.SortedCounters(result.User)))
}
