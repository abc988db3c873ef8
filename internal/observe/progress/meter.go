package progress

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"linemill/engine"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
)

const (
	barWidth, leastBarWidth = 24, 8
	cyan, plain             = "\x1b[36m", "\x1b[0m"
)

// A meter puts the present phase into a line.
type meter struct {
	profile.Gauge
	began   time.Time // of the phase
	spilled int64
}

func (m *meter) observe(event engine.Event) {
	m.Observe(event)
	switch e := event.(type) {
	case engine.PhaseStarted:
		m.began = time.Now()
	case engine.RunWritten:
		if e.Spilled {
			m.spilled += e.Bytes
		}
	}
}

// line returns the meter in at most so many columns.
func (m *meter) line(elapsed time.Duration, columns int, colour bool) string {
	head, facts := fmt.Sprintf("%-7v ", m.Phase), m.facts(elapsed)
	room := func() int { return columns - len(head) - len(strings.Join(facts, "  ")) - len("[] ") }
	for room() < leastBarWidth && len(facts) > 0 {
		facts = facts[:len(facts)-1]
	}
	if room() < leastBarWidth {
		return head[:max(min(len(head), columns), 0)]
	}
	width := min(room(), barWidth)
	// With no end in sight, a short bar goes round.
	from := int(elapsed/engine.ProgressInterval) % width
	to := min(from+3, width)
	if m.Total > 0 {
		from, to = 0, int(m.Share()*float64(width))
	}
	bar := strings.Repeat("=", to-from)
	if colour {
		bar = cyan + bar + plain
	}
	return head + "[" + strings.Repeat(" ", from) + bar + strings.Repeat(" ", width-to) + "] " + strings.Join(facts, "  ")
}

// facts returns the most useful first, since a narrow screen loses the last.
func (m *meter) facts(elapsed time.Duration) (facts []string) {
	rate := float64(m.Done) / max(elapsed.Seconds(), 0.001)
	switch {
	case m.Total > 0:
		facts = append(facts, fmt.Sprintf("%2.0f%%", 100*m.Share()))
	case m.Phase == engine.Mapping:
		facts = append(facts, show.Bytes(m.Done))
	}
	switch m.Phase {
	case engine.Mapping:
		facts = append(facts, show.Bytes(int64(rate))+"/s")
	case engine.Reducing:
		facts = append(facts, strings.ReplaceAll(humanize.SIWithDigits(math.Trunc(rate), 1, ""), " ", "")+" records/s")
	}
	if m.Done > 0 && m.Done < m.Total {
		left := time.Duration(float64(m.Total-m.Done)/rate+1) * time.Second
		facts = append(facts, left.String()+" left")
	}
	if m.spilled > 0 {
		facts = append(facts, show.Bytes(m.spilled)+" spilled")
	}
	return facts
}
