package engine_test

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/command"
	"linemill/engine/input"
	"linemill/engine/ops"
	"linemill/engine/ops/aggregate"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
	"linemill/spill"
)

var jobs = flag.Int("jobs", 60, "how many random jobs to compare with the model")

// A story is a random job, of which a model can tell the output.
type story struct {
	files                                  []string
	mapper, combiner, partitioner, reducer string
	secondary, stable, shared              bool
	reducers                               int
}

const (
	swapFields = `awk -F '\t' '{ print $3 "\t" $2 "\t" $1 }'`
	// This combiner changes keys, so what it writes is no longer sorted.
	renameKeys = `tr a z`
	byLength   = `awk -v n="$1" '{ print length($0) % n }'`
)

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

func newStory(r *rand.Rand) (s story) {
	for range 1 + r.IntN(3) {
		var text strings.Builder
		for range r.IntN(1 << (4 + r.IntN(8))) {
			key := pick(r, "", "a", "a\x01", "b", "é", "a long key that many share ") + strings.Repeat("a", r.IntN(3)) + pick(r, "", fmt.Sprint(r.IntN(99)))
			fmt.Fprintf(&text, "%s\t%d\t%d\n", key, r.IntN(21)-10, r.IntN(3))
		}
		s.files = append(s.files, strings.TrimSuffix(text.String(), pick(r, "", "\n")))
	}
	s.mapper, s.reducers = pick(r, "", "", "cat", swapFields, "@words"), pick(r, 0, 1, 1, 2, 7)
	if s.reducers == 0 {
		return s
	}
	s.reducer = pick(r, "", "cat", "@count", "@first", "@sum")
	if s.reducer == "@sum" && (s.mapper == "@words" || s.mapper == swapFields) { // they leave no numbers
		s.reducer = "@count"
	}
	s.secondary, s.stable = r.IntN(3) == 0, r.IntN(3) == 0
	if s.aggregates() && (s.mapper == "@words" || s.mapper == swapFields) { // equal numbers might be spelled apart
		s.secondary = false
	}
	s.partitioner = pick(r, "", "", "", "@range", byLength)
	s.shared = s.reducers == 1 && s.partitioner == "" && r.IntN(2) == 0
	if s.reducer != "@count" && !s.stable {
		s.combiner = pick(r, "", "", renameKeys)
	}
	return s
}

func field(line string, i int) string { return append(strings.Split(line, "\t"), "", "")[i] }

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func (s story) aggregates() bool { return s.reducer == "@count" || s.reducer == "@sum" }

func (s story) keySet() *table.Columns {
	set := &table.Columns{Dialect: table.Dialect{Syntax: table.Separated, Separator: '\t'}, GroupsByAll: s.aggregates()}
	for _, spec := range []string{"1,1", "2,2nr"} {
		key, _ := keys.Parse(spec, false)
		if spec == "1,1" || s.secondary {
			set.Keys = append(set.Keys, key)
		}
	}
	return set
}

// model is MapReduce at its plainest. It returns each partition's output; for
// ranges, whose cuts it does not know, all as one.
func (s story) model() (parts []string) {
	var lines []string
	for _, text := range s.files {
		for line := range strings.Lines(text) {
			switch line = strings.TrimSuffix(line, "\n"); s.mapper {
			case "@words":
				lines = append(lines, strings.Fields(line)...)
			case swapFields:
				lines = append(lines, field(line, 2)+"\t"+field(line, 1)+"\t"+field(line, 0))
			default:
				lines = append(lines, line)
			}
		}
	}
	if s.reducers == 0 {
		return []string{s.reduce(lines)}
	}
	partitions := make([][]string, s.reducers)
	hashed := sortx.Order{Partitions: s.reducers, NewKeyer: s.keySet().NewKeyer}
	for _, line := range lines {
		if s.combiner == renameKeys {
			line = strings.ReplaceAll(line, "a", "z")
		}
		p, _ := hashed.PartitionOf([]byte(line))
		switch s.partitioner {
		case byLength:
			p = len(line) % s.reducers
		case "@range":
			p = 0
		}
		partitions[p] = append(partitions[p], line)
	}
	for _, lines := range partitions {
		slices.SortStableFunc(lines, s.compare)
		parts = append(parts, s.reduce(lines))
	}
	return parts
}

