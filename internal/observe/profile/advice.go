package profile

import (
	"cmp"
	"fmt"
	"slices"

	"linemill/internal/observe/show"
)

const (
	// Noticeable is the length, in seconds, from which a job's time is worth a word.
	Noticeable = 1.0

	// So many map tasks, of so few bytes on average, cost more to start than to run.
	manyTasks = 1000
	tinyTask  = 64 << 10
)

// Advice names the one thing that clearly cost the job its time, with the numbers
// and what would help. It is "" if there is no such thing.
func (p *Profile) Advice() string {
	if p.State != Succeeded || p.Seconds < Noticeable {
		return ""
	}
	return cmp.Or(p.adviseOnReducers(), p.adviseOnTinyTasks(), p.adviseOnPasses())
}

// spell picks an option's spelling for the job's command.
func (p *Profile) spell(run, streaming string) string {
	if p.Command == "streaming" {
		return streaming
	}
	return run
}

func (p *Profile) took(seconds float64) string {
	return fmt.Sprintf("%s of the job's %s", show.Seconds(seconds), show.Seconds(p.Seconds))
}

func (p *Profile) adviseOnReducers() string {
	tasks := p.Finished("reduce")
	if !p.ReducesByCommand || p.Workers < 2 || len(tasks) == 0 {
		return ""
	}
	slowest := slices.MaxFunc(tasks, func(a, b Task) int { return cmp.Compare(a.Seconds, b.Seconds) })
	total := p.Counts.ReduceInput
	// Overloaded is 1.5 times a worker's fair share of the records.
	isOverloaded := 2*slowest.In*int64(min(p.Workers, p.Reducers)) > 3*total
	if slowest.Seconds < p.Seconds/3 || p.Reducers > 1 && !isOverloaded || total == 0 {
		return ""
	}
	shrink := "shrink its records with " + p.spell("--combine", "-combiner") + ", or spread them over several keys"
	if hot, ok := p.hotKeyOf(slowest); ok {
		about := ""
		if p.Keys.Estimated {
			about = "about "
		}
		return fmt.Sprintf("the hot key `%s` has %s%s of the %s, and its reducer took %s; more reducers cannot share a key, so %s",
			show.Record(hot.Text), about, show.Percent(min(hot.Records, slowest.In), total), show.Count(total, "record"), p.took(slowest.Seconds), shrink)
	}
	if p.Reducers == 1 && !p.SharesReducer {
		return fmt.Sprintf("a lone reducer took %s, on one of %d workers; if it treats each key by itself, try %s",
			p.took(slowest.Seconds), p.Workers, p.spell("-n auto, which --check can test", fmt.Sprint("-numReduceTasks ", p.Workers)))
	}
	return fmt.Sprintf("reducer %d got %s of the %s and took %s; if a hot key is the cause (--report names it), %s",
		slowest.Number, show.Percent(slowest.In, total), show.Count(total, "record"), p.took(slowest.Seconds), shrink)
}

// hotKeyOf returns the hottest key, if it has over half as many records as the
// reducer read. After a combiner, the mappers' keys no longer tell that.
func (p *Profile) hotKeyOf(reducer Task) (_ HotKey, ok bool) {
	if p.Keys == nil || len(p.Keys.Keys) == 0 || p.Counts.CombineInput > 0 {
		return HotKey{}, false
	}
	hot := p.Keys.Keys[0]
	return hot, 2*hot.Records > reducer.In
}

func (p *Profile) adviseOnTinyTasks() string {
	mapping := p.PhaseSeconds("map")
	if p.BatchesFiles || p.MapTasks < manyTasks || p.Counts.MapInputBytes/int64(p.MapTasks) > tinyTask || mapping < p.Seconds/2 {
		return ""
	}
	each := show.Bytes(p.Counts.MapInputBytes / int64(p.MapTasks))
	if p.MapTasks > 2*p.InputFiles {
		return fmt.Sprintf("%s of about %s each took %s; make them larger with %s",
			show.Count(p.MapTasks, "map task"), each, p.took(mapping), p.spell("--split-size", "-D mapreduce.input.fileinputformat.split.minsize"))
	}
	return fmt.Sprintf("%s of about %s each took %s, as each is a map task of its own; %s",
		show.Count(p.InputFiles, "tiny file"), each, p.took(mapping),
		p.spell("give each mapper many of them with --batch-files",
			"join them with -inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat"))
}

func (p *Profile) adviseOnPasses() string {
	passes, merging := p.Shuffle.Passes, p.PhaseSeconds("shuffle")
	if len(passes) == 0 || merging < p.Seconds/6 {
		return ""
	}
	var rewritten int64
	for _, pass := range passes {
		rewritten += pass.Bytes
	}
	return fmt.Sprintf("%s were too many to merge at once in %s, so %s rewrote %s and took %s; raise --memory",
		show.Count(passes[0].RunsBefore, "run"), show.Bytes(p.Memory), show.Count(len(passes), "extra merge pass"), show.Bytes(rewritten), p.took(merging))
}
