package engine

import (
	"errors"
	"math"
	"syscall"
	"testing"
	"testing/fstest"

	"linemill/engine/input"
)

func TestTheTightestLimitSetsTheRoom(t *testing.T) {
	const mib, unlimited = 1 << 20, math.MaxInt
	for _, c := range []struct {
		address, data int
		overcommit    string
		want          Room
	}{
		{unlimited, unlimited, "0\n", Room{Bytes: unlimited}},
		{1000 * mib, unlimited, "0\n", Room{300 * mib, AddressLimit}},
		{1000 * mib, 200 * mib, "1\n", Room{150 * mib, DataLimit}},
		{1000 * mib, 200 * mib, "2\n", Room{100 * mib, StrictOvercommit}},
		{600 * mib, unlimited, "2\n", Room{0, AddressLimit}},
	} {
		proc := fstest.MapFS{
			"self/status":              {Data: []byte("VmSize:\t  716800 kB\nVmData:\t   51200 kB\n")},
			"meminfo":                  {Data: []byte("CommitLimit:  409600 kB\nCommitted_AS:  307200 kB\n")},
			"sys/vm/overcommit_memory": {Data: []byte(c.overcommit)},
		}
		limits := map[int]int{syscall.RLIMIT_AS: c.address, syscall.RLIMIT_DATA: c.data}
		if got := roomLeft(proc, func(resource int) int { return limits[resource] }); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestABudgetFitsTheRoomOrNamesTheLimit(t *testing.T) {
	plan := &Plan{job: Job{Stages: []Stage{{Inputs: []Input{{Source: new(input.Source)}}}}, Tuning: Tuning{Workers: 16, Memory: 8 << 30}}}
	b, err := newBudget(plan, Room{512 << 20, DataLimit})
	if err != nil || b.Memory != 64<<20 || b.Workers != 4 {
		t.Errorf("got %+v, %v", b, err)
	}
	_, err = newBudget(plan, Room{10 << 20, StrictOvercommit})
	if tooLow, ok := errors.AsType[*RoomError](err); !ok || tooLow.Limit != StrictOvercommit {
		t.Errorf("got %v", err)
	}
}
