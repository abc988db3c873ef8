package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/command"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/spill"
)

// A faultyDisk fails the n'th operation on its files, and on its output.
type faultyDisk struct {
	spill.Dir
	output.Target
	left, open atomic.Int64
}

func (d *faultyDisk) operate() error {
	if d.left.Add(-1) == 0 {
		return syscall.ENOSPC
	}
	return nil
}

func (d *faultyDisk) Create() (spill.File, error) {
	if err := d.operate(); err != nil {
		return nil, err
	}
	file, err := d.Dir.Create()
	d.open.Add(1)
	return faultyFile{file, d}, err
}

type faultyFile struct {
	spill.File
	disk *faultyDisk
}

func (f faultyFile) ReadAt(p []byte, at int64) (int, error) {
	if err := f.disk.operate(); err != nil {
		return 0, err
	}
	return f.File.ReadAt(p, at)
}

func (f faultyFile) WriteAt(p []byte, at int64) (int, error) {
	if err := f.disk.operate(); err != nil {
		n, _ := f.File.WriteAt(p[:len(p)/2], at)
		return n, err
	}
	return f.File.WriteAt(p, at)
}

func (f faultyFile) Close() error {
	f.disk.open.Add(-1)
	return f.File.Close()
}

func (d *faultyDisk) Part(ctx context.Context, n int, tentative bool) (output.Part, error) {
	if err := d.operate(); err != nil {
		return nil, err
	}
	part, err := d.Target.Part(ctx, n, tentative)
	return faultyPart{part, d}, err
}

func (d *faultyDisk) Publish(records int64) error {
	if err := d.operate(); err != nil {
		return err
	}
	return d.Target.Publish(records)
}

type faultyPart struct {
	output.Part
	disk *faultyDisk
}

func (p faultyPart) Write(data []byte) (int, error) {
	if err := p.disk.operate(); err != nil {
		return 0, err
	}
	return p.Part.Write(data)
}

func (p faultyPart) Commit() error {
	if err := p.disk.operate(); err != nil {
		return err
	}
	return p.Part.Commit()
}

func numberedFile(lines int) []string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "key%d\t%d\t1\n", i*7919%101, i)
	}
	return []string{text.String()}
}

func TestEachFileOperationFailsInTurn(t *testing.T) {
	for _, s := range []story{
		{files: numberedFile(150), reducers: 2},
		{files: numberedFile(40), reducers: 2, mapper: "cat", combiner: renameKeys, reducer: "cat"},
	} {
		want := s.model()
		for n := int64(1); ; n++ {
			temp, parent := t.TempDir(), t.TempDir()
			disk := &faultyDisk{Dir: spill.Dir(temp), Target: &output.Dir{Path: filepath.Join(parent, "out")}}
			disk.left.Store(n)
			job := s.job(sourceOf(t, s.files, func() codec.Codec { return codec.Gzip }, 300))
			job.Output, job.Tuning, job.MapAttempts = disk, engine.Tuning{Workers: 2, Memory: 3 << 10, Disk: disk}, 2

			_, err := engine.Run(context.Background(), job)
			left, _ := filepath.Glob(filepath.Join(parent, "*"))
			temporary, _ := os.ReadDir(temp)
			if disk.open.Load() != 0 || len(temporary) > 0 {
				t.Fatalf("operation %d: %d files are still open, and %d have names", n, disk.open.Load(), len(temporary))
			}
			if err != nil {
				if !errors.Is(err, syscall.ENOSPC) || len(left) > 0 {
					t.Fatalf("operation %d: the error is %q, and this is left: %v", n, err, left)
				}
				continue
			}
			if len(left) != 1 || !slices.Equal(readParts(t, left[0]), want) {
				t.Fatalf("operation %d: no error, but a wrong output", n)
			}
			if disk.left.Load() > 0 {
				if n < 30 {
					t.Errorf("the job had only %d operations", n)
				}
				break
			}
		}
	}
}

// A task that is to die passes on some of its input, counts it, and is killed.
const mortal = `echo reporter:counter:test,tasks,1 >&2; [ -z "$DIE_AFTER" ] && exec cat; head -c "$DIE_AFTER"; kill -9 $$`

func TestNothingOfAKilledAttemptReachesTheOutput(t *testing.T) {
	for seed := range uint64(9) {
		s := story{files: numberedFile(2000), mapper: "cat", reducers: int(seed % 3)}
		job, killed := s.job(sourceOf(t, s.files, func() codec.Codec { return []codec.Codec{codec.None, codec.Gzip}[seed%2] }, 5000)), atomic.Int64{}
		job.First().Inputs[0].Mapper, job.MapAttempts, job.ReduceAttempts = command.Mapper{Command: proc.Shell(mortal)}, 4, 4
		if s.reducers > 0 {
			job.First().Reducer = command.Reducer{Command: proc.Shell(mortal)}
		}
		job.Tuning = engine.Tuning{Workers: 3, Memory: 16 << 10, Disk: spill.Dir(t.TempDir())}
		job.Setup = func(task engine.Task) (engine.Environment, error) {
			r := rand.New(rand.NewPCG(seed, uint64(task.Phase)<<32|uint64(task.Number)<<8|uint64(task.Attempt)))
			if task.Attempt == 3 || r.IntN(5) < 2 {
				return engine.Environment{}, nil
			}
			killed.Add(1)
			return engine.Environment{Env: []string{fmt.Sprint("DIE_AFTER=", r.IntN(6000))}}, nil
		}
		var stdout strings.Builder
		job.Output = &output.Stream{To: &stdout}

		result, err := engine.Run(context.Background(), job)
		if err != nil || stdout.String() != strings.Join(s.model(), "") || killed.Load() == 0 {
			t.Fatalf("seed %d: wrong output after %d kills; %v", seed, killed.Load(), err)
		}
		if tasks := result.User[engine.Counter{Group: "test", Name: "tasks"}]; tasks != int64(result.MapTasks+s.reducers) || result.MapInput != 2000 {
			t.Errorf("seed %d: the counters say %d tasks and %d records", seed, tasks, result.MapInput)
		}
	}
}
