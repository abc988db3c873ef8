package bench

// These workloads run the Python word count on 30 files, with --cache.

const (
	uncached = linemillRun + bySteps + `-n auto `
	cached   = uncached + `--cache --cache-dir cache `

	emptyCache = `rm -rf cache`
	fillCache  = emptyCache + ` && ` + cached + `known`

	// mapperOnKnownFile starts the line that scripts/map.py writes to stderr for one of the 30 files.
	mapperOnKnownFile = "mapping known/"
)

func cacheWorkloads() []Workload {
	first := pythonWordCount(cached + `known`)
	first.reset = emptyCache

	again := pythonWordCount(cached + `known`)
	again.setup = fillCache

	edited := again
	edited.reset = `echo '# an edit' >> scripts/reduce.py`
	reducePhase := pythonWordCount(uncached + `--stats stats.json known`)
	reducePhase.phase = "reduce"

	newFile := pythonWordCount(cached + `known new`)
	newFile.setup = fillCache + ` && rm -rf filled && mv cache filled`
	newFile.reset = emptyCache + ` && cp -pR filled cache`

	return []Workload{
		caching("cache-first", first, false, running("no cache", pythonWordCount(uncached+`known`)).within(1.15)),
		caching("cache-again", again, true, running("first run", first).atLeast(30)),
		caching("cache-edit", edited, true, running("reduce phase", reducePhase).within(1.15)),
		caching("cache-newfile", newFile, true, running("no cache", pythonWordCount(uncached+`known new`))),
	}
}

func caching(name string, job command, reusesMappers bool, baseline peer) Workload {
	// The 31st file is the first with a word added to each line, since the cache goes by content.
	const addFile = ` && mkdir new && sed 's/$/ new/' known/0000000 > new/file`
	return Workload{
		Name: name, FullSize: 100 * megabyte, input: text, needs: []string{"python3"},
		prepare:  cutInto("known", `$((BYTES / 30 + 1))`) + addFile,
		linemill: job, reusesMappers: reusesMappers, peers: []peer{baseline},
	}
}
