package bench

// These workloads have a part that could be left to one core: a decoder, the last
// merge, the starting of processes, or the reducer.

const (
	awkMapper  = `$AWK '{ for (i = 1; i <= NF; i++) print $i "\t1" }'`
	awkReducer = `$AWK -F '\t' '$1 != key { if (NR > 1) print key "\t" sum; key = $1 ""; sum = 0 } { sum += $2 } END { if (NR > 0) print key "\t" sum }'`

	bySteps = `--map "$MAPPER" --reduce "$REDUCER" `
)

func awkWordCount(run string) command {
	return command{run: run, mapper: awkMapper, reducer: awkReducer}
}

func pythonWordCount(run string) command {
	return command{run: run, mapper: `"$PYTHON" scripts/map.py`, reducer: `"$PYTHON" scripts/reduce.py`}
}

func stepsInPipeline(steps command) peer {
	return pipeline(`sh -c "$MAPPER" < in`, `sh -c "$REDUCER"`, steps)
}

func coreWorkloads() []Workload {
	awk := awkWordCount(linemillRun + bySteps + `in`)
	python := pythonWordCount(linemillRun + bySteps + `-n auto in`)
	slowToStart := python
	slowToStart.reducer = `"$PYTHON" scripts/slow_reduce.py`
	const zstdFrames = `split -a 4 -b 4194304 in frame. && zstd -qc frame.* > in.zst && rm frame.*`
	return []Workload{
		{
			Name: "gzip", FullSize: 400 * megabyte, input: weblog, prepare: `pigz -c < in > in.gz`,
			linemill: countStatuses(`in.gz`),
			peers: []peer{
				shell("pigz -dc", `pigz -dc in.gz > /dev/null`).needing("pigz").as(onlyTimed).atLeast(1),
				statusesByAwk,
			},
		},
		decompressing("bgzf", 400, "bgzip", `bgzip -@ "$CORES" -c < in > in.bgzf.gz`, "in.bgzf.gz"),
		decompressing("zstd", 400, "zstd", zstdFrames, "in.zst"),
		decompressing("bzip2", 100, "bzip2", `bzip2 -c < in > in.bz2`, "in.bz2"),

		busySort("bigspill", 3000, records, "-S 256M", ""),
		busySort("bigspill-1g", 3000, records, "-S 1G", ""),
		busySort("fewkeys", 900, intervals, ample, `-t "$TAB" -k6,6`),

		manyFiles("files", ``, shell("xargs -P", `find files -type f | xargs -P "$CORES" -n 1 $AWK 1`).as(onlyTimed).within(1.3), filesInPipeline),
		manyFiles("files-batched", `--batch-files `, filesInPipeline.atLeast(1)),

		{
			Name: "wordcount", FullSize: 100 * megabyte, input: text, linemill: awk,
			peers: []peer{stepsInPipeline(awk), {name: "floor", floor: loneReducer}},
		},
		{
			Name: "builtin", FullSize: 100 * megabyte, input: text,
			linemill: command{run: linemillRun + `--map @words --reduce @count in`},
			peers:    []peer{pipeline(`tr ' ' '\n' < in`, `uniq -c | $AWK '{ print $2 "\t" $1 }'`, command{})},
		},
		{
			Name: "python", FullSize: 100 * megabyte, input: text, needs: []string{"python3"}, linemill: python,
			peers: []peer{peer{name: "floor", floor: allCores}.within(1.12), stepsInPipeline(python)},
		},
		{
			Name: "slow-reducer", FullSize: 100 * megabyte, input: text, needs: []string{"python3"}, linemill: slowToStart,
			peers: []peer{peer{name: "floor", floor: allCores}.within(1.2)},
		},
	}
}

// countStatuses counts the lines of a web server's log by their ninth field.
func countStatuses(flags string) command {
	return command{run: linemillRun + `-t ' ' -k9,9 --reduce @count ` + flags}
}

var statusesByAwk = shell(Awk, `$AWK '{ n[$9]++ } END { for (status in n) print status "\t" n[status] }' in | "$SORT"`).as(onlyCompared)

// decompressing returns a workload on one compressed file that cores can share.
func decompressing(name string, megabytes int64, compressor, compress, file string) Workload {
	// Decoders run beside the workers, so one worker is not yet one core.
	alone := command{run: `$ON_ONE_CORE ` + countStatuses(`--workers 1 `+file).run}
	return Workload{
		Name: name, FullSize: megabytes * megabyte, input: weblog, needs: []string{compressor}, prepare: compress,
		linemill: countStatuses(`--workers 2 ` + file),
		peers:    []peer{running("one worker", alone).atLeast(1.7), statusesByAwk},
	}
}

// busySort returns a sort that is to keep nine tenths of the cores busy in each phase.
func busySort(name string, megabytes int64, input *dataset, memory, key string) Workload {
	return Workload{
		Name: name, FullSize: megabytes * megabyte, input: input, busyShare: 0.9,
		linemill: command{run: `exec ` + linemillSort + memory + ` ` + key + ` in`},
		peers:    []peer{shell(GNUSort, gnuSort+`-S 1G `+key+` in`).as(onlyCompared)},
	}
}

var filesInPipeline = pipeline(`cat files/* | $AWK 1`, `uniq -c`, command{})

// manyFiles returns a job on 15,000 files of 3 KB.
func manyFiles(name, flags string, peers ...peer) Workload {
	return Workload{
		Name: name, FullSize: 45 * megabyte, input: urls, prepare: cutInto("files", "3000"), peers: peers,
		linemill: command{run: linemillRun + flags + `--map "$AWK 1" --reduce 'uniq -c' files`},
	}
}

// cutInto returns a command that copies the input's lines to files of about so many bytes.
func cutInto(dir, bytes string) string {
	return `mkdir ` + dir + ` && $AWK -v size=` + bytes + ` '{ file = sprintf("` + dir + `/%07d", at / size); at += length($0) + 1 }
		file != last { if (NR > 1) close(last); last = file } { print > file }' in`
}
