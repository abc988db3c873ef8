package cache

import (
	"os"
	"slices"
	"strings"
	"sync"

	"linemill/engine"
	"linemill/internal/cache/depend"
	"linemill/internal/cache/store"
)

// A phase holds what is worked out once for all map tasks, or for all reduce tasks.
type phase struct {
	Step
	cache *Cache
	key   store.Key // of its settings
	// namedFiles stand in for what the commands read, where they cannot be watched.
	namedFiles []string

	mapped    func() store.Key // see digestMapResults
	whatIsNew func() string    // see compareSettings

	verdicts sync.Map // from the key of a set of dependencies to a func() verdict
	saved    sync.Map // the keys of the sets that this job has stored
}

func (c *Cache) newPhase(kind engine.Phase, step Step, build string) *phase {
	settings := c.settingsOf(step, build)
	var namedFiles []string
	if !c.job.Watches {
		namedFiles = filesNamedIn(step.Commands)
		settings = append(settings, Setting{"which of the command's words are files", strings.Join(namedFiles, " ")})
	}
	d := newDigest("settings", kind.String())
	for _, s := range settings {
		d.add(s.Name, s.Value)
	}
	p := &phase{Step: step, cache: c, key: d.key(), namedFiles: namedFiles, mapped: sync.OnceValue(c.digestMapResults)}
	p.whatIsNew = sync.OnceValue(func() string { return c.compareSettings(kind, p.key, settings) })
	return p
}

// filesNamedIn returns the words of a command that are paths of files. The others may be
// secrets, and must not be stored as paths that were looked for in vain.
func filesNamedIn(command string) []string {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n'\"<>|&;()=", r) })
	return slices.DeleteFunc(words, func(word string) bool {
		_, err := os.Lstat(word)
		return err != nil
	})
}

// A verdict says whether a set of dependencies still holds.
type verdict struct {
	change    string // "" if it holds
	variables []string
	caveat    string
}

func (p *phase) judge(setKey store.Key) verdict {
	judge, _ := p.verdicts.LoadOrStore(setKey, sync.OnceValue(func() verdict {
		set, err := p.readSet(setKey)
		if err != nil {
			return verdict{change: lostEntry(err)}
		}
		return verdict{p.cache.files.Check(set), set.Paths(depend.Variable), strings.Join(set.Paths(depend.Caveat), "")}
	}))
	return judge.(func() verdict)()
}

func (p *phase) readSet(key store.Key) (depend.Set, error) {
	data, err := p.cache.store.Read(key)
	if err != nil {
		return nil, err
	}
	return depend.Decode(data)
}

// saveSet stores a set of dependencies, and returns its key.
func (p *phase) saveSet(set depend.Set) (store.Key, error) {
	data := set.Encode()
	key := newDigest("dependencies", string(data)).key()
	save, _ := p.saved.LoadOrStore(key, sync.OnceValue(func() error { return p.cache.store.Write(key, data) }))
	return key, save.(func() error)()
}
