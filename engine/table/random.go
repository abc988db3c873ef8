package table

// This file is the flag R. A random key is a seeded hash of the key, and then the key
// itself. So equal keys stay together, and unequal ones never mix, even if their hashes
// are equal.

import (
	"encoding/binary"

	"linemill/sortx"
	"linemill/sortx/keys"
)

// IsRandom reports whether some key has the flag R.
func (s *Columns) IsRandom() bool {
	for _, k := range s.Keys {
		if k.Has(keys.Random) {
			return true
		}
	}
	return false
}

// A randomKeyer reads each key by itself, since a hash must cover all columns of one key
// and none of the next.
type randomKeyer struct {
	set     *Columns
	readers []*Reader
}

func newRandomKeyer(s *Columns) *randomKeyer {
	keyer := &randomKeyer{set: s}
	for _, k := range s.Keys {
		if k.Has(keys.Random) {
			k.Flags &^= keys.Random | keys.Reverse | keys.Version // R overrules V, as in GNU sort
		}
		keyer.readers = append(keyer.readers, (&Columns{Keys: []keys.Key{k}, Dialect: s.Dialect, Missing: s.Missing, path: s.path}).NewReader())
	}
	return keyer
}

func (r *randomKeyer) AppendKey(dst, record []byte) (_ []byte, shape sortx.KeyShape, err error) {
	const hashSize = 8
	first := len(dst)
	for i, reader := range r.readers {
		flags, start := r.set.Keys[i].Flags, len(dst)
		if flags.Has(keys.Random) {
			dst = append(dst, make([]byte, hashSize)...)
		}
		if dst, _, err = reader.AppendKey(dst, record); err != nil {
			return dst, shape, err
		}
		if flags.Has(keys.Random) {
			binary.BigEndian.PutUint64(dst[start:], hash(r.set.Seed, dst[start+hashSize:]))
			if flags.Has(keys.Reverse) {
				sortx.Reverse(dst[start:])
			}
		}
		if i == 0 || r.set.GroupsByAll {
			shape.Group = len(dst) - first
		}
	}
	return dst, shape, nil
}

// hash is the same on every machine, unlike those of package maphash, so that a seed
// names one order.
func hash(seed uint64, text []byte) uint64 {
	sum := Scramble(Scramble(seed) + uint64(len(text)))
	for ; len(text) > 8; text = text[8:] {
		sum = Scramble(sum ^ binary.LittleEndian.Uint64(text))
	}
	var last [8]byte
	copy(last[:], text)
	return Scramble(Scramble(sum ^ binary.LittleEndian.Uint64(last[:])))
}

// Scramble is one step of the generator SplitMix64. No two numbers give the same.
func Scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
