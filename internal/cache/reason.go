package cache

// This file says why tasks ran. Nothing in it decides whether they do.

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"linemill/engine"
	"linemill/internal/cache/store"
	"linemill/internal/observe/profile"
)

// A summary counts the job's tasks as they end. It also remembers the earliest task that
// ran and the earliest that was not kept, whose reasons are the ones shown.
type summary struct {
	profile.Cache
	firstRun, firstUnkept engine.Task
}

func (c *Cache) count(t *task, outcome engine.CacheOutcome) {
	if outcome == engine.Failed {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	summary, counts := &c.summary, &c.summary.Reduce
	if t.Phase == engine.Mapping {
		counts, c.mapResults[t.Number] = &summary.Map, t.resultKey
	}
	if outcome == engine.Reused {
		counts.Reused++
		if t.caveat != "" && (summary.Caveat == "" || t.caveat < summary.Caveat) { // the same one, in whatever order tasks end
			summary.Caveat = t.caveat
		}
		return
	}
	counts.Run++
	precedes := func(other engine.Task) bool { return t.Phase == other.Phase && t.Number < other.Number }
	if t.whyNotKept == nil && (summary.Reason == "" || precedes(summary.firstRun)) {
		summary.Reason, summary.firstRun = cmp.Or(t.reason, "an entry could not be loaded"), t.Task
	}
	if t.whyNotKept != nil {
		if summary.Unkept == 0 || precedes(summary.firstUnkept) {
			summary.UnkeptReason, summary.firstUnkept = t.whyNotKept.Error(), t.Task
		}
		summary.Unkept++
	}
}

// Summary returns what the cache has done for the job so far.
func (c *Cache) Summary() profile.Cache {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.summary.Cache
}

func lostEntry(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "an entry had been dropped from the cache"
	}
	return "an entry was damaged"
}

func (t *task) newInput() string {
	if t.Split == nil {
		return "no result was kept for this map output"
	}
	return "no result was kept for " + t.Split.File.Name() + " as it is now"
}

// changedVariable names the first of the variables whose mark differs.
func changedVariable(names []string, before, now marks) string {
	for i, name := range names {
		if len(names) == 1 || before[i%len(before)] != now[i%len(now)] {
			return "the variable " + name + " changed"
		}
	}
	return "a variable changed"
}

// compareSettings names a setting that differs from the last job's in this directory, and
// records this job as the last. It returns "" if some earlier job had exactly these settings.
func (c *Cache) compareSettings(kind engine.Phase, key store.Key, settings []Setting) string {
	_, err := c.store.Read(key)
	areKnown := err == nil
	// Three bytes of a digest show that a value has changed, and are too few to reveal it.
	var record strings.Builder
	for _, s := range settings {
		record.WriteString(s.Name + "=" + newDigest("setting", s.Name, s.Value).key().String()[:6] + "\x00")
	}
	lastKey := newDigest("last settings", kind.String(), c.files.Dir).key()
	last, err := c.store.Read(lastKey)
	if !areKnown || string(last) != record.String() {
		_, _ = c.store.Write(key, nil), c.store.Write(lastKey, []byte(record.String())) // only the next reason suffers
	}
	if areKnown {
		return ""
	}
	if err != nil {
		return "the job is new to the cache"
	}

	before, now := parseSettings(string(last)), parseSettings(record.String())
	var names []string
	for _, s := range settings {
		names = append(names, s.Name)
	}
	for _, name := range slices.Concat(names, slices.Sorted(maps.Keys(before))) {
		if before[name] != now[name] {
			return name + " changed"
		}
	}
	return ""
}

func parseSettings(record string) map[string]string {
	digests := map[string]string{}
	for setting := range strings.SplitSeq(record, "\x00") {
		name, digest, _ := strings.Cut(setting, "=")
		digests[name] = digest
	}
	return digests
}
