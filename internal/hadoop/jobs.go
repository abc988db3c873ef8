package hadoop

// This file is `hadoop job`, which is `linemill jobs` in the shape that scripts parse.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"linemill/engine"
	"linemill/internal/hadoop/wire"
	"linemill/internal/message"
	"linemill/internal/observe/history"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
)

// jobFailureStatus is Hadoop's -1.
const jobFailureStatus = 255

func jobCommand(call Call) error {
	store, err := history.Default()
	if err != nil {
		return err
	}
	var text string
	switch verb := call.shift(); {
	case verb == "-list" && len(call.Args) == 0:
		text, err = listJobs(store, call.Stderr, func(job *history.Job) bool { return job.State == profile.Running })
	case verb == "-list" && slices.Equal(call.Args, []string{"all"}):
		text, err = listJobs(store, call.Stderr, func(*history.Job) bool { return true })
	case verb == "-status" && len(call.Args) == 1:
		text, err = jobStatus(store, call.Args[0])
	case verb == "-kill" && len(call.Args) == 1:
		text, err = killJob(store, call.Args[0])
	default:
		err = errors.New("job takes -list [all], -status JOB_ID or -kill JOB_ID")
	}
	if _, unknown := errors.AsType[*history.UnknownError](err); unknown {
		_, _ = fmt.Fprintf(call.Stdout, "Could not find job %s\n", show.Line(call.Args[0])) // the status says so too
		return message.ErrSaid
	}
	if err == nil {
		_, err = io.WriteString(call.Stdout, text)
	}
	return err
}

// jobState returns Hadoop's name for a job's state. Hadoop has none for a job that vanished.
func jobState(p *profile.Profile) string {
	if p.State == profile.Lost {
		return "FAILED"
	}
	return strings.ToUpper(string(p.State))
}

func listJobs(store history.Store, stderr io.Writer, wanted func(*history.Job) bool) (string, error) {
	jobs, err := store.All(func(err error) { message.Say(stderr, "warning", "%v", err) })
	if err != nil {
		return "", err
	}
	jobs = slices.DeleteFunc(jobs, func(job *history.Job) bool { return !wanted(job) })
	const row = "%23v\t%20s\t%10s\t%14v\t%12s\t%12s\t%10s\n"
	text := fmt.Sprintf("Total jobs:%d\n"+row, len(jobs), "JobId", "JobName", "State", "StartTime", "UserName", "Queue", "Priority")
	for _, job := range jobs {
		text += fmt.Sprintf(row, jobID(job.ID), show.Line(job.Title()), jobState(job.Profile), job.Started.UnixMilli(), os.Getenv("USER"), "default", "NORMAL")
	}
	return text, nil
}

func killJob(store history.Store, id string) (string, error) {
	job, err := store.Find(id)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Killed job %v\n", jobID(job.ID)), store.Kill(job)
}

func jobStatus(store history.Store, id string) (string, error) {
	job, err := store.Find(id)
	if err != nil {
		return "", err
	}
	const status = "\nJob: %v\nJob name: %s\nNumber of maps: %d\nNumber of reduces: %d\n" +
		"map() completion: %s\nreduce() completion: %s\nJob state: %s\nreason for failure: %s\n%s\n"
	p := job.Profile
	for i, c := range p.Counters {
		p.Counters[i].Group, p.Counters[i].Name = show.Line(c.Group), show.Line(c.Name)
	}
	return fmt.Sprintf(status, jobID(p.ID), show.Line(p.Title()), p.MapTasks, p.Reducers,
		completion(p, engine.Mapping), completion(p, engine.Reducing),
		jobState(p), show.Line(p.Error), counterReport(p.MapTasks, p.Reducers, engine.Flow(p.Counts), p.Counters)), nil
}

// completion returns how much of a phase is done, from 0.0 to 1.0.
func completion(p *profile.Profile, phase engine.Phase) []byte {
	done := 0.0
	if current := engine.Phase(max(len(p.Phases), 1) - 1); current > phase {
		done = 1
	} else if current == phase {
		done = p.Done
	}
	return wire.AppendFloat(nil, done, 32)
}
