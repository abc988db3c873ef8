package bench

// extraWorkloads are odd inputs, and linemill beside itself.
func extraWorkloads() []Workload {
	const plainSort, oneWorker = linemillSort + ample + ` in`, linemillSort + ample + ` --parallel 1 in`
	const spillCodec = linemillSort + `-S 100M in --spill-codec `

	return []Workload{
		sorting("sorted", 500, ascending, ample+` in`, 0),
		sorting("reversed", 500, descending, ample+` in`, 0),
		sorting("equal", 500, equal, ample+` in`, 0),
		sorting("longlines", 500, longLines, ample+` in`, 0),
		sorting("prefix", 500, sharedPrefix, ample+` in`, 0),
		comparing("pipe", 1000, records, `cat in | `+linemillSort+ample, shell("from a file", plainSort)),
		comparing("workers-records", 1000, records, plainSort, shell("one worker", oneWorker)),
		comparing("workers-table", 500, payments, linemillSort+byAmount+` in`, shell("one worker", linemillSort+byAmount+` --parallel 1 in`)),
		comparing("workers-urls", 500, urls, plainSort, shell("one worker", oneWorker)),
		comparing("codec-s2", 500, urls, spillCodec+"s2", shell("no codec", spillCodec+"none")),
		comparing("codec-zstd", 500, urls, spillCodec+"zstd", shell("no codec", spillCodec+"none")),
		comparing("codec-gzip", 500, urls, spillCodec+"gzip", shell("no codec", spillCodec+"none")),
		{
			Name: "gzipped", FullSize: 500 * megabyte, input: urls,
			prepare:  `"$LINEMILL" run --reducers 0 --output-codec gzip -o packed in`,
			linemill: command{run: `"$LINEMILL" run --map 'grep id=123' packed`},
			peers:    []peer{shell(Pipeline, `gzip -dc packed/part-* | grep id=123`)},
		},
	}
}
