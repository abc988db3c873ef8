package cluster

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime/debug"
	"slices"
	"testing"

	"linemill/engine/input"
	"linemill/sortx"
)

func TestSteeringMakesJavasHashThePartition(t *testing.T) {
	for _, key := range []string{"", "a", "\xff\x80\x00", "a longer key, whose hash wraps around"} {
		for _, partition := range []int{0, 1, 30, 31, sortx.MaxPartitions - 1} {
			hash := int32(1)
			for _, b := range steer([]byte(key), partition) {
				hash = 31*hash + int32(int8(b))
			}
			if int(hash) != partition {
				t.Errorf("%q goes to %d, want %d", key, hash, partition)
			}
		}
	}
}

func TestACutOffShuffleIsAnError(t *testing.T) {
	var sent bytes.Buffer
	s := &sender{out: &steeringWriter{out: bufio.NewWriter(&sent)}}
	if err := errors.Join(s.sendItem(0, &sortx.Item{Key: []byte("k\x00\x01"), Value: []byte("v"), Count: 300}), s.out.flush()); err != nil {
		t.Fatal(err)
	}
	for size := range sent.Len() + 1 {
		it, err := (&receiver{read: readPairs(bufio.NewReader(bytes.NewReader(sent.Bytes()[:size])))}).readItem()
		isRight := errors.Is(err, errGarbled)
		switch size {
		case 0:
			isRight = errors.Is(err, io.EOF)
		case sent.Len():
			isRight = err == nil && string(it.Key) == "k\x00\x01" && string(it.Value) == "v" && it.Count == 300
		}
		if !isRight {
			t.Errorf("%d of %d bytes give %v, %v", size, sent.Len(), it, err)
		}
	}
}

func TestOnlyFilesThatATaskCanTellApartAreShared(t *testing.T) {
	plan := Plan{TaskSize: 1, Work: "/.linemill-job-1"}
	for _, name := range []string{"logs/a", "/me/logs/a", "logs/a", "a", "hdfs://host:8020/b", "/logs/c.gz", "/logs/_d", "/e,f", "../g", "/other/a2"} {
		plan.Files = append(plan.Files, File{Name: name, Location: name, Size: 2})
	}
	plan.shareOnHadoop()
	var shared []string
	for _, f := range plan.Files {
		if f.IsShared {
			shared = append(shared, f.Name)
		}
	}
	if want := []string{"logs/a", "hdfs://host:8020/b", "/other/a2"}; !slices.Equal(shared, want) {
		t.Errorf("shared %q, want %q", shared, want)
	}
	for uri, want := range map[string]int{"hdfs://host/user/me/logs/a": 0, "hdfs://host/b": 4, "hdfs://host/.linemill-job-1/tickets/3": 3} {
		if f, err := plan.fileAt(uri); f != &plan.Files[want] {
			t.Errorf("%s is %v, %v; want file %d", uri, f, err, want)
		}
	}
}

func TestSplitsBeyondAReservationHaveNumbersOfTheirOwnAndNamesInOrder(t *testing.T) {
	plan := Plan{HasText: true, Files: []File{{Size: 15}, {Size: 0}, {Size: 5}, {Size: 30}}}
	plan.reserveNumbers(&input.Source{SplitSize: func(_, _ int64) int64 { return 10 }})
	var names []string
	numbers := map[int]bool{}
	for _, f := range []int{0, 2, 3} {
		r := plan.reservation(&plan.Files[f], 0)
		for i := range 12 {
			names, numbers[r.number(i)] = append(names, r.partName(i)+".gz"), true
		}
	}
	if len(numbers) != len(names) || !slices.IsSorted(names) || len(slices.Compact(names)) != len(numbers) {
		t.Errorf("%d numbers for the parts %q", len(numbers), names)
	}
}

func TestABinaryOfAnotherVersionIsUnfit(t *testing.T) {
	build := func(path, system, commit string) *debug.BuildInfo {
		settings := []debug.BuildSetting{{Key: "GOOS", Value: system}, {Key: "vcs.revision", Value: commit}}
		return &debug.BuildInfo{Main: debug.Module{Path: path, Version: "v1"}, Settings: settings}
	}
	for want, other := range map[string]*debug.BuildInfo{
		"":                                      build("linemill", "linux", "abc"),
		"is not linemill":                       build("other", "linux", "abc"),
		"is built for darwin, not for Linux":    build("linemill", "darwin", "abc"),
		"is version v1 def, but this is v1 abc": build("linemill", "linux", "def"),
	} {
		if got := whyUnusable(other, build("linemill", "darwin", "abc")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
