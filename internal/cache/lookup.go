package cache

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"

	"linemill/internal/cache/depend"
	"linemill/internal/cache/store"
)

// A variant is one result of a task. It holds the digests of the result's dependencies,
// of the volatile variables that those name, and of the result itself.
type variant struct {
	Set, Variables, Result store.Key
	Marks                  marks // see digestVariables
	// The start times, in nanoseconds, of the job that made the variant and of the last that used it.
	Made, LastUse int64
}

type marks [64]byte

// maxVariants is how many versions of its scripts a task remembers, so that to undo
// an edit or to switch branches costs nothing.
const maxVariants = 8

// A keyedVariant is a variant with the key under which it is stored.
type keyedVariant struct {
	variant
	key store.Key
}

// readVariants returns a key's variants, the most recently used first.
func (c *Cache) readVariants(key store.Key) ([]variant, error) {
	data, err := c.store.Read(key)
	if err != nil {
		return nil, err
	}
	variants := make([]variant, len(data)/binary.Size(variant{}))
	_, err = binary.Decode(data, binary.LittleEndian, variants)
	return variants, err
}

// putFirst stores a variant as the task's most recently used.
func (t *task) putFirst(first keyedVariant) error {
	first.LastUse = t.cache.began.UnixNano()
	others, _ := t.cache.readVariants(first.key) // a damaged list is replaced
	others = slices.DeleteFunc(others, func(v variant) bool { return v.Set == first.Set && v.Variables == first.Variables })
	data, err := binary.Append(nil, binary.LittleEndian, append([]variant{first.variant}, others[:min(len(others), maxVariants-1)]...))
	if err != nil {
		return err
	}
	return t.cache.store.Write(first.key, data)
}

// addVariant stores the variant of the task's new result.
func (t *task) addVariant(set depend.Set, setKey store.Key) error {
	v := keyedVariant{variant{Set: setKey, Result: t.resultKey, Made: t.cache.began.UnixNano()}, t.key}
	v.Variables, v.Marks = t.digestVariables(set.Paths(depend.Variable))
	if set.MayDifferByTask() {
		v.key = t.keyWithName
	}
	return t.putFirst(v)
}

// lookUp opens a result that still holds, or else notes why there is none. The reason comes
// from the most recently used variant, so it names what has changed since the last job.
func (t *task) lookUp() {
	newSetting := t.phase.whatIsNew() // even on a hit, this records the job's settings
	var variants []keyedVariant
	for _, key := range []store.Key{t.key, t.keyWithName} {
		found, err := t.cache.readVariants(key)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.reason = lostEntry(err)
		}
		for _, v := range found {
			variants = append(variants, keyedVariant{v, key})
		}
	}
	slices.SortStableFunc(variants, func(a, b keyedVariant) int { return cmp.Compare(b.LastUse, a.LastUse) })

	for i, v := range variants {
		if v.Made == t.cache.began.UnixNano() {
			continue // an equal task of this job made it; to reuse it would depend on timing
		}
		change := t.tryVariant(v.variant)
		if change == "" {
			if i > 0 {
				_ = t.putFirst(v) // only the next reason suffers
			}
			return
		}
		t.reason = cmp.Or(t.reason, change)
	}
	t.reason = cmp.Or(t.reason, newSetting, t.newInput())
}

// tryVariant opens a variant's result, or returns the reason why it does not hold.
func (t *task) tryVariant(v variant) (change string) {
	verdict := t.phase.judge(v.Set)
	if verdict.change != "" {
		return verdict.change
	}
	if variables, marks := t.digestVariables(verdict.variables); variables != v.Variables {
		return changedVariable(verdict.variables, v.Marks, marks)
	}
	entry, err := t.cache.store.Get(v.Result)
	if err != nil {
		return lostEntry(err)
	}
	t.saved, t.resultKey, t.caveat = entry, v.Result, verdict.caveat
	return ""
}
