package cluster

// This file commits the parts of a job on Spark. They are gathered out of sight, and then
// renamed into place in one step.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"linemill/engine/input"
	"linemill/engine/output"
)

// sparkWork returns the location of the job's directory, which is on the output's file system.
func (s *submission) sparkWork() (string, error) {
	path, isLocal := s.fs.localPath(s.besideOutput())
	if !isLocal {
		return path, checkNoColon(s.Output)
	}
	absolute, err := input.Abs(path)
	return localScheme + absolute, err
}

// claimOutput refuses an output that exists, and makes the job's directory. The caller must
// call discard, even after an error.
func (s *submission) claimOutput(ctx context.Context) (commit func(parts []string) error, discard func(), err error) {
	s.toRemove = append(s.toRemove, s.plan.Work)
	path, isLocal := s.fs.localPath(s.Output)
	if !isLocal {
		if err = s.checkRemoteOutputIsNew(ctx); err == nil {
			_, err = s.fs.run(ctx, "-mkdir", "-p", literal(s.remoteStage()))
		}
		return func(parts []string) error { return s.commitRemote(ctx, parts) }, func() {}, err
	}
	dir := &output.Dir{Path: path}
	if _, err = dir.Open(output.Resources{Workers: 1, Writers: 1, Memory: defaultTaskMemory}); errors.Is(err, output.ErrExists) {
		err = s.errOutputExists() // the local error's hint is --overwrite
	} else if work, _ := s.fs.localPath(s.plan.Work); err == nil {
		err = os.MkdirAll(work, 0o777)
	}
	return func(parts []string) error { return s.commitLocal(dir, parts) }, dir.Discard, err
}

func (s *submission) errOutputExists() error {
	return fmt.Errorf("the output %s already exists; remove it, or choose another", s.Output)
}

func (s *submission) commitLocal(dir *output.Dir, parts []string) error {
	for _, part := range parts {
		path, _ := s.fs.localPath(part)
		if err := os.Rename(path, filepath.Join(dir.Staged(), filepath.Base(path))); err != nil {
			return err
		}
	}
	return dir.Publish(0)
}

func (s *submission) remoteStage() string { return s.plan.Work + "/output" }

func (s *submission) checkRemoteOutputIsNew(ctx context.Context) error {
	// -ls fails for a new output. Any other cause fails the next command too.
	if listings, _ := s.fs.ls(ctx, "-d", []string{literal(s.Output)}); len(listings) > 0 && len(listings[0]) > 0 {
		return s.errOutputExists()
	}
	return nil
}

func (s *submission) commitRemote(ctx context.Context, parts []string) error {
	err := s.fs.runOnEach(ctx, []string{"-mv"}, parts, literal(s.remoteStage()))
	if err == nil { // -mv would put the parts inside an output that has appeared meanwhile
		err = s.checkRemoteOutputIsNew(ctx)
	}
	if err == nil {
		_, err = s.fs.run(ctx, "-mv", literal(s.remoteStage()), literal(s.Output))
	}
	if err == nil { // last, since an object store renames a directory file by file
		_, err = s.fs.run(ctx, "-touchz", literal(s.Output+"/"+output.Marker))
	}
	return err
}
