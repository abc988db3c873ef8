package export

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"linemill/internal/export/dbtest"
)

// kept is what reads back, by field.
type kept = map[string]string

type valueCase struct {
	declared string
	kept     kept
	refused  []string
}

// Every field is either stored as the same value or refused by line.
func TestValuesAreKeptOrRefused(t *testing.T) {
	shared := []valueCase{
		{"INT", kept{"-7": "-7", "+007": "7", "3.00": "3", "1.2e+06": "1200000", "-0": "0", `\N`: "NULL"},
			[]string{"1.5", "15e-1", "", " 1", "1 ", "1x", "0x10", "1,000", "2147483648", "1e999", "1e99999", ".", "-"}},
		{"BIGINT UNSIGNED", kept{"1.8446744073709551615e19": "18446744073709551615"}, []string{"-1", "-0.1", "18446744073709551616"}},
		{"INT NOT NULL", kept{"0": "0"}, []string{`\N`}},
		{"INT AUTO_INCREMENT PRIMARY KEY", kept{"0": "0"}, []string{`\N`}},
		{"DECIMAL(5,2)", kept{"1.5": "1.50", "-.0500000": "-0.05"}, []string{"1.005", "1000", "1e-90", "1,5"}},
		{"FLOAT", kept{"0.1": "0.1", "0": "0"}, []string{"16777217", "0.123456789", "1e39", "1e-50"}},
		{"DOUBLE", kept{"0.1": "0.1", "0.10000000000000001": "0.1", "1e300": "1e300"},
			[]string{"9007199254740993", "0.33333333333333333333", "1e-400", "1e400", "nan", "inf", "0x1p2", "1_0"}},
		{"DOUBLE(6,2)", kept{"1.25": "1.25", "-0.01": "-0.01"}, []string{"1.255", "10000"}},
		{"DOUBLE(30,20)", kept{"0.1": "0.10000000000000000000"}, []string{"-0.01", "-1e-17"}},
		{"FLOAT(30,20)", kept{"-0.5": "-0.50000000000000000000"}, []string{"-1e-17"}},
		{"BIT(8)", kept{"1": "\x01", "255": "\xff"}, []string{"a", "256", "-1"}},
		{"BIT(64)", kept{"18446744073709551615": strings.Repeat("\xff", 8)}, []string{"18446744073709551616"}},
		{"YEAR", kept{"2024": "2024"}, []string{"69", "0", "1900", "2024.4"}},
		{"DATE", kept{"2024-02-29": "2024-02-29", "20240229": "2024-02-29", "2024/2/9": "2024-02-09", "2024-02-29 00:00:00": "2024-02-29"},
			[]string{"2023-02-29", "01/02/03", "24-01-02", "0000-00-00", "2024-00-01", "2024-01-02 10:00:00", ""}},
		{"DATETIME", kept{"2024-01-02T03:04:05.000": "2024-01-02 03:04:05", "2024-01-02 3:04": "2024-01-02 03:04:00", "0024-01-02": "0024-01-02 00:00:00"},
			[]string{"2024-01-02 03:04:05.5", "2024-01-02T03:04:05Z", "2024-01-02 03:04:05+02:00", "2024-01-02 24:00:00", "2016-12-31 23:59:60"}},
		{"DATETIME(3)", kept{"2024-01-02 03:04:05.120000000": "2024-01-02 03:04:05.120"}, []string{"2024-01-02 03:04:05.1234"}},
		{"TIMESTAMP NOT NULL", kept{"2024-01-02 03:04:05": "2024-01-02 03:04:05"}, []string{`\N`, "1960-01-01 00:00:00"}},
		{"TIME(1)", kept{"-100:02:03.5": "-100:02:03.5", "1:02": "01:02:00.0"}, []string{"12", "839:00:00", "01:02:03.45", "01:61:00"}},
		{"VARCHAR(3)", kept{"": "", "a ": "a ", "😀é": "😀é", `\x`: `\x`, "a\x00": "a\x00"}, []string{"abcd", "abc ", "\xe9"}},
		{"CHAR(3)", kept{" a": " a"}, []string{"a ", "abcd"}},
		{"TINYTEXT", kept{"NULL": "NULL"}, []string{strings.Repeat("é", 128), strings.Repeat("a", 255) + " "}},
		{"VARCHAR(3) CHARACTER SET latin1", kept{"é": "é"}, []string{"日", "\xe9"}},
		{"VARCHAR(3) CHARACTER SET utf8mb3", kept{"日": "日"}, []string{"😀"}},
		{"BINARY(2)", kept{"\xe9\x00": "\xe9\x00"}, []string{"a", "abc"}},
		{"VARBINARY(2)", kept{"\xff": "\xff"}, []string{"ab "}},
		{`ENUM('b','it''s','a,\\','1')`, kept{"it's": "it's", `a,\`: `a,\`, "1": "1"}, []string{"B", "b ", "2", ""}},
		{"SET('a','b')", kept{"": "", "b,a": "a,b"}, []string{"A", "3", "a,", "c"}},
	}
	own := map[*dbtest.Server][]valueCase{
		dbtest.MariaDB: {
			{"JSON", kept{`{"a": "\n"}`: `{"a": "\n"}`, "[0.33333333333333333333]": "[0.33333333333333333333]"}, []string{"{"}},
			{"INET6", kept{"2001:db8::1": "2001:db8::1"}, []string{"nowhere"}},
		},
		dbtest.MySQL: {
			{"JSON", kept{
				`{"a":"\n","b":{"a":"0.33333333333333333333"}}`: `{"a": "\n", "b": {"a": "0.33333333333333333333"}}`,
				`[18446744073709551615,-9223372036854775808]`:   `[18446744073709551615, -9223372036854775808]`,
				`[0.30000000000000004,1.10,1e23,"é","é",null]`:  `[0.30000000000000004, 1.1, 1e23, "é", "é", null]`,
			}, []string{
				"{", "", "1\x00 2", "\"\xe9\"", `"\ud800"`, `{"a":1,"\u0061":2}`, "1e-400", "1e400", "9007199254740993.0",
				`{"id":18446744073709551617}`, `[[],{"a":[-9223372036854775809]}]`, "[0.33333333333333333333]",
			}},
		},
	}
	onEachServer(t, "DO 0", func(t *testing.T, d database) {
		for _, c := range slices.Concat(shared, own[d.Server]) {
			t.Run(c.declared, func(t *testing.T) { c.check(database{t, d.Database}) })
		}
	})
}

func (c valueCase) check(d database) {
	d.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (v " + c.declared + ")")
	for _, field := range c.refused {
		if err := d.export(output(d, field+"\n")); err == nil || !strings.Contains(err.Error(), "part-00000:1: ") {
			d.Errorf("%q: got error %v, want one that names the line", field, err)
		}
	}
	d.want("SELECT COUNT(*) FROM t", "0")
	for field, want := range c.kept {
		d.exec("DELETE FROM t")
		must(d, d.export(output(d, field+"\n")))
		d.want("SELECT CONCAT(v) FROM t", want)
	}
}

func TestUnknownTypesAreRefused(t *testing.T) {
	for _, declared := range []string{"point", "vector(2)"} {
		t.Run(declared, func(t *testing.T) {
			onEachServer(t, "CREATE TABLE t (n INT)", func(t *testing.T, d database) {
				if _, err := d.DB.Exec("ALTER TABLE t ADD v " + declared); err != nil {
					t.Skipf("this version lacks the type: %v", err)
				}
				wantError(t, d.export(output(t, "1\t[1.0, 2]\n")), "column v has the type "+declared)
				must(t, d.export("--columns", "n", output(t, "2\n")))
				d.want("SELECT GROUP_CONCAT(n) FROM t WHERE v IS NULL", "2")
			})
		})
	}
}

func TestNumbersAgreeWithBigRat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-+]?([019]{1,5}\.?|[019]{0,5}\.[019]{1,5})([eE][-+]?[0-9])?`).Draw(t, "text")
		want, _ := new(big.Rat).SetString(text)
		places, _ := want.FloatPrec()
		if n, err := parseNumber(text); err != nil || fmt.Sprint(n) != want.FloatString(places) {
			t.Fatalf("got %v, %v; want %s", n, err, want.FloatString(places))
		}
	})
}
