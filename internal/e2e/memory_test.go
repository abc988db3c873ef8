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
func (s sandbox) expectWithin(args string, memory, allowance int) {
	s.Helper()
	// A child of this process would start with this process's peak as its own.
	command := fmt.Sprintf("GOMAXPROCS=16 /usr/bin/time -o peak -f %%M linemill %s --workers 16 --memory %dM > /dev/null 2>&1; echo $? $(cat peak)", args, memory)
	var status, kib int
	if _, err := fmt.Sscan(s.sh(command), &status, &kib); err != nil || status != 0 {
		s.Fatalf("%s: status %d, %v", args, status, err)
	}
	if peak, limit := kib>>10, memory+slack+allowance; peak > limit {
		s.Errorf("%s: %d MiB resident, over %d", args, peak, limit)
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
	for _, args := range []string{
		"sort many", "sort --count -k2,2n many", "sort -s -k1,1 hot", "sort empty", "dedup many",
		"run -m cat -c cat -r cat -n 50 many", "run -m @words -r @count many", "run -r @sum many", "run -r @median=2,@distinct=3 hot",
		"run -m cat --output-codec zstd many", "run --spill-codec zstd --output-codec gzip -n 3 hot",
		"join hot few", "join few hot",
	} {
		s.expectWithin(args, 16, 0)
	}
	for _, args := range []string{"join -a 2 few long", "sort long", "run -m cat -r @count long", "run -m cat -r cat long"} {
		s.expectWithin(args, 16, 3*longLine)
	}
}

func TestMemoryIsABoundForSixteenWorkers(t *testing.T) {
	const memory, longLine = 256, 24
	s := newMeasuringSandbox(t)
	s.writeRandomLines("many", 5_000_000)
	s.sh(fmt.Sprintf(`mkdir giants; (head -c %d /dev/zero | tr '\0' x; echo) > long; for i in $(seq 16); do ln long giants/$i; done`, longLine<<20))

	s.expectWithin("run -m cat -r cat -n auto --stats stats.json many", memory, 0)
	s.expect(`grep -c '"workers": 16,' stats.json; grep -q '"worker": 15,' stats.json && echo all ran`, "1\nall ran")
	s.expectWithin("sort -k2,2nr many", memory, 0)
	s.expectWithin("run -r @sum=2,@p95=2 many", memory, 0)
	s.expectWithin("run -m cat -r cat giants", memory, 3*longLine)
	s.expectWithin("sort -f giants/*", memory, 6*longLine)
}

func TestWhatGrowsWithTheInputCountsAsMemory(t *testing.T) {
	s := newMeasuringSandbox(t)
	s.sh(`mkdir files; seq 30000 | split -l 1 -a 4 - files/
		awk 'BEGIN { for (i = 0; i < 4000000; i++) printf "%d,", i % 10; print "end" }' > wide.csv
		awk 'BEGIN { for (i = 0; i < 3000; i++) printf "%030000d\n", i }' > keys`)
	s.expectWithin("run -r @count files", 16, 0)
	s.expectWithin("run -k2,2 -r @sum=3 wide.csv", 16, 3*8)
	s.expectWithin("run -n 2000 --partitioner @range keys", 16, 0)
	s.expect(`f=files; linemill run -S 16M -r @count $f $f $f $f $f $f $f $f 2>&1; true`, "too little for a list of 240,000 files", "--memory of at least")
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
