package e2e

// These tests hold linemill to its memory bound, and to the system's limits.

import (
	"fmt"
	"os/exec"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
)

// slack is what docs/reliability.md allows on top of --memory, in MiB.
const slack = 32

func skipUnderRace(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector has memory of its own")
	}
}

func newMeasuringSandbox(t *testing.T) sandbox {
	skipUnderRace(t)
	if exec.Command("/usr/bin/time", "-f", "%M", "true").Run() != nil {
		t.Skip("needs GNU time, to measure resident memory")
	}
	return newSandbox(t)
}

// expectWithin runs a job as on sixteen cores, under a --memory and an allowance in MiB.
// The file "out" must then equal the output of answer, a script that may first rewrite it.
func (s sandbox) expectWithin(args string, memory, allowance int, answer string) {
	s.Helper()
	// A child of this process would start with this process's peak as its own.
	command := fmt.Sprintf("GOMAXPROCS=16 /usr/bin/time -o peak -f %%M linemill %s --workers 16 --memory %dM > out 2> /dev/null; echo $? $(cat peak)", args, memory)
	var status, kib int
	if _, err := fmt.Sscan(s.sh(command), &status, &kib); err != nil || status != 0 {
		s.Fatalf("%s: status %d, %v", args, status, err)
	}
	if peak, limit := kib>>10, memory+slack+allowance; peak > limit {
		s.Errorf("%s: %d MiB resident, over %d", args, peak, limit)
	}
	if difference := s.sh("(" + answer + ") > answer; cmp answer out 2>&1; true"); difference != "" {
		s.Errorf("%s: the output is not that of %s: %s", args, answer, difference)
	}
}

func (s sandbox) writeRandomLines(file string, lines int) {
	s.sh(`awk 'BEGIN { srand(1); for (i = 0; i < ` + strconv.Itoa(lines) + `; i++) printf "%d\t%d\t%050d\n", rand() * 1e9, i, i }' > ` + file)
}

func TestMemoryIsABound(t *testing.T) {
	const longLine = 40
	s := newMeasuringSandbox(t)
	s.writeRandomLines("many", 1_500_000)
	s.sh(`sed 's/^[0-9]*/hot/' many > hot; head -c 20000000 /dev/zero | tr '\0' '\n' > empty; printf 'hot 1\nhot 2\n' > few`)
	s.sh(fmt.Sprintf(`(cat in; head -c %d /dev/zero | tr '\0' x; echo; cat in) > long`, longLine<<20))
	for args, answer := range map[string]string{
		"sort many":                           "sort many",
		"sort --count -k2,2n many":            `sed 's/^/      1 /' many`,
		"sort -s -k1,1 hot":                   "cat hot",
		"sort empty":                          "cat empty",
		"dedup many":                          "cat many",
		"run -m cat -c cat -r cat -n 50 many": "sort -o out out; sort many",
		"run -m @words -r @count many":        `tr '\t' '\n' < many | sort | uniq -c | awk '{ print $2 "\t" $1 }'`,
		"run -r @sum many":                    sumsByKey("many", `sum "\t" sum`),
		"run -r @median=2,@distinct=3 hot":    `printf 'hot\t749999.5\t1500000\n'`,
		"run -m cat --output-codec zstd many": "linemill run -m cat out > plain; mv plain out; cat many",

		"run --spill-codec zstd --output-codec gzip -n 3 hot": "gzip -dc < out > plain; mv plain out; sort hot",

		"join hot few": `awk '{ print $1, $2, $3, 1; print $1, $2, $3, 2 }' hot`,
		"join few hot": `for n in 1 2; do awk -v n=$n '{ print $1, n, $2, $3 }' hot; done`,
	} {
		s.expectWithin(args, 16, 0, answer)
	}
	for args, answer := range map[string]string{
		"join -a 2 few long":        "sort long",
		"sort long":                 "sort long",
		"run -m cat -r @count long": `sort -u long | sed 's/[0-9]$/&\t2/; s/x$/&\t1/'`,
		"run -m cat -r cat long":    "sort long",
	} {
		s.expectWithin(args, 16, 3*longLine, answer)
	}
}

// sumsByKey is a script that adds up a file's second field by its first, and prints each key and an awk expression.
func sumsByKey(file, values string) string {
	row := `print key "\t" ` + values
	return "sort " + file + ` | awk '$1 "" != key { if (NR > 1) ` + row + `; key = $1 ""; sum = 0 } { sum += $2 } END { ` + row + ` }'`
}

