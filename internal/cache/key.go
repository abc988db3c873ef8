package cache

// This file works out the part of a task's identity that is known before it runs.

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/internal/cache/depend"
	"linemill/internal/cache/store"
	"linemill/internal/cache/watch"
)

// A digest makes a key. It starts with what the key is for, so no two kinds of entry share one.
type digest struct{ hash.Hash }

func newDigest(purpose string, texts ...string) digest {
	d := digest{sha256.New()}
	d.add(purpose)
	d.add(texts...)
	return d
}

// add puts each text's length before it, so that "ab", "c" differs from "a", "bc".
func (d digest) add(texts ...string) {
	for _, text := range texts {
		d.Write(append(binary.AppendUvarint(nil, uint64(len(text))), text...))
	}
}

func (d digest) key() store.Key { return store.Key(d.Sum(nil)) }

// buildDigest identifies this binary. Two builds of one version have different digests.
func buildDigest() (_ string, err error) {
	path := "/proc/self/exe" // which is this program even after an upgrade has replaced it
	if runtime.GOOS != "linux" {
		if path, err = os.Executable(); err != nil {
			return "", err
		}
	}
	program, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer program.Close()
	d := newDigest("build")
	_, err = io.Copy(d, program)
	return d.key().String(), err
}

// settingsOf returns all that the tasks of a phase have in common.
func (c *Cache) settingsOf(step Step, build string) []Setting {
	settings := append([]Setting{{"linemill itself", build}}, step.Settings...)
	if step.Commands == "" {
		return settings
	}
	descriptors, limits := watch.Inheritance()
	settings = append(settings,
		Setting{"the command", step.Commands},
		Setting{"the current directory", c.files.Dir},
		Setting{"the user", strconv.Itoa(os.Geteuid())},
		Setting{"which descriptors are open", descriptors},
		Setting{"a resource limit", limits},
		Setting{"whether commands can be watched", strconv.FormatBool(c.job.Watches)})
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		if name, value, _ := strings.Cut(variable, "="); !depend.IsVolatile(name) {
			settings = append(settings, Setting{"the variable " + name, value})
		}
	}
	return settings
}

// makeKey returns an error if the task's input cannot be known.
func (t *task) makeKey() (err error) {
	t.began = time.Now()
	var finder depend.Finder
	if t.input, err = t.digestInput(&finder); err != nil {
		return err
	}
	t.namedInInput = finder.Names()

	d := newDigest("task", t.phase.key.String(), t.input.String())
	t.env = t.cache.job.Env(t.Task)
	for _, variable := range t.env {
		if name, _, _ := strings.Cut(variable, "="); !depend.IsVolatile(name) {
			d.add(variable)
		}
	}
	if t.Phase == engine.Reducing {
		mapped := t.phase.mapped()
		if mapped == (store.Key{}) {
			return errors.New("a map task's result was not kept")
		}
		d.add(mapped.String())
	}
	t.key = d.key()
	path, _ := lookUpVariable(t.env, depend.InputVariable)
	d.add(path)
	t.keyWithName = d.key()
	return nil
}

func (t *task) digestInput(finder io.Writer) (store.Key, error) {
	d := newDigest("input")
	var to io.Writer = d
	if t.phase.Commands != "" {
		to = io.MultiWriter(d, finder)
	}
	if err := t.writeInput(to); err != nil {
		return store.Key{}, fmt.Errorf("the input of %v could not be read ahead of it", t.Task)
	}
	return d.key(), nil
}

// checkInput returns an error if the task's input has changed since its key was made.
func (t *task) checkInput() error {
	if t.Split == nil {
		return nil
	}
	mayHaveChanged := func(f input.File) bool {
		if !f.Info.Mode().IsRegular() { // a pipe was copied as it was first read
			return false
		}
		now, _ := os.Stat(f.Path)
		return !f.Info.Is(now) || depend.MayHaveChanged(f.Path, t.began)
	}
	if !mayHaveChanged(t.Split.File) && !slices.ContainsFunc(t.Split.Batch, mayHaveChanged) {
		return nil
	}
	if now, err := t.digestInput(io.Discard); err != nil || now != t.input {
		return fmt.Errorf("%s changed while a task ran", t.Split.File.Name())
	}
	return nil
}

// digestMapResults returns one digest of all map results, in order; or zero if one is not known.
func (c *Cache) digestMapResults() store.Key {
	c.mu.Lock()
	defer c.mu.Unlock()
	d := newDigest("map results")
	for _, number := range slices.Sorted(maps.Keys(c.mapResults)) {
		result := c.mapResults[number]
		if result == (store.Key{}) {
			return result
		}
		d.Write(result[:])
	}
	return d.key()
}

// digestVariables returns one digest of the named variables' values. marks has one byte of
// each variable's own digest, which is enough to tell the user which variable has changed.
func (t *task) digestVariables(names []string) (all store.Key, marks marks) {
	d := newDigest("variables")
	for i, name := range names {
		value, isSet := lookUpVariable(t.env, name)
		one := newDigest("variable", name, value, strconv.FormatBool(isSet)).key()
		d.Write(one[:])
		marks[i%len(marks)] ^= one[0]
	}
	return d.key(), marks
}

// lookUpVariable is [os.LookupEnv] for a task that gets env on top of this process's.
func lookUpVariable(env []string, name string) (value string, isSet bool) {
	for _, variable := range slices.Backward(env) {
		if value, isSet := strings.CutPrefix(variable, name+"="); isSet {
			return value, true
		}
	}
	return os.LookupEnv(name)
}
