package bench

import (
	"context"
	"embed"
	"hash/maphash"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

//go:embed scripts/*.py scripts/*.js scripts/*.java
var scripts embed.FS

// A workspace is a directory with one input. Neighbouring workloads on that input
// share it, with what was prepared and measured there.
type workspace struct {
	input     *dataset
	askedSize int64
	bytes     int64

	dir  string
	env  []string
	seed maphash.Seed

	prepared map[string]bool
	measured map[measurementKey]measurement
}

// workspaceFor returns the last workspace if its input is the right one, and else replaces it.
func (h *Harness) workspaceFor(ctx context.Context, input *dataset, size int64) (_ *workspace, err error) {
	if h.space != nil && h.space.input == input && h.space.askedSize == size {
		return h.space, nil
	}
	h.space = nil
	space := &workspace{
		input: input, askedSize: size, dir: filepath.Join(h.dir.Path, "work"), seed: h.seed,
		prepared: map[string]bool{}, measured: map[measurementKey]measurement{},
	}
	if err := os.RemoveAll(space.dir); err != nil {
		return nil, err
	}
	if err := os.CopyFS(space.dir, scripts); err != nil {
		return nil, err
	}
	if space.bytes, err = input.writeTo(ctx, space.dir, size); err != nil {
		return nil, err
	}
	space.env = append(slices.Clip(h.env), "BYTES="+strconv.FormatInt(space.bytes, 10))
	h.space = space
	return space, nil
}

// prepare runs a workload's untimed script, unless a neighbour has run it.
func (ws *workspace) prepare(ctx context.Context, s side, script string) error {
	if ws.prepared[script] {
		return nil
	}
	err := ws.untimed(ctx, s, script)
	ws.prepared[script] = err == nil
	return err
}

func (ws *workspace) path(name string) string { return filepath.Join(ws.dir, name) }
