package bench

// In these workloads DuckDB and Polars order their result as linemill does.

import "fmt"

// The inputs, as SQL sees them.
var (
	groupsTable = tableOf(plainCSV, []column{
		{"id1", varchar}, {"id2", varchar}, {"id3", varchar}, {"id4", integer}, {"id5", integer}, {"id6", integer},
		{"v1", integer}, {"v2", integer}, {"v3", double},
	}...)
	stationsTable  = tableOf(format{separator: ";"}, []column{{"station", varchar}, {"degrees", double}}...)
	paymentsTable  = tableOf(tsv, []column{{"id", varchar}, {"amount", money}, {"city", varchar}, {"note", varchar}}...)
	purchasesTable = tableOf(tsv, []column{{"id", varchar}, {"day", varchar}, {"amount", money}}...)
	ordersTable    = tableOf(quotedCSV, []column{{"id", varchar}, {"product", varchar}, {"note", varchar}, {"amount", money}}...)
	doublesTable   = tableOf(tsv, []column{{"id", varchar}, {"x", double}}...)
	eventsTable    = tableOf(jsonLines, []column{{"event", varchar}, {"amount", double}}...).writing(tsv)
	documentsTable = tableOf(jsonLines, []column{{"id", integer}, {"text", varchar}}...)

	// A join passes values on, so it need not parse them.
	purchasesAsText = tableOf(tsv, []column{{"id", varchar}, {"day", varchar}, {"amount", varchar}}...)
	usersTable      = tableOf(tsv, []column{{"id", varchar}, {"city", varchar}}...)
)

// linemill's results are exact, and most of its peers' are binary fractions. These
// filters bring both to one spelling.

// withoutTrailingZeros changes no number: a DECIMAL has more places than a sum needs.
const withoutTrailingZeros = `sed '/\./s/0*$//'`

// roundedFrom keeps seven digits of the numbers from a field on, far above the error of
// adding doubles. The odd offset moves a short decimal away from zero, and from a tie
// between two roundings.
func roundedFrom(field int) string {
	return fmt.Sprintf(`$AWK -F '[\t,;]' '{ for (i = %d; i <= NF; i++) $i = sprintf("%%.6e", $i + 0.7071067811865476); print }'`, field)
}

