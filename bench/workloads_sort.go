package bench

const byAmount = ample + ` -t "$TAB" -k2,2n`

// sorted is the filter for a peer that writes the same lines in another order.
const sorted = gnuSort + `-S 1G`

func sortWorkloads() []Workload {
	const inOrder = `SELECT line FROM t ORDER BY line`
	linesTable := tableOf(wholeLines, column{"line", varchar})

	merge := sorting("merge", 500, urls, ample+` -m runs/*`, 3)
	merge.prepare = cutInto("runs", `$((BYTES / 16 + 1))`) + ` && for run in runs/*; do "$LINEMILL" sort -o "$run" "$run" || exit; done`
	source := sorting("source", 100, goSource, ample+` in`, 5)
	source.needs = []string{"go"}

	return []Workload{
		sorting("records", 1000, records, ample+` in`, 9, linesTable.peers(inOrder, 0, "")...),
		sorting("spill", 1000, records, `-S 100M in`, 6, linesTable.duckDB(`SET memory_limit = '450MB'; `+inOrder)),
		sorting("urls", 500, urls, ample+` in`, 7, linesTable.peers(inOrder, 0, "")...),
		sorting("backwards", 500, urls, ample+` -r in`, 6),
		merge,
		comparing("shuffle", 400, urls, `"$LINEMILL" shuffle `+ample+` --seed 1 in`, shell("shuf", `"$SHUF" in`).normalised(sorted).atLeast(4)),
		sorting("table", 500, payments, byAmount+` in`, 10, paymentsTable.peers(`SELECT * FROM t ORDER BY amount, id, city, note`, 0, "")...),
		source,
		comparing("count", 300, words, linemillSort+ample+` --count in`,
			running(Pipeline, command{run: gnuSort + ample + ` in | "$UNIQ" -c`}, command{run: `"$SORT" in | "$UNIQ" -c`}),
			linesTable.duckDB(`SELECT printf('%7d %s', count(*), line) FROM t GROUP BY line ORDER BY line`)),
		sorting("folded", 100, mixedCaseText, ample+` -f in`, 6),
		sorting("dictionary", 100, mixedCaseText, ample+` -df in`, 4),
		sorting("weblog", 400, weblog, ample+` -k7,7 in`, 7),
		sorting("documents", 400, documents, ample+` in`, 4.5),
		small("small-sort", linemillSort+`in`, 2),
		small("small-run", plainRun+`--map cat --reduce cat in`, 3),
	}
}

// sorting returns a workload that gives linemill and GNU sort the same arguments.
func sorting(name string, megabytes int64, input *dataset, arguments string, target float64, others ...peer) Workload {
	gnu := shell(GNUSort, gnuSort+arguments).atLeast(target)
	return comparing(name, megabytes, input, linemillSort+arguments, append([]peer{gnu}, others...)...)
}

// small returns a sort of 300 KB, which may take so many times GNU sort's time.
func small(name, run string, times float64) Workload {
	const repeat = 100
	return Workload{
		Name: name, input: fewRecords, linemill: command{run: run, repeat: repeat},
		peers: []peer{running(GNUSort, command{run: `"$SORT" in`, repeat: repeat}).within(times)},
	}
}
