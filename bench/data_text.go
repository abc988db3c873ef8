package bench

// This file has the inputs that are plain lines.

import (
	"bufio"
	"fmt"
	"math/rand/v2"
)

var (
	records = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		return func(line []byte) []byte {
			return appendRandom(append(appendRandom(line, r, alphanumeric, 10), ' '), r, alphanumeric, 88)
		}
	})

	// fewRecords is 300 KB at any size.
	fewRecords = &dataset{"in": func(w *bufio.Writer, _ int64) error { return (*records)["in"](w, 300_000) }}

	urls = lines(func(r *rand.Rand, _ int64) func([]byte) []byte { return newURLs(r) })

	// repeatedURLs draws from a pool of such a size that about half of the lines are repeats.
	repeatedURLs = lines(func(r *rand.Rand, size int64) func([]byte) []byte {
		source := rand.NewPCG(0, 0)
		appendURL := newURLs(rand.New(source))
		return func(line []byte) []byte {
			source.Seed(r.Uint64N(uint64(size/100+1)), 0)
			return appendURL(line)
		}
	})

	words = lines(func(r *rand.Rand, _ int64) func([]byte) []byte { return newVocabulary(r, vocabularySize).append })

	text = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		return newSentences(r, newVocabulary(r, vocabularySize).append)
	})

	// mixedCaseText has a capital letter in a third of its words.
	mixedCaseText = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		v := newVocabulary(r, vocabularySize)
		return newSentences(r, func(line []byte) []byte {
			start := len(line)
			line = v.append(line)
			if r.IntN(3) == 0 {
				line[start] -= 'a' - 'A'
			}
			return line
		})
	})

	ascending, descending = counting(1), counting(-1)

	equal = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		only := appendRandom(nil, r, alphanumeric, 99)
		return func(line []byte) []byte { return append(line, only...) }
	})

	longLines = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		return func(line []byte) []byte { return appendRandom(line, r, alphanumeric, 1e6-1) }
	})

	sharedPrefix = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		prefix := appendRandom(nil, r, alphanumeric, 10_000)
		return func(line []byte) []byte { return appendRandom(append(line, prefix...), r, alphanumeric, 20) }
	})
)

func newURLs(r *rand.Rand) func([]byte) []byte {
	hosts, sections, pages := newVocabulary(r, 200), newVocabulary(r, 50), newVocabulary(r, 50_000)
	return func(line []byte) []byte {
		line = append(hosts.append(append(line, "https://www."...)), ".example.com/"...)
		for range 1 + r.IntN(3) {
			line = append(sections.append(line), '/')
		}
		return fmt.Appendf(pages.append(line), ".html?id=%d", r.IntN(1e6))
	}
}

func newSentences(r *rand.Rand, appendWord func([]byte) []byte) func([]byte) []byte {
	return func(line []byte) []byte {
		for range 5 + r.IntN(10) {
			line = append(appendWord(line), ' ')
		}
		return appendWord(line)
	}
}

func counting(step int64) *dataset {
	return lines(func(r *rand.Rand, size int64) func([]byte) []byte {
		n := size
		return func(line []byte) []byte {
			n += step
			return appendRandom(fmt.Appendf(line, "%014d ", n), r, alphanumeric, 84)
		}
	})
}