func tableWorkloads() []Workload {
	// byGroups compares a job on groups with a query.
	byGroups := func(name, flags, query string, target float64, normalise string) Workload {
		return comparing(name, 500, groups, linemillRun+`--csv `+flags+` in`, groupsTable.peers(query, target, normalise)...)
	}
	exactSums := tableOf(tsv, []column{{"id", varchar}, {"x", sqlType{duckDB: "DECIMAL(38, 16)"}}}...).
		duckDB(grouped("id", "sum(x)")).normalised(withoutTrailingZeros).as(onlyCompared)
	exactSums.name = "DuckDB, exact"
	// This is join <(sort) <(sort), but the shell waits for the sorts, and so counts their time.
	sortAndJoin := shell("sort + join", `rm -f left right; mkfifo left right; sorted() { `+gnuSort+ample+` -s -t "$TAB" -k1,1 "$1"; }
		sorted in > left & sorted users > right & "$JOIN" -t "$TAB" left right && wait`)
	sumByAwk := shell(Awk, `$AWK -F '\t' '{ sum[$3] += $2 } END { for (city in sum) printf "%s\t%.2f\n", city, sum[city] }' in | "$SORT"`)
	// The peers need not keep the rows' order, which spares them a sort.
	const listed = `SELECT * FROM t WHERE id IN (SELECT id FROM few)`
	list := tableOf(tsv, column{"id", varchar})
	semiJoin := comparing("semi", 500, purchases, `"$LINEMILL" join `+ample+` --semi -t "$TAB" in few`,
		purchasesAsText.duckDB(`CREATE VIEW few AS FROM `+list.readByDuckDB("few")+`; `+listed).normalised(sorted).atLeast(4),
		purchasesAsText.polars(`few = `+list.readByPolars("few")+`; `+listed).normalised(sorted))
	semiJoin.prepare = `$AWK 'NR % 100 == 1 { print $1 }' users > few`

	return []Workload{
		byGroups("onekey", `-k1,1 -r @sum=7`, grouped("id1", "sum(v1)"), 4, ""),
		byGroups("twokeys", `-k1,1 -k2,2 -r @sum=7`, grouped("id1, id2", "sum(v1)"), 3, ""),
		byGroups("sum-mean", `-k3,3 -r @sum=7,@mean=9`, grouped("id3", "sum(v1), avg(v3)"), 3, roundedFrom(3)),
		byGroups("max-min", `-k3,3 -r @max=7,@min=8`, grouped("id3", "max(v1), min(v2)"), 3, ""),
		byGroups("numeric-means", `-k4,4n -r @mean=7,@mean=8,@mean=9`, grouped("id4", "avg(v1), avg(v2), avg(v3)"), 3, roundedFrom(2)),
		byGroups("numeric-sums", `-k6,6n -r @sum=7,@sum=8,@sum=9`, grouped("id6", "sum(v1), sum(v2), sum(v3)"), 3, roundedFrom(4)),
		byGroups("median", `-k4,4n -k5,5n -r @median=9`, grouped("id4, id5", "median(v3)"), 1.5, roundedFrom(3)),
		byGroups("distinct", `-k1,1 -r @distinct=3`, grouped("id1", "count(DISTINCT id3)"), 2.5, ""),
		byGroups("sixkeys", `-k1,1 -k2,2 -k3,3 -k4,4n -k5,5n -k6,6n -r @sum=9,@count`,
			grouped("id1, id2, id3, id4, id5, id6", "sum(v3), count(*)"), 2, roundedFrom(7)),
		byGroups("where", `--where '9>=50' -k1,1 -r @sum=7`, `SELECT id1, sum(v1) FROM t WHERE v3 >= 50 GROUP BY id1 ORDER BY id1`, 3, ""),
		byGroups("stddev", `-k4,4n -k5,5n -r @stddev=9`, grouped("id4, id5", "stddev(v3)"), 0, roundedFrom(3)),
		byGroups("top-by-key", `-k3,3 -k9,9nr -r @top=2`,
			`SELECT * FROM t QUALIFY row_number() OVER (PARTITION BY id3 ORDER BY -v3, id1, id2) <= 2 ORDER BY id3, v3 DESC, id1, id2`, 2, roundedFrom(9)),
		comparing("top", 500, groups, linemillSort+ample+` --csv -k9,9nr --top 10 in`,
			groupsTable.peers(`SELECT * FROM t ORDER BY v3 DESC, id1, id2, id3 LIMIT 10`, 4, roundedFrom(9))...),

		comparing("stations", 540, stations, linemillRun+`-t ';' -k1,1 -r @min=2,@mean=2,@max=2 in`,
			stationsTable.peers(grouped("station", "min(degrees) AS low, avg(degrees) AS mean, max(degrees) AS high"), 4, roundedFrom(2))...),
		comparing("groupsum", 500, payments, linemillRun+`--map @fields=3,2 -r @sum in`,
			append([]peer{sumByAwk}, paymentsTable.peers(grouped("city", "sum(amount)"), 0, "")...)...),
		comparing("manykeys", 250, purchases, linemillRun+`-k1,1 -r @sum=3 in`,
			purchasesTable.peers(grouped("id", "sum(amount)"), 1.5, "")...),
		comparing("join", 250, purchases, `"$LINEMILL" join `+ample+` -t "$TAB" in users`,
			// A table's rowid keeps a key's rows in input order, and costs less than row_number().
			purchasesAsText.duckDB(`CREATE TEMP TABLE purchases AS FROM t;
				SELECT id, day, amount, city FROM purchases JOIN `+usersTable.readByDuckDB("users")+` USING (id) ORDER BY id, purchases.rowid`).atLeast(2),
			purchasesAsText.polars(`t = t.with_row_index('n'); users = `+usersTable.readByPolars("users")+`;
				SELECT id, day, amount, city FROM t JOIN users USING (id) ORDER BY id, n`),
			sortAndJoin.atLeast(4)),
		semiJoin,
		comparing("csvsum", 300, orders, linemillRun+`--csv -k2,2 -r @sum=4 in`,
			ordersTable.peers(grouped("product", "sum(amount)"), 1.5, "")...),
		comparing("doubles", 100, doubles, linemillRun+`-k1,1 -r @sum=2 in`,
			append(doublesTable.peers(grouped("id", "sum(x)"), 1.2, roundedFrom(2)), exactSums)...),
		comparing("jsonsum", 300, events, linemillRun+`-k .event -r @sum=.amount in`,
			eventsTable.peers(grouped("event", "sum(amount)"), 2, roundedFrom(2))...),
		comparing("dedup", 400, repeatedURLs, `"$LINEMILL" dedup `+ample+` in`,
			shell(Awk, `$AWK '!seen[$0]++' in`).atLeast(10)),
		// The ids rise, so the least one stands for the first row.
		comparing("dedup-documents", 400, documents, `"$LINEMILL" dedup `+ample+` -k .text in`,
			documentsTable.peers(`SELECT text, min(id) AS id FROM t GROUP BY text ORDER BY id`, 2.5, "")...),
	}
}
