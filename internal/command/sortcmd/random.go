package sortcmd

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"

	"github.com/spf13/pflag"

	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/sortx/keys"
)

// randomFlags choose the order of -R.
type randomFlags struct {
	seed   *uint64
	source *string
}

func (r *randomFlags) addFlags(f *pflag.FlagSet) {
	f.Var(cmdline.SeedValue(func(seed uint64) { r.seed = &seed }), "seed", "make the order of -R the same for every run with this `N`")
	f.Var(&cmdline.Value{Parse: func(path string) error {
		if r.source != nil && *r.source != path {
			return errors.New("another random source is given too")
		}
		r.source = &path
		return nil
	}}, "random-source", "take that seed from the first 16 bytes of `FILE`")
}

// seedFor returns the seed of a set's random keys, given the command's own flags.
func (r *randomFlags) seedFor(set *table.Columns, global keys.Flags) (uint64, error) {
	switch {
	case r.seed != nil && r.source != nil:
		return 0, errors.New("--seed and --random-source are incompatible")
	case r.seed != nil && !set.IsRandom() && !global.Has(keys.Random):
		return 0, errors.New("--seed needs -R, or a key with the flag R")
	case r.seed != nil:
		return *r.seed, nil
	case r.source != nil && set.IsRandom(): // else GNU sort does not open it either
		return readSeed(*r.source)
	}
	return rand.Uint64(), nil
}

func readSeed(path string) (uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, fmt.Errorf("--random-source: %w", err)
	}
	defer file.Close() //nolint:errcheck // it is only read
	var start [16]byte // as many as GNU sort wants
	_, err = io.ReadFull(file, start[:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, fmt.Errorf("--random-source: %s has fewer than %d bytes", path, len(start))
	} else if err != nil {
		return 0, fmt.Errorf("--random-source: %w", err)
	}
	sum := sha256.Sum256(start[:])
	return binary.LittleEndian.Uint64(sum[:]), nil
}