func (s story) compare(a, b string) int {
	order := cmp.Compare(field(a, 0), field(b, 0))
	if s.secondary {
		order = cmp.Or(order, cmp.Compare(number(field(b, 1)), number(field(a, 1))))
	}
	if !s.stable {
		order = cmp.Or(order, cmp.Compare(a, b))
	}
	return order
}

func (s story) reduce(lines []string) string {
	var out strings.Builder
	for len(lines) > 0 {
		key, n, sum := field(lines[0], 0), 0, [2]int{}
		inGroup := func(line string) bool {
			return field(line, 0) == key && (!s.secondary || !s.aggregates() || field(line, 1) == field(lines[0], 1))
		}
		for ; n < len(lines) && inGroup(lines[n]); n++ {
			sum[0], sum[1] = sum[0]+number(field(lines[n], 1)), sum[1]+number(field(lines[n], 2))
		}
		switch {
		case s.reducer == "@count" && s.secondary:
			fmt.Fprintf(&out, "%s\t%s\t%d\n", key, field(lines[0], 1), n)
		case s.reducer == "@count":
			fmt.Fprintf(&out, "%s\t%d\n", key, n)
		case s.reducer == "@sum" && s.secondary:
			fmt.Fprintf(&out, "%s\t%s\t%d\n", key, field(lines[0], 1), sum[1])
		case s.reducer == "@sum":
			fmt.Fprintf(&out, "%s\t%d\t%d\n", key, sum[0], sum[1])
		case s.reducer == "@first":
			fmt.Fprintln(&out, lines[0])
		default:
			fmt.Fprintln(&out, strings.Join(lines[:n], "\n"))
		}
		lines = lines[n:]
	}
	return out.String()
}

// job returns the story's job, with an input for each source.
func (s story) job(sources ...*input.Source) engine.Job {
	set := s.keySet()
	stage := engine.Stage{Reducers: s.reducers, SharesReducer: s.shared, Order: sortx.Order{NewKeyer: set.NewKeyer}, ByRanges: s.partitioner == "@range"}
	if s.stable {
		stage.Order.Ties = sortx.ByArrival
	}
	var mapper engine.Mapper
	if s.mapper == "@words" {
		mapper = ops.Map(ops.Words)
	} else if s.mapper != "" {
		mapper = command.Mapper{Command: proc.Shell(s.mapper)}
	}
	for _, source := range sources {
		stage.Inputs = append(stage.Inputs, engine.Input{Source: source, Mapper: mapper})
	}
	if s.combiner != "" {
		stage.Combiners = []engine.Reducer{command.Reducer{Command: proc.Shell(s.combiner)}}
	}
	if s.partitioner == byLength {
		stage.Partitioner = command.Partitioner{Command: proc.Shell(byLength)}
	}
	switch s.reducer {
	case "@count", "@sum":
		results, _ := aggregate.ParseResults(s.reducer, false)
		stage.Reducer = aggregate.Reducer{Keys: set, Results: results, IsStable: s.stable}
	case "@first":
		stage.Reducer = ops.First(1, record.Lines.Terminator())
	case "cat":
		stage.Reducer = command.Reducer{Command: proc.Shell("cat")}
	}
	job := engine.Job{Stages: []engine.Stage{stage}}
	job.Setup = func(engine.Task) (engine.Environment, error) {
		return engine.Environment{Env: []string{"LC_ALL=C"}}, nil
	}
	return job
}

// sourceOf writes files, each with a codec, and returns them cut at the given size.
func sourceOf(t testing.TB, texts []string, codecOf func() codec.Codec, splitSize int64) *input.Source {
	source := &input.Source{
		SplitSize: func(_, _ int64) int64 { return splitSize },
	}
	dir := t.TempDir()
	for i, text := range texts {
		var packed bytes.Buffer
		c := codecOf()
		w, path := c.NewWriter(&packed, 1), filepath.Join(dir, fmt.Sprint(i, c.Suffix()))
		_, err := w.Write([]byte(text))
		if err = cmp.Or(err, w.Close(), os.WriteFile(path, packed.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		file, err := input.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		source.Files = append(source.Files, file)
	}
	return source
}

func readParts(t testing.TB, dir string) (parts []string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "part-*"))
	for _, path := range paths {
		part, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, string(part))
	}
	return parts
}

// A memoryCache keeps two results in three, by their tasks' input.
type memoryCache struct {
	saved  sync.Map
	opened atomic.Int64
}

type memoryEntry struct {
	cache  *memoryCache
	task   engine.Task
	input  strings.Builder
	result bytes.Buffer
}

