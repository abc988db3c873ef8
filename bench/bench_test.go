package bench

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

// measure runs a made-up workload twice, and returns the harness with its result.
func measure(t *testing.T, ours string, peers ...peer) (*Harness, Result) {
	t.Helper()
	h, err := NewHarness(Options{Runs: 2, TempDir: t.TempDir()})
	if err != nil {
		t.Skip(err)
	}
	r, err := h.Measure(t.Context(), comparing("test", 0, records, ours, peers...), 1000)
	if err != nil {
		t.Fatal(err)
	}
	return h, r
}

func TestOutputsAreCompared(t *testing.T) {
	for name, c := range map[string]struct {
		ours    string
		peer    peer
		failure string
	}{
		"equal":              {`cat in`, shell("peer", `cat < in`), ""},
		"different":          {`cat in`, shell("peer", `sed 1d in`), "outputs differ"},
		"checked once":       {`cat in`, shell("peer", `sed 1d in`).as(onlyCompared), "outputs differ"},
		"only timed":         {`cat in`, shell("peer", `true`).as(onlyTimed), ""},
		"a variant differs":  {`cat in`, peer{commands: []command{{run: `cat < in`}, {run: `true`}}}, "outputs differ"},
		"unsteady":           {`echo $$`, shell("peer", `true`).as(onlyTimed), "from one run to the next"},
		"failed":             {`cat in`, shell("peer", `cat in; echo broken >&2; exit 3`), "\nbroken"},
		"normalised":         {`echo 1.50`, shell("peer", `echo 1.5000`).normalised(withoutTrailingZeros), ""},
		"normalised, differ": {`echo 150`, shell("peer", `echo 1500`).normalised(withoutTrailingZeros), "outputs differ"},
	} {
		t.Run(name, func(t *testing.T) {
			_, r := measure(t, c.ours, c.peer)
			if !strings.Contains(r.Failed, c.failure) || (r.Failed == "") != (c.failure == "") || (r.Failed == "") != (len(r.Peers) == 1) {
				t.Errorf("failure %q with %d peers, want %q", r.Failed, len(r.Peers), c.failure)
			}
		})
	}
}

func TestEachSideRunsInARowAfterAnUntimedRun(t *testing.T) {
	h, r := measure(t, `printf L >> order`, shell("peer", `printf P >> order`), shell("check", `printf C >> order`).as(onlyCompared))
	order, err := os.ReadFile(h.space.path("order"))
	if string(order) != "LLLPPPC" || len(r.Linemill.Runs) != 2 || len(r.Peers[0].Runs) != 2 || r.Peers[1].Ratio != 0 {
		t.Errorf("ran %q (%v), with the result %+v", order, err, r)
	}
}

func TestPythonKeepsItsDefaults(t *testing.T) {
	t.Setenv("PYTHONUNBUFFERED", "1")
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	if _, r := measure(t, `echo "$PYTHONUNBUFFERED$PYTHONDONTWRITEBYTECODE"`, shell("peer", `echo`)); r.Failed != "" {
		t.Error(r.Failed)
	}
}

func TestMissingPeersAreSkipped(t *testing.T) {
	const reason = "no-such-program is not on PATH"
	absent := peer{needs: []string{"no-such-program"}}
	if _, r := measure(t, `true`, absent); r.Skipped != reason {
		t.Errorf("without its first peer: %+v", r)
	}
	if _, r := measure(t, `true`, shell("peer", `:`), absent); r.Skipped != "" || r.Peers[1].Skipped != reason {
		t.Errorf("without its second peer: %+v", r)
	}
}

func TestAPythonModuleMustImport(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if missing := firstMissing([]string{"pandas"}); missing != "pandas is not installed" {
		t.Errorf("without Python: %q", missing)
	}
}

func TestEveryNameSelectsOneWorkload(t *testing.T) {
	all, _ := Select([]string{"all"})
	for _, w := range all {
		if chosen, err := Select([]string{w.Name}); err != nil || len(chosen) != 1 {
			t.Errorf("%s selects %d workloads: %v", w.Name, len(chosen), err)
		}
	}
	usual, _ := Select(nil)
	if len(usual) != len(all)-len(Extra.Workloads()) || slices.ContainsFunc(usual, func(w Workload) bool { return w.Group == Extra }) {
		t.Errorf("no names select %d of %d workloads", len(usual), len(all))
	}
}

// The run reads for 6 s on two cores, and writes for 2 s on two and 2 s on one.
func TestBusyCoresByPhase(t *testing.T) {
	var readings timeline
	for tick := 1; tick < 20; tick++ {
		seconds := float64(tick) / 2
		readings = append(readings, reading{seconds, seconds + min(seconds, 8), seconds > 6})
	}
	got := readings.busyCores(reading{10, 18, true})
	if math.Abs(got.Reading-2)+math.Abs(got.Writing-1.5)+math.Abs(got.IdlestTenth-1) > 1e-9 {
		t.Errorf("got %+v, want 2, 1.5 and 1", got)
	}
	if short := readings[:3].busyCores(reading{2, 4, true}); short != nil {
		t.Errorf("three readings gave %+v", short)
	}
}

func TestOnOneCore(t *testing.T) {
	if missing := firstMissing([]string{"taskset", "nproc"}); missing != "" {
		t.Skip(missing)
	}
	if _, r := measure(t, `$ON_ONE_CORE env -u OMP_NUM_THREADS nproc`, shell("peer", `echo 1`)); r.Failed != "" {
		t.Error(r.Failed)
	}
}
