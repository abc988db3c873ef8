package input_test

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	. "linemill/engine/input"
	"linemill/engine/record"
	"linemill/engine/table"
)

// The first split holds all chunks, and its task waits for the gate. The second task has
// the gate, as if its mapper had printed a giant line, and waits for input.
func TestTheGateCannotDeadlockWithAStreamsChunks(t *testing.T) {
	const memory, line = 1 << 10, "123456789\n"
	for lines := 90; lines <= memory/len(line); lines++ {
		file := writeFile(t, filepath.Join(t.TempDir(), "in.gz"), strings.Repeat(line, 2*lines))
		synctest.Test(t, func(t *testing.T) { // which fails if all goroutines are blocked
			ctx, gate := context.Background(), record.NewGate(len(line))
			passes := []*record.Pass{gate.NewPass(ctx), gate.NewPass(ctx)}
			meetGiant := func(pass *record.Pass) error {
				return record.Scan([]byte("a giant line\n"), 0, pass.Guard(record.Lines), record.Discard)
			}
			if err := meetGiant(passes[1]); err != nil {
				t.Fatal(err)
			}
			var tasks sync.WaitGroup
			err := sourceOf(t, table.Options{}, int64(lines*len(line)), file).Cut(ctx, CutOptions{Memory: memory}, func(split *Split) error {
				split.Giants, passes = passes[0], passes[1:]
				tasks.Go(func() {
					defer split.Giants.Release()
					defer split.Close()
					var read int64
					err := meetGiant(split.Giants)
					if err == nil {
						err = split.Scan(ctx, record.Count(&read, record.Discard), nil)
					}
					if err != nil || read != int64(lines) {
						t.Errorf("read %d lines of %d; %v", read, lines, err)
					}
				})
				return nil
			})
			if tasks.Wait(); err != nil {
				t.Fatal(err)
			}
		})
	}
}
