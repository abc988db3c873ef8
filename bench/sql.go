package bench

// This file has the peers that take SQL. DuckDB and Polars run the same query on the
// same text file. Both are told its columns, and so spend no time on guessing them.

import (
	"fmt"
	"strings"
)

// An sqlType is a column's type, as each peer spells it.
type sqlType struct{ duckDB, polars string }

var (
	varchar = sqlType{"VARCHAR", "pl.String"}
	integer = sqlType{"INTEGER", "pl.Int32"}
	double  = sqlType{"DOUBLE", "pl.Float64"}
	money   = sqlType{"DECIMAL(18, 2)", "pl.Decimal(18, 2)"}
)

type column struct {
	name string
	sqlType
}

// A format is how rows are written as text, without a header.
type format struct{ separator, quote string }

var (
	tsv        = format{separator: "\t"}
	plainCSV   = format{separator: ","}
	quotedCSV  = format{separator: ",", quote: `"`}
	wholeLines = format{separator: "\x01"}
	jsonLines  = format{}
)

// An sqlTable is the file "in", which a query calls t.
type sqlTable struct {
	reads, writes format
	columns       []column
}

// tableOf returns a table whose queries write the format that they read.
func tableOf(f format, columns ...column) sqlTable { return sqlTable{f, f, columns} }

func (t sqlTable) writing(f format) sqlTable {
	t.writes = f
	return t
}

// peers returns DuckDB, with the target, and Polars. normalise may be "".
func (t sqlTable) peers(query string, target float64, normalise string) []peer {
	return []peer{t.duckDB(query).atLeast(target).normalised(normalise), t.polars(query).normalised(normalise)}
}

// duckDB returns a peer that writes the rows of a query. Other statements may come before the query.
func (t sqlTable) duckDB(query string) peer {
	options := `FORMAT json`
	if t.writes != jsonLines {
		options = fmt.Sprintf(`FORMAT csv, HEADER false, DELIMITER '%s', QUOTE '%s'`, t.writes.separator, t.writes.quote)
	}
	last := strings.LastIndex(query, ";") + 1
	return running(DuckDB, command{
		run: `duckdb -init /dev/null -batch -c "SET threads = $CORES; $QUERY"`,
		query: fmt.Sprintf(`SET temp_directory = 'duckdb'; CREATE VIEW t AS FROM %s; %s COPY (%s) TO '/dev/stdout' (%s)`,
			t.readByDuckDB("in"), query[:last], query[last:], options),
	}).needing("duckdb")
}

func (t sqlTable) readByDuckDB(file string) string {
	columns := t.schema(func(c column) string { return `'` + c.duckDB + `'` })
	if t.reads == jsonLines {
		return fmt.Sprintf(`read_json('%s', format = 'newline_delimited', columns = %s)`, file, columns)
	}
	return fmt.Sprintf(`read_csv('%s', columns = %s, header = false, auto_detect = false, delim = '%s', quote = '%s', escape = '%[4]s')`,
		file, columns, t.reads.separator, t.reads.quote)
}

// polars returns a peer that writes the rows of a query. Python statements may come before the query.
func (t sqlTable) polars(query string) peer {
	sink := `sink_ndjson(sys.stdout.buffer)`
	if t.writes != jsonLines {
		sink = fmt.Sprintf(`sink_csv(sys.stdout.buffer, include_header=False, separator=%q, quote_style='never')`, t.writes.separator)
	}
	last := strings.LastIndex(query, ";") + 1
	return running(Polars, command{
		run:   `POLARS_MAX_THREADS=$CORES "$PYTHON" -c "$QUERY"`,
		query: fmt.Sprintf(`import sys, polars as pl; t = %s; %s pl.sql(%q).%s`, t.readByPolars("in"), query[:last], strings.TrimSpace(query[last:]), sink),
	}).needing("polars")
}

func (t sqlTable) readByPolars(file string) string {
	columns := t.schema(func(c column) string { return c.polars })
	if t.reads == jsonLines {
		return fmt.Sprintf(`pl.scan_ndjson('%s', schema=%s)`, file, columns)
	}
	return fmt.Sprintf(`pl.scan_csv('%s', schema=%s, has_header=False, separator=%q, quote_char=%q or None)`,
		file, columns, t.reads.separator, t.reads.quote)
}

// schema writes {'name': type, ...}, which both peers read.
func (t sqlTable) schema(typeOf func(column) string) string {
	var entries []string
	for _, c := range t.columns {
		entries = append(entries, `'`+c.name+`': `+typeOf(c))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// grouped returns the query that writes some aggregates for each key, in the keys' order.
func grouped(keys, aggregates string) string {
	return fmt.Sprintf(`SELECT %s, %s FROM t GROUP BY %[1]s ORDER BY %[1]s`, keys, aggregates)
}
