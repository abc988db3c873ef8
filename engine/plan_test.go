package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/command"
	"linemill/engine/input"
	"linemill/engine/ops"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/engine/table"
	"linemill/spill"
)

func plain() codec.Codec { return codec.None }

func TestThePlansDecisions(t *testing.T) {
	for _, c := range []struct {
		story  story
		change func(*engine.Job)
		want   engine.Decisions
	}{
		{story{mapper: "cat"}, nil, engine.Decisions{CutsShares: true}},
		{story{mapper: "cat"}, func(job *engine.Job) {
			in := &job.First().Inputs[0]
			written, _ := table.NewOutput(&table.Table{Source: in.Source}, table.Options{}, table.Yes)
			in.Mapper = command.Mapper{Command: proc.Shell("cat"), Table: written}
		}, engine.Decisions{CutsShares: true, OnePart: true}},
		{story{reducers: 2}, nil, engine.Decisions{Partitioning: engine.ByHash, MapSide: engine.TallyRepeats, Pools: true}},
		{story{reducers: 2, stable: true, partitioner: "@range"}, nil, engine.Decisions{Partitioning: engine.ByCountedRanges}},
		{story{reducers: 1, shared: true, reducer: "cat"}, nil, engine.Decisions{Partitioning: engine.BySampledRanges, MapSide: engine.TallyRepeats, Pools: true, OnePart: true}},
		{story{reducers: 1, shared: true, stable: true, reducer: "@sum"}, nil, engine.Decisions{Partitioning: engine.ByHash, MapSide: engine.AggregateKeys, Pools: true}},
		{story{reducers: 2, partitioner: byLength, reducer: "@sum"}, nil, engine.Decisions{Partitioning: engine.ByCommand, CutsShares: true, MapSide: engine.AggregateKeys, SortsTwice: true}},
		{story{reducers: 1}, func(job *engine.Job) { job.Cache = new(memoryCache) }, engine.Decisions{Partitioning: engine.ByHash, MapSide: engine.TallyRepeats}},
		{story{reducers: 1}, func(job *engine.Job) {
			job.First().Inputs[0].Source.Files = slices.Repeat(job.First().Inputs[0].Source.Files, 500)
		},
			engine.Decisions{Partitioning: engine.ByHash, MapSide: engine.TallyRepeats, Pools: true, BatchesFiles: true}},
	} {
		job := c.story.job(sourceOf(t, []string{"a\n"}, plain, 1))
		job.Output = &output.Stream{To: io.Discard}
		if c.change != nil {
			c.change(&job)
		}
		plan, err := engine.NewPlan(job)
		if err != nil {
			t.Fatalf("%+v: %v", c.story, err)
		}
		if got := plan.Decisions(); got != c.want {
			t.Errorf("%+v:\n got %+v\nwant %+v", c.story, got, c.want)
		}
	}
}

func TestAJobThatMakesNoSenseIsRefused(t *testing.T) {
	for want, change := range map[string]func(*engine.Job){
		"a stage with an input": func(job *engine.Job) { job.First().Inputs = nil },
		"up to 65536":           func(job *engine.Job) { job.First().Reducers = 1 << 20 },
		"no reducers":           func(job *engine.Job) { job.First().Reducers = 0 },
		"needs a keyer":         func(job *engine.Job) { job.First().Order.NewKeyer = nil },
		"just the least keys":   func(job *engine.Job) { job.First().Reducer = ops.Fold{}.Head(3) },
		"feeds another":         func(job *engine.Job) { job.Stages = append(job.Stages, engine.Stage{Reducers: 1}) },
		"lone reducer":          func(job *engine.Job) { job.First().SharesReducer = true },
		"merged as they are":    func(job *engine.Job) { job.First().IsSorted = true },
	} {
		job := story{reducers: 2, reducer: "cat"}.job(&input.Source{})
		job.Output = &output.Stream{To: io.Discard}
		change(&job)
		if _, err := engine.NewPlan(job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOneTaskRunsAlone(t *testing.T) {
	s := story{files: []string{"d\nc\nb\na\n"}, mapper: "cat", reducers: 2, partitioner: "@range"}
	for _, c := range []struct {
		phase   engine.Phase
		number  int
		want    string
		started int
	}{{engine.Mapping, 1, "a\nb\n", 3}, {engine.Reducing, 1, "c\nd\n", 3}, {engine.Mapping, 2, "", 0}} {
		var out strings.Builder
		job, started := s.job(sourceOf(t, s.files, func() codec.Codec { return codec.Gzip }, 4)), 0
		job.Output = &output.Stream{To: &out}
		job.Observe = func(event engine.Event) {
			if _, ok := event.(engine.TaskStarted); ok {
				started++
			}
		}
		job.Only = &engine.Task{Phase: c.phase, Number: c.number}
		_, err := engine.Run(context.Background(), job)
		if _, none := errors.AsType[*engine.NoTaskError](err); out.String() != c.want || started != c.started || none != (c.want == "") {
			t.Errorf("%v task %d wrote %q, with %d tasks; %v", c.phase, c.number, out.String(), started, err)
		}
	}
}

func TestFixedRangesAreEvenAndDoNotDependOnTuning(t *testing.T) {
	var text strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&text, "key%d\t1\n", i*7919%10007)
	}
	var first string
	for _, tuning := range []engine.Tuning{{Workers: 1}, {Workers: 16, Memory: 1 << 30}, {Workers: 3, Memory: 64 << 10}} {
		var out strings.Builder
		job := story{reducers: 1, shared: true}.job(sourceOf(t, []string{text.String()}, plain, 30_000))
		job.First().Reducer, job.Output, job.Tuning = command.Reducer{Command: proc.Shell("wc -l")}, &output.Stream{To: &out}, tuning
		job.Disk, job.First().FixedRanges = spill.Dir(t.TempDir()), true
		if _, err := engine.Run(context.Background(), job); err != nil {
			t.Fatal(err)
		}
		if first == "" {
			first = out.String()
		}
		sizes := strings.Fields(out.String())
		isUneven := slices.ContainsFunc(sizes, func(size string) bool { return number(size) < 40_000/16*2/3 || number(size) > 40_000/16*4/3 })
		if out.String() != first || len(sizes) != 16 || isUneven {
			t.Errorf("under %+v the ranges hold %v records", tuning, sizes)
		}
	}
}

func TestAStageFeedsTheNext(t *testing.T) {
	s := story{files: numberedFile(5000), reducers: 1, reducer: "cat"}
	job, want := s.job(sourceOf(t, s.files, plain, 10_000)), strings.SplitAfter(s.files[0], "\n")
	job.First().Reducer = command.Reducer{Command: proc.Shell(swapFields)}
	job.Stages = append(job.Stages, engine.Stage{Reducers: 1, Reducer: command.Reducer{Command: proc.Shell(swapFields)}}, engine.Stage{Reducers: 1})
	var out strings.Builder
	job.Output, job.Tuning = &output.Stream{To: &out}, engine.Tuning{Workers: 3, Memory: 32 << 10, Disk: spill.Dir(t.TempDir())}
	result, err := engine.Run(context.Background(), job)
	if slices.Sort(want); err != nil || out.String() != strings.Join(want, "") || result.Output != 5000 || result.ReduceInput != 5000 {
		t.Errorf("wrong output, or counts of %+v; %v", result, err)
	}
}
