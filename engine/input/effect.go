package input

// This file lets many goroutines find one cut in a format such as CSV.
//
// Whether a line break lies within quotes depends on all that stands before it, so the
// simple way reads the file from its start, on one goroutine, before a task can begin.
// But the cutter has only a few states. So a stretch can be read without knowing the
// state at its start, by trying each of them, and the results are then put together:
//
//	stretch     a,b⏎c,d⏎    e,"f⏎       g",h⏎"i j",k⏎
//	outside  →  outside     inside      outside
//	inside   →  inside      outside     outside
//
// The last stretch ends in one state whatever came before, as nearly any does that has a
// quoted field. So the file is read backwards from the wanted cut, and mostly just a page
// of it. Only where quotes are rare must all be read, and the workers share that.

import (
	"cmp"
	"io"
	"sync"
)

// An Automaton is a Cutter whose context is one of a few states. It is in state 0 at a cut.
type Automaton interface {
	Cutter
	// Effect returns what reading data would do. Many goroutines may call it at once.
	Effect(data []byte) Effect
	// Enter sets the state.
	Enter(state uint8)
}

// An Effect is the state after some text, for each state before it.
type Effect [3]uint8

var noEffect = Effect{0, 1, 2}

func (e Effect) then(next Effect) Effect { return Effect{next[e[0]], next[e[1]], next[e[2]]} }

// isSettled reports whether earlier text makes no difference.
func (e Effect) isSettled() bool { return e[0] == e[1] && e[1] == e[2] }

const (
	firstLook = 4 << 10
	// leastStretch takes longer to read than a goroutine takes to wake.
	leastStretch = 256 << 10
)

var effectBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// stateAt returns the state at offset to, given a cut at offset from.
func stateAt(file io.ReaderAt, a Automaton, from, to int64, goroutines int) (uint8, error) {
	near := max(to-firstLook, from)
	effect, err := readEffect(file, a, near, to)
	if err != nil || effect.isSettled() || near == from {
		return effect[0], err
	}
	stretches := max(min(int64(goroutines), (near-from)/leastStretch), 1)
	size := divideUp(near-from, stretches)
	effects, errs := make([]Effect, stretches), make([]error, stretches)
	var reading sync.WaitGroup
	for i := range stretches {
		reading.Go(func() { effects[i], errs[i] = readEffect(file, a, from+i*size, min(from+(i+1)*size, near)) })
	}
	reading.Wait()
	for i := stretches - 1; i >= 0; i-- {
		effect = effects[i].then(effect)
	}
	return effect[0], cmp.Or(errs...)
}

// readEffect reads a stretch from its end, until the rest makes no difference.
func readEffect(file io.ReaderAt, a Automaton, from, to int64) (Effect, error) {
	buffer := effectBuffers.Get().(*[64 << 10]byte)
	defer effectBuffers.Put(buffer)
	effect := noEffect
	for to > from && !effect.isSettled() {
		size := min(to-from, int64(len(buffer)))
		to -= size
		text, err := readAt(file, buffer[:size], to)
		if err != nil {
			return effect, err
		}
		effect = a.Effect(text).then(effect)
	}
	return effect, nil
}