func TestMergingKeepsToTheBound(t *testing.T) {
	const longLine = 12
	s := newMeasuringSandbox(t)
	s.sh(fmt.Sprintf(`mkdir plain packed giants
		seq -w 30000 > one; gzip < one > one.gz
		for i in $(seq 300); do ln one plain/$i; ln one.gz packed/$i.gz; done
		for i in $(seq 10 25); do (cat one; head -c %d /dev/zero | tr '\0' x; echo " $i"; echo y $i) > giants/$i; done`, longLine<<20))
	const eachOften = `awk '{ for (i = 0; i < 300; i++) print }' one`
	s.expectWithin("sort -m plain/*", 16, 0, eachOften)
	s.expectWithin("sort -m packed/*", 16, 0, eachOften)
	s.expectWithin("sort -m giants/*", 16, 3*longLine, "sort -m giants/*")
	s.expectWithin("sort -m giants/*", 64, 3*longLine, "sort -m giants/*")
	s.expectWithin("sort -m -u -f -k1,1 giants/*", 16, 6*longLine, "sort -m -u -f -k1,1 giants/*")
}

func TestMemoryIsABoundForSixteenWorkers(t *testing.T) {
	const memory, longLine = 256, 24
	s := newMeasuringSandbox(t)
	s.writeRandomLines("many", 5_000_000)
	s.sh(fmt.Sprintf(`mkdir giants; (head -c %d /dev/zero | tr '\0' x; echo) > long; for i in $(seq 16); do ln long giants/$i; done`, longLine<<20))

	s.expectWithin("run -m cat -r cat -n auto --stats stats.json many", memory, 0, "sort many")
	s.expect(`grep -c '"workers": 16,' stats.json; grep -q '"worker": 15,' stats.json && echo all ran`, "1\nall ran")
	s.expectWithin("sort -k2,2nr many", memory, 0, "tac many")
	s.expectWithin("run -r @sum=2,@p95=2 many", memory, 0, "cut -f 1,2 out > sums; mv sums out; "+sumsByKey("many", "sum"))
	s.expectWithin("run -m cat -r cat giants", memory, 3*longLine, "cat giants/*")
	s.expectWithin("dedup -k1,1 giants", memory, 6*longLine, "cat long")
	s.expectWithin("shuffle giants", memory, 3*longLine, "cat giants/*")
	s.expectWithin("run -k1,1 -k1,1b -r @top=1 giants", memory, 3*longLine, "cat long")
	s.expectWithin("join --semi giants long", memory, 6*longLine, "cat giants/*")
	s.expectWithin("run -r @least=1 giants", memory, 6*longLine, "paste long long")
	s.expectWithin("sort -f giants/*", memory, 6*longLine, "cat giants/*")
}

func TestWhatGrowsWithTheInputCountsAsMemory(t *testing.T) {
	s := newMeasuringSandbox(t)
	s.sh(`mkdir files; seq 30000 | split -l 1 -a 4 - files/
		awk 'BEGIN { for (i = 0; i < 4000000; i++) printf "%d,", i % 10; print "end" }' > wide.csv
		awk 'BEGIN { for (i = 0; i < 3000; i++) printf "%030000d\n", i }' > keys`)
	s.expectWithin("run -r @count files", 16, 0, `seq 30000 | sort | awk '{ print $1 "\t1" }'`)
	s.expectWithin("run -k2,2 -r @sum=3 wide.csv", 16, 3*8, "echo 1,2")
	s.expectWithin("run -n 2000 --partitioner @range keys", 16, 0, "cat keys")
	s.expect(`f=files; linemill run -S 16M -r @count $f $f $f $f $f $f $f $f 2>&1; true`, "too little for a list of 240,000 files", "--memory of at least")
}

func TestAHeaderIsHeldOnce(t *testing.T) {
	const header = 60 // MiB, so that a second copy would not fit in the slack
	s := newMeasuringSandbox(t)
	s.sh(fmt.Sprintf(`(yes '##contig=<ID=x>' | head -c %d; printf '#CHROM\tPOS\n') > header
		printf 'b\t1\na\t2\n' > rows; cat header rows > t.vcf; gzip -1 < t.vcf > t.vcf.gz
		mkdir same; for i in 1 2 3 4; do ln t.vcf same/$i.vcf; done`, header<<20))
	for args, answer := range map[string]string{
		"sort --header -k CHROM t.vcf":          "cat header; sort rows",
		"sort --header -k CHROM t.vcf.gz":       "cat header; sort rows",
		"sort --header -k CHROM -u same/*":      "cat header; sort rows",
		"dedup --header -k CHROM same/*":        "cat t.vcf",
		"run --header -m 'tail -n 2' same/*":    "cat rows rows rows rows",
		"run --header -k CHROM -r @count t.vcf": `printf 'CHROM\tcount\na\t1\nb\t1\n'`,
	} {
		s.expectWithin(args, 16, header, answer)
	}
	s.expectWithin("sort --header -k CHROM < t.vcf", 16, header, "cat header; sort rows")
}

func TestUnderALimitOnAddressSpace(t *testing.T) {
	skipUnderRace(t)
	s := newSandbox(t)
	s.writeRandomLines("many", 1_000_000)
	want := s.sh("sort many | cksum")
	for _, limit := range []string{"-v 4000000", "-d 1000000", "-d 400000"} {
		s.expect("ulimit "+limit+"; linemill sort -S 8G --workers 16 many | cksum", want)
		s.expect("ulimit "+limit+"; cat many | linemill run -j 16 -m cat -r cat --split-size 1M | cksum", want)
	}
}
