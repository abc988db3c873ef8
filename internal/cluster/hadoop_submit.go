package cluster

// This file runs a job through the mapred on PATH, and checks what Hadoop has committed.

import (
	"context"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/internal/message"
)

func (s *submission) onHadoop(ctx context.Context) error {
	mapred, err := findMapred()
	if err == nil {
		s.plan.Hadoop, _ = exec.LookPath(filepath.Join(filepath.Dir(mapred), "hadoop"))
	} else if !s.DryRun { // with no cluster at hand, a dry run takes the files for this machine's
		return err
	}
	if err := s.prepareForHadoop(ctx); err != nil {
		return err
	}
	if s.DryRun {
		return s.printHadoopCommand()
	}
	if err := s.uploadTickets(ctx); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, mapred, s.streamingArgs()...)
	cmd.Stdout, cmd.Stderr = s.Stdout, s.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	switch err = cmd.Run(); {
	case err == nil:
		return s.checkCommitted(ctx)
	case ctx.Err() != nil:
		message.Say(s.Stderr, "note", "the job may still be running: mapred job -list shows it, and mapred job -kill JOB_ID ends it")
		return err
	}
	return s.explainHadoopFailure(ctx, fmt.Errorf("mapred streaming failed: %w", err))
}

func findMapred() (string, error) {
	mapred, err := exec.LookPath("mapred")
	if err != nil {
		return "", message.WithHint(errors.New("mapred is not found on PATH"), "add the bin directory of your cluster's Hadoop client")
	}
	own, _ := debug.ReadBuildInfo() // every binary of a module has it
	if other, err := buildinfo.ReadFile(mapred); err == nil && other.Main.Path == own.Main.Path {
		return "", message.WithHint(message.Usagef("%s is linemill's own stand-in, not a cluster", mapred),
			"put your cluster's Hadoop client first on PATH, or drop --on-hadoop")
	}
	return mapred, nil
}

func hadoopShell(hadoop string, options []string) []string {
	return append([]string{hadoop, "fs"}, fsShellOptions(options)...)
}

func (s *submission) prepareForHadoop(ctx context.Context) error {
	s.fs, s.plan.Work = fileSystem{plainIsLocal: true}, localScheme+s.localWork()
	if s.plan.Hadoop != "" {
		s.fs = fileSystem{shell: hadoopShell(s.plan.Hadoop, s.Options)}
		s.plan.Work = s.besideOutput()
	}
	binary, err := chooseBinary(s.Binary, s.fs.plainIsLocal)
	if err != nil {
		return err
	}
	if err := checkNoColon(s.Output); err != nil {
		return err
	}
	if strings.Contains(s.Output, "${") {
		return message.Usagef("Hadoop would take the ${ in %s for one of its variables; choose another name", s.Output)
	}
	if err := s.prepare(ctx, binary, (*Plan).shareOnHadoop); err != nil {
		return err
	}
	if err := checkOptions(s.Options, s.hadoopNeeds()); err != nil {
		return err
	}
	return s.plan.writeTickets(s.localWork())
}

// localWork is the job's directory as the client first makes it.
func (s *submission) localWork() string { return filepath.Join(s.dir, "."+filepath.Base(s.dir)) }

// uploadArgs are FsShell's, to make the output's parent and to put the job's directory there.
func (s *submission) uploadArgs() (mkdir, put []string) {
	return []string{"-mkdir", "-p", literal(parentOf(s.Output))}, []string{"-put", localOperand(s.localWork()), literal(s.plan.Work)}
}

func (s *submission) uploadTickets(ctx context.Context) error {
	if s.plan.Hadoop == "" {
		return nil
	}
	s.toRemove = append(s.toRemove, s.plan.Work)
	mkdir, put := s.uploadArgs()
	_, err := s.fs.run(ctx, put...)
	if err != nil { // the parent usually exists, so -mkdir, which costs a JVM, waits until it is needed
		if _, err = s.fs.run(ctx, mkdir...); err == nil {
			_, err = s.fs.run(ctx, put...)
		}
	}
	return err
}

func (s *submission) printHadoopCommand() error {
	var commands []string
	if s.plan.Hadoop != "" {
		mkdir, put := s.uploadArgs()
		for _, args := range [][]string{mkdir, put} {
			commands = append(commands, proc.Program(append(hadoopShell("hadoop", s.Options), args...)...).Text)
		}
	}
	commands = append(commands, "mapred "+proc.Program(s.streamingArgs()...).Text)
	s.toRemove = nil
	message.Say(s.Stderr, "note", "the command ships what is in %s; remove that when you are done", s.dir)
	_, err := fmt.Fprintln(s.Stdout, strings.Join(commands, " && "))
	return err
}

// checkCommitted makes sure that the output has every part, and shows the counters.
func (s *submission) checkCommitted(ctx context.Context) error {
	files, err := s.fs.filesIn(ctx, s.Output)
	if err != nil {
		return err
	}
	isCommitted := map[string]bool{}
	var receipts []File
	for _, f := range files {
		isCommitted[path.Base(f.Location)] = true
		if strings.HasPrefix(path.Base(f.Location), receiptPrefix) {
			receipts, s.toRemove = append(receipts, f), append(s.toRemove, f.Location)
		}
	}
	total, err := s.addReceipts(ctx, receipts)
	if err != nil {
		return err
	}
	expected := total.Parts
	if s.reducers == 0 {
		expected = append(expected, receiptPrefix+"0")
	}
	for partition := range s.reducers {
		expected = append(expected, partName(partition)+s.Suffix+s.Codec.Suffix())
	}
	if i := slices.IndexFunc(expected, func(file string) bool { return !isCommitted[path.Base(file)] }); i >= 0 {
		s.toRemove = append(s.toRemove, s.Output+"/"+output.Marker)
		return message.WithHint(fmt.Errorf("the job has ended well, but Hadoop has not committed %s to %s", path.Base(expected[i]), s.Output),
			"see whether the site makes mapred.output.committer.class final; the job needs Hadoop's FileOutputCommitter")
	}
	total.printCounters(s.Stderr)
	return nil
}

func (s *submission) addReceipts(ctx context.Context, files []File) (total receipt, err error) {
	contents, err := s.fs.readAll(ctx, files, s.dir)
	for i, content := range contents {
		var next receipt
		if err := json.Unmarshal(content, &next); err != nil {
			return total, fmt.Errorf("%s: %w", files[i].Location, err)
		}
		total.add(next)
	}
	return total, err
}

// explainHadoopFailure shows the message of the task that failed the job. YARN keeps a task's
// stderr in its logs, and tells the client only the exit status.
func (s *submission) explainHadoopFailure(ctx context.Context, failure error) error {
	if saved, _ := s.fs.filesIn(ctx, s.plan.Work+"/"+failureDir); len(saved) > 0 { // there may be no such directory
		last := slices.MaxFunc(saved, func(a, b File) int { return strings.Compare(a.Location, b.Location) })
		if messages, err := s.fs.readAll(ctx, []File{last}, s.dir); err == nil {
			_, attempt, _ := strings.Cut(path.Base(last.Location), "-")
			_, _ = s.Stderr.Write(messages[0]) // there is nowhere to report this
			return fmt.Errorf("%w; the message above is from %s", failure, attempt)
		}
	}
	return s.withBinaryHint(message.WithHint(failure,
		"no task has left a message; if one failed, its stderr is in: yarn logs -applicationId ID, with the ID that Hadoop printed above"))
}
