package export

import (
	"strings"
	"testing"
)

const (
	pairs    = "CREATE TABLE t (a TEXT, b TEXT); CREATE TABLE one (a TEXT); CREATE TABLE counts (a TEXT, n INT)"
	allPairs = "SELECT GROUP_CONCAT(a, '|', IFNULL(b, 'NULL') ORDER BY HEX(a) SEPARATOR '/') FROM t"
)

func TestDialects(t *testing.T) {
	onEachServer(t, pairs, func(t *testing.T, d database) {
		for _, c := range []struct{ flags, part, want string }{
			{"--escaped", `a\tb\\t` + "\t" + `\r\n` + "\n" + `x\\N` + "\t\\N\n" + "y\t" + `\\N`, "a\tb\\t|\r\n/" + `x\N|NULL/y|\N`},
			{"--csv", "\"a,\"\"b\"\"\",\"c\r\nd\"\r\ne,\n", "a,\"b\"|c\r\nd/e|"},
			{"--csv -t ;", "12\" pizza;\"a;b\"\n", `12" pizza|a;b`},
			{"--raw", "A\tb\n" + `\n` + "\t" + `\\N` + "\n" + `c\t` + "\t" + `"x""y"`, `A|b/\n|\\N/c\t|"x""y"`},
			{"--raw -t ,", `"a",b`, `"a"|b`},
			{"--header", "a\tcount\nx\t1\n", "x|1"},
			{"--header --csv --columns b,a", "a,b\nx,y\n", "y|x"},
			// Without a flag: all that `run` cannot have quoted or escaped.
			{"", `"Hello` + "\t" + `"word,"` + "\n" + `C:\Users\tom` + "\t" + `{"a":"\n"}`, `"Hello|"word,"/C:\Users\tom|{"a":"\n"}`},
		} {
			d.exec("DELETE FROM t")
			must(t, d.export(append(strings.Fields(c.flags), output(t, c.part))...))
			d.want(allPairs, c.want)
		}
	})
}

func TestEveryPartHasItsHeaderAndGoesByItsName(t *testing.T) {
	onEachServer(t, pairs, func(t *testing.T, d database) {
		must(t, d.export("--header", writeTree(t, "_SUCCESS", "",
			"part-00000.csv.gz", gzipped(t, "a,b\n\"x,y\",1\n"), "part-00001.csv", "a,b\n", "part-00001_00001.csv", "a,b\nz,2\n", "part-00002.csv", "")))
		d.want(allPairs, "x,y|1/z|2")
	})
}

func TestWhatMayBeMisreadIsRefused(t *testing.T) {
	onEachServer(t, pairs, func(t *testing.T, d database) {
		for _, c := range []struct{ flags, part, want string }{
			{"", "x\ty\n" + `a\tb` + "\t1\n", `:2: column a (text): "a\\tb" may hold escapes`},
			{"", `a\\b` + "\t1\n", "may hold escapes"},
			{"", `"a\tb"` + "\t1\n", "may hold escapes"},
			{"", `{"a":"\\n"}` + "\t1\n", "may hold escapes"},
			{"", `"a""b"` + "\t1\n", "quotes"},
			{"-t ,", `"a",1`, "quotes"},
			{"-t ,", `"a,b",1`, "3 fields"},
			{"--table one", `"Paris, TX"`, "quotes"},
			{"", "A\tb\n", ":1: the line may be a header"},
			{"--header", "b\ta\n", "field 1 is called b, but would go to the column a"},
			{"--header --table counts", "x\t1\n", "so it is no header"},
			{"--header", "a\n", "1 field for 2 columns"},
			{"--escaped", `a\x` + "\t1\n", "has a backslash"},
			{"--escaped", "1\t" + `a\`, "has a backslash"},
			{"--csv", "\"a\nb\",1\nc\n", ":3: 1 field"},
			{"--csv", "a,1\n\"b,2\n", ":2: a quote is never closed"},
		} {
			wantError(t, d.export(append(strings.Fields(c.flags), output(t, c.part))...), c.want)
		}
		d.want(allPairs, "NULL")
	})
}
