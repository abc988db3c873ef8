package dedup

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/ops"
	"linemill/engine/output"
	"linemill/engine/table"
	"linemill/sortx/keys"
)

func TestLongKeysWithEqualHashesAreToldApart(t *testing.T) {
	defer func(usual func([]byte) uint64) { hash = usual }(hash)
	hash = func(key []byte) uint64 { return uint64(len(key) % 2) }
	var lines []string
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("%d\t%s%d\n", i, strings.Repeat("x", i%3*longKey), i*i%11))
	}
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	file, _ := input.Stat(path)
	for _, keepsLast := range []bool{false, true} {
		best := map[string]int{}
		for i, line := range lines {
			if key := strings.Split(line, "\t")[1]; keepsLast || best[key] == 0 {
				best[key] = i + 1
			}
		}
		var got, want strings.Builder
		for _, number := range slices.Sorted(maps.Values(best)) {
			want.WriteString(lines[number-1])
		}
		columns := &table.Columns{Keys: []keys.Key{keys.Field(2)}, Dialect: table.Dialect{Syntax: table.Separated, Separator: '\t'}}
		stage := engine.Stage{Inputs: []engine.Input{{Source: &input.Source{Files: []input.File{file}}}}, Reducers: 1, Reducer: Reducer{Keys: columns, KeepsLast: keepsLast}}
		_, err := engine.Run(t.Context(), engine.Job{Stages: []engine.Stage{stage, ops.InInputOrder([]byte("\n"))}, Output: &output.Stream{To: &got}})
		if err != nil || got.String() != want.String() {
			t.Errorf("keeping the last: %t; got %d bytes, want %d; %v", keepsLast, got.Len(), want.Len(), err)
		}
	}
}