func (k *memoryCache) Open(_ context.Context, task engine.Task, writeInput func(io.Writer) error) engine.CacheEntry {
	kept := &memoryEntry{cache: k, task: task}
	if err := writeInput(&kept.input); err != nil {
		panic(err)
	}
	return kept
}

func (k *memoryEntry) Saved() *io.SectionReader {
	saved, ok := k.cache.saved.Load(k.input.String())
	if !ok {
		return nil
	}
	return io.NewSectionReader(strings.NewReader(saved.(string)), 0, int64(len(saved.(string))))
}

func (k *memoryEntry) Disturbance() error { return nil }

func (k *memoryEntry) ForkExec(path string, argv []string, attr *syscall.ProcAttr) (int, error) {
	return syscall.ForkExec(path, argv, attr)
}

func (k *memoryEntry) NewResult() io.Writer {
	k.result.Reset()
	return &k.result
}

func (k *memoryEntry) Close(outcome engine.CacheOutcome) {
	if outcome == engine.Reused {
		k.cache.opened.Add(1)
	} else if outcome == engine.Ran && k.task.Number%3 != 1 {
		k.cache.saved.Store(k.input.String(), k.result.String())
	}
}

// randomSources returns the story's files as one input or two, cut at random.
func (s story) randomSources(t *testing.T, r *rand.Rand) (sources []*input.Source) {
	size := len(strings.Join(s.files, ""))
	for texts := range slices.Chunk(s.files, pick(r, 2, 3)) {
		codecOf := func() codec.Codec { return pick(r, codec.None, codec.None, codec.Gzip, codec.BGZF, codec.Zstd) }
		source := sourceOf(t, texts, codecOf, int64(1+size/pick(r, 1, 3, 12)))
		if r.IntN(5) == 0 {
			source.Batch = input.SmallFiles
		}
		sources = append(sources, source)
	}
	return sources
}

func TestRandomJobsGiveTheModelsBytesUnderAnyTuning(t *testing.T) {
	var spills, mostPasses, pooledRuns, reopened int
	for seed := range uint64(*jobs) {
		r := rand.New(rand.NewPCG(seed, 0))
		s := newStory(r)
		want, cache := s.model(), new(memoryCache)
		var firstParts []string
		var sources []*input.Source
		for round := range 4 {
			if round < 3 {
				sources = s.randomSources(t, r)
			}
			for i, source := range sources {
				sources[i] = source.Clone()
			}
			job, passes := s.job(sources...), 0
			job.Tuning = engine.Tuning{
				Workers: pick(r, 1, 2, 16), Memory: pick(r, 1<<10, 4<<10, 64<<10, 256<<20, 4<<30), Disk: spill.Dir(t.TempDir()),
				SpillCodec: pick(r, codec.None, codec.S2, codec.Zstd, codec.Gzip),
			}
			if round >= 2 { // the last round reopens most of what the one before it saved
				job.Cache = cache
			}
			job.Observe = func(event engine.Event) {
				switch e := event.(type) {
				case engine.RunWritten:
					if e.Spilled {
						spills++
					}
					if e.Pooled {
						pooledRuns++
					}
				case engine.PassMerged:
					passes++
				}
			}
			var stream strings.Builder
			dir := filepath.Join(t.TempDir(), "out")
			job.Output = &output.Dir{Path: dir}
			if round%2 == 1 {
				job.Output = &output.Stream{To: &stream}
			}
			if _, err := engine.Run(context.Background(), job); err != nil {
				t.Fatalf("seed %d, round %d: %v", seed, round, err)
			}
			mostPasses = max(mostPasses, passes)

			parts := readParts(t, dir)
			same := strings.Join(parts, "")+stream.String() == strings.Join(want, "")
			if round == 0 && s.partitioner == "@range" {
				firstParts = parts
			} else if round == 0 {
				firstParts = want
			}
			if round%2 == 0 && s.reducers > 0 {
				same = same && slices.Equal(parts, firstParts)
			}
			if !same {
				s.files = nil
				t.Fatalf("seed %d, round %d: wrong output of %+v under %+v", seed, round, s, job.Tuning)
			}
		}
		reopened += int(cache.opened.Load())
	}
	if spills == 0 || mostPasses < 2 || pooledRuns == 0 || reopened == 0 {
		t.Errorf("the jobs were too easy: %d spills, at most %d merge passes, %d pooled runs, %d reopened outputs", spills, mostPasses, pooledRuns, reopened)
	}
}
