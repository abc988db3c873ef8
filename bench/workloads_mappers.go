package bench

// These workloads have the mappers that people write, which are slow to start: they
// import libraries, load a table, or wait for a JIT. linemill gets no flag to help it.

const (
	plainRun = `"$LINEMILL" run `
	mapOnly  = plainRun + `--map "$MAPPER" `
	mapToSum = mapOnly + `--reduce @sum `
	thenSum  = ` | ` + plainRun + `--reduce @sum`

	mapperAlone = `sh -c "$MAPPER"`
	inParallel  = `parallel --jobs "$CORES" --pipepart --block -1 --arg-file in `

	lookupMapper = `"$PYTHON" scripts/lookup.py users`
)

func mapperWorkloads() []Workload {
	java := summing("java", 250, purchases, `java -cp classes Days`, 1.2, "java", "javac")
	java.prepare = `javac -d classes scripts/Days.java`

	const grep = `grep '" 404 '`
	const slowMapper = `"$PYTHON" scripts/slow_map.py`

	lookup := func(run string) command { return command{run: run, mapper: lookupMapper} }
	firstCached := lookup(mapToSum + `--cache --cache-dir cache in`)
	firstCached.reset = emptyCache
	// Streaming runs a mapper in a directory of its own, and without a shell.
	const streaming = `"$LINEMILL" streaming -input in -output cities -numReduceTasks 0 -mapper "$PYTHON $PWD/scripts/lookup.py $PWD/users"`
	const thenPrint = ` && cat cities/part-* && rm -r cities`

	return []Workload{
		summing("pandas", 500, groups, `"$PYTHON" scripts/totals.py`, 1.5, "pandas"),
		summing("node", 300, events, `node scripts/filter.js`, 1.6, "node"),
		{
			Name: "grep", FullSize: 400 * megabyte, input: weblog, linemill: command{run: mapOnly + `in`, mapper: grep},
			peers: []peer{shell(Alone, grep+` in`).atLeast(1.4), gnuParallel(grep, `--keep-order "$MAPPER"`)},
		},
		{
			Name: "slow-lines", FullSize: 300_000, input: records, needs: []string{"python3"},
			linemill: command{run: mapOnly + `--splits "$CORES" in`, mapper: slowMapper},
			peers:    []peer{gnuParallel(slowMapper, `--keep-order "$MAPPER"`)},
		},
		java,
		summing("lookup", 250, purchases, lookupMapper, 1.35, "python3"),
		lookingUp("lookup-gzip", `gzip -1 < in > in.gz`, lookup(mapToSum+`in.gz`),
			running(Alone, lookup(`gzip -dc in.gz | `+mapperAlone+thenSum)).atLeast(1.2)),
		lookingUp("lookup-pipe", ``, lookup(`cat in in in in | `+mapToSum),
			running(Alone, lookup(`cat in in in in | `+mapperAlone+thenSum)).atLeast(1)),
		lookingUp("lookup-files", cutInto("files", `$((BYTES / 100 + 1))`), lookup(mapToSum+`--batch-files files`),
			running("one file", lookup(mapToSum+`in`)).within(1.1)),
		lookingUp("lookup-stream", ``, lookup(streaming+thenPrint),
			running("run", lookup(mapOnly+`-o cities in`+thenPrint)).within(1.1)),
		lookingUp("lookup-cache", ``, firstCached,
			running("no cache", lookup(mapToSum+`in`)).within(1.5)),
	}
}

// summing returns a workload that adds up what a mapper writes. The target is beside
// one mapper that reads the whole file.
func summing(name string, megabytes int64, input *dataset, mapper string, target float64, needs ...string) Workload {
	return Workload{
		Name: name, FullSize: megabytes * megabyte, input: input, needs: needs,
		linemill: command{run: mapToSum + `in`, mapper: mapper},
		peers: []peer{
			running(Alone, command{run: mapperAlone + ` < in` + thenSum, mapper: mapper}).atLeast(target),
			gnuParallel(mapper, `"$MAPPER"`+thenSum),
		},
	}
}

// lookingUp returns the lookup workload in another shape.
func lookingUp(name, prepare string, job command, baseline peer) Workload {
	return Workload{
		Name: name, FullSize: 250 * megabyte, input: purchases, needs: []string{"python3"},
		prepare: prepare, linemill: job, peers: []peer{baseline},
	}
}

// gnuParallel returns a peer that gives each core an equal share of the file.
func gnuParallel(mapper, rest string) peer {
	return running(Parallel, command{run: inParallel + rest, mapper: mapper}).needing("parallel").atLeast(1)
}
