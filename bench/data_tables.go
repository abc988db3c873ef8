package bench

// This file has the inputs whose lines have fields.

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

var (
	// payments has a user, an amount, a city and a note.
	payments = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		cities, notes := newVocabulary(r, 1000), newVocabulary(r, 50_000)
		return func(line []byte) []byte {
			line = fmt.Appendf(line, "user%08d\t%.2f\t", r.IntN(1e8), float64(r.IntN(2e8)-1e8)/100)
			return notes.append(append(notes.append(append(cities.append(line), '\t')), ' '))
		}
	})

	// weblog is in Apache's combined format: the path is field 7, and the status field 9.
	weblog = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		sections, pages := newVocabulary(r, 50), newVocabulary(r, 50_000)
		statuses := []int{200, 200, 200, 200, 200, 200, 206, 301, 304, 304, 404, 500}
		agents := []string{
			"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
			"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0 Safari/537.36",
			"curl/8.5.0",
		}
		now := newYear
		return func(line []byte) []byte {
			now = now.Add(time.Duration(r.IntN(80)) * time.Millisecond)
			line = fmt.Appendf(line, "10.%d.%d.%d - - ", r.IntN(16), r.IntN(256), r.IntN(256))
			line = append(now.AppendFormat(line, "[02/Jan/2006:15:04:05 -0700]"), ` "GET /`...)
			line = pages.append(append(sections.append(line), '/'))
			return fmt.Appendf(line, `.html HTTP/1.1" %d %d "-" "%s"`, statuses[r.IntN(len(statuses))], r.IntN(50_000), agents[r.IntN(len(agents))])
		}
	})

	// intervals is a BED file. Its sixth column, the strand, has two values.
	intervals = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		return func(line []byte) []byte {
			start := r.IntN(2e8)
			return fmt.Appendf(line, "chr%d\t%d\t%d\tread%d\t%d\t%c", 1+r.IntN(22), start, start+50+r.IntN(500), r.IntN(1e8), r.IntN(1000), "+-"[r.IntN(2)])
		}
	})

	// purchases has a user, a day and an amount; the file "users" has each user's city.
	purchases = &dataset{"users": writeUsers, "in": eachLine(func(r *rand.Rand, size int64) func([]byte) []byte {
		var days [365]string
		for i := range days {
			days[i] = newYear.AddDate(0, 0, i).Format(time.DateOnly)
		}
		return func(line []byte) []byte {
			return appendAmount(fmt.Appendf(line, "user%07d\t%s\t", r.IntN(countUsers(size)), days[r.IntN(len(days))]), r, 100_000)
		}
	})}

	// orders is CSV: a number, one of 5,000 products, a quoted note and an amount.
	orders = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		notes := newVocabulary(r, 5000)
		return func(line []byte) []byte {
			line = notes.append(fmt.Appendf(line, `%d,product%04d,"`, r.IntN(1e9), r.IntN(5000)))
			line = notes.append(append(notes.append(append(line, ", "...)), ' '))
			if r.IntN(20) == 0 {
				line = append(line, ` ""urgent""`...)
			}
			return appendAmount(append(line, `",`...), r, 1000)
		}
	})

	// groups is CSV in the manner of the H2O group-by benchmark; 500 MB is ten million rows. It has
	// three keys as text and three as numbers, of 100, 100 and 100,000 values; two small integers; and a fraction.
	groups = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		upTo := func(n int) int { return 1 + r.IntN(n) }
		return func(line []byte) []byte {
			return fmt.Appendf(line, "id%03d,id%03d,id%010d,%d,%d,%d,%d,%d,%d.%06d",
				upTo(100), upTo(100), upTo(1e5), upTo(100), upTo(100), upTo(1e5), upTo(5), upTo(15), r.IntN(100), r.IntN(1e6))
		}
	})

	// stations has lines such as "oslo;-3.4", of 400 stations; 540 MB is forty million.
	stations = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		names := newVocabulary(r, 400).words
		return func(line []byte) []byte {
			station := r.IntN(len(names))
			tenths := station - 100 + r.IntN(200) - r.IntN(200)
			return strconv.AppendFloat(append(append(line, names[station]...), ';'), float64(tenths)/10, 'f', 1, 64)
		}
	})

	// documents is JSON Lines of 3 KB, with rising ids. About a fifth of the texts are repeats.
	documents = lines(func(r *rand.Rand, size int64) func([]byte) []byte {
		source, id := rand.NewPCG(0, 0), 0
		v := newVocabulary(rand.New(source), 50_000)
		return func(line []byte) []byte {
			source.Seed(r.Uint64N(uint64(size/1400+1)), 0)
			id++
			line = append(line, `{"text":"`...)
			for len(line) < 3000 {
				line = append(v.append(line), ' ')
			}
			return fmt.Appendf(line, `","id":%d}`, id)
		}
	})

	// doubles has 1,000 keys, and numbers of up to 17 digits, as Python prints them.
	doubles = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		return func(line []byte) []byte {
			x := float64(1<<43+r.Int64N(999<<43)) / (1 << 43) // from 1 to 1000
			return strconv.AppendFloat(fmt.Appendf(line, "id%03d\t", r.IntN(1000)), x, 'f', -1, 64)
		}
	})

	// events is JSON Lines, with 200 kinds of event.
	events = lines(func(r *rand.Rand, _ int64) func([]byte) []byte {
		names, tags := newVocabulary(r, 50_000), newVocabulary(r, 100)
		return func(line []byte) []byte {
			line = names.append(fmt.Appendf(line, `{"time":%d,"user":{"id":%d,"name":"`, newYear.Unix()+r.Int64N(3e7), r.IntN(1e6)))
			line = tags.append(fmt.Appendf(line, `"},"event":"event%03d","tags":["`, r.IntN(200)))
			line = tags.append(append(line, `","`...))
			return append(appendAmount(append(line, `"],"amount":`...), r, 1000), '}')
		}
	})
)

var newYear = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// countUsers gives 250 MB of purchases a million users.
func countUsers(size int64) int { return int(max(size/250, 1)) }

// writeUsers writes each user of so many bytes of purchases once, in no order.
func writeUsers(w *bufio.Writer, size int64) error {
	r := newRandom()
	cities := newVocabulary(r, 1000)
	var line []byte
	for _, user := range r.Perm(countUsers(size)) {
		line = append(cities.append(fmt.Appendf(line[:0], "user%07d\t", user)), " city\n"...)
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}
