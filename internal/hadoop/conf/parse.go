package conf

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"linemill/internal/hadoop/wire"
	"linemill/internal/observe"
)

// Parse reads the arguments that follow the streaming jar, and the -conf files
// that they name. Every error is a usage error, on which Hadoop exits with 1.
func Parse(args []string) (*Job, error) {
	l, err := scan(args)
	if err != nil {
		return nil, err
	}
	if l.has("help") || l.has("info") {
		return &Job{Help: true}, nil
	}
	if err := checkValues(l); err != nil {
		return nil, err
	}
	props, err := properties(l)
	if err != nil {
		return nil, err
	}
	job := &Job{
		Inputs:       l["input"],
		Output:       l.last("output"),
		FS:           cmp.Or(l.last("dfs"), l.last("fs")),
		Mapper:       cmp.Or(l.last("mapper"), props.Class("mapred.mapper.class")),
		Combiner:     cmp.Or(l.last("combiner"), props.Class("mapred.combiner.class")),
		Reducer:      cmp.Or(l.last("reducer"), props.Class("mapred.reducer.class")),
		InputFormat:  l.last("inputformat"),
		InputReader:  l.last("inputreader"),
		OutputFormat: l.last("outputformat"),
		Partitioner:  cmp.Or(l.last("partitioner"), props.Class("mapred.partitioner.class")),
		LazyOutput:   l.has("lazyOutput"),
		Tuning:       Tuning{l.last("workers"), l.last("memory"), l.last("temp-dir"), l.last("spill-codec")},
		Faults:       Faults{l.has("find-bad-line"), l.last("skip-bad-lines"), l.last("replay")},
		Watching:     observe.Options{Explain: l.has("explain"), Check: l.has("check"), Report: l.last("report"), Stats: l.last("stats")},
		Props:        props,
		cmdenv:       l["cmdenv"],
	}
	if l.last("reducer") == "NONE" {
		job.Reducer = ""
	}
	if job.Shipped, err = shipments(l, props); err != nil {
		return nil, err
	}
	job.Warnings = slices.Concat(mistyped(props), idleSettings(job, l), emptySeparators(l))
	return job, nil
}

// checkValues finds what is missing, and what an unset shell variable left empty.
func checkValues(l line) error {
	for _, name := range []string{"input", "output"} {
		if !l.has(name) {
			return fmt.Errorf("-%s is required; -help lists the options", name)
		}
	}
	for _, name := range []string{
		"input", "output", "fs", "dfs", "mapper", "combiner", "reducer", "file",
		"inputformat", "inputreader", "outputformat", "partitioner", "report", "stats",
	} {
		if slices.ContainsFunc(l[name], func(value string) bool { return strings.TrimSpace(value) == "" }) {
			return fmt.Errorf("-%s has an empty value; is a variable unset?", name)
		}
	}
	for _, name := range []string{"D", "jobconf", "cmdenv"} {
		for _, pair := range l[name] {
			if key, _, ok := strings.Cut(pair, "="); !ok || strings.TrimSpace(key) == "" {
				return fmt.Errorf("-%s %q: want NAME=VALUE, with no space around the =", name, pair)
			}
		}
	}
	return nil
}

// properties applies the sources of properties, from weakest to strongest.
func properties(l line) (*Properties, error) {
	p := &Properties{}
	if err := p.load(slices.Concat(l["conf"], l["additionalconfspec"])); err != nil {
		return nil, err
	}
	for _, pair := range slices.Concat(l["D"], l["jobconf"]) {
		name, value, _ := strings.Cut(pair, "=")
		p.Set(strings.TrimSpace(name), value)
	}
	if l.has("io") {
		encoding, err := wire.ParseEncoding(l.last("io"))
		if err != nil {
			return nil, fmt.Errorf("-io: %w", err)
		}
		for _, pipe := range []string{"map.input", "map.output", "reduce.input", "reduce.output"} {
			p.Set("stream."+pipe, string(encoding))
		}
	}
	if l.has("numReduceTasks") {
		count := l.last("numReduceTasks")
		if n, err := strconv.ParseInt(count, 10, 32); err != nil || n < 0 {
			return nil, fmt.Errorf("-numReduceTasks %q: want a whole number, 0 or more", count)
		}
		p.Set("mapreduce.job.reduces", count)
	}
	if l.last("reducer") == "NONE" {
		p.Set("mapreduce.job.reduces", "0")
	}
	// Read everything once, so that what cannot be expanded fails now.
	for _, name := range p.names() {
		p.Lookup(name)
	}
	p.Int(truncateLimit, -1, -1, math.MaxInt32)
	return p, p.Err()
}

func shipments(l line, p *Properties) ([]Shipment, error) {
	var all []Shipment
	for _, file := range l["file"] {
		all = append(all, Shipment{Source: file})
	}
	for _, from := range []struct {
		lists   []string
		archive bool
		option  string // set if it needs aliases
	}{
		{lists: l["files"]},
		{lists: l["archives"], archive: true},
		{lists: l["cacheFile"], option: "-cacheFile"},
		{lists: l["cacheArchive"], archive: true, option: "-cacheArchive"},
		{lists: []string{p.String("mapreduce.job.cache.files", "")}},
		{lists: []string{p.String("mapreduce.job.cache.archives", "")}, archive: true},
	} {
		for item := range strings.SplitSeq(strings.Join(from.lists, ","), ",") {
			if item == "" {
				continue
			}
			source, alias, _ := strings.Cut(item, "#")
			if from.option != "" && alias == "" {
				return nil, fmt.Errorf("%s %s needs a name for the tasks to use: write %s#NAME", from.option, item, source)
			}
			all = append(all, Shipment{source, alias, from.archive})
		}
	}
	return all, nil
}
