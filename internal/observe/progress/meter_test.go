package progress

import (
	"testing"
	"time"

	"linemill/engine"
)

func TestLine(t *testing.T) {
	var m meter
	for _, event := range []engine.Event{
		engine.JobStarted{}, engine.PhaseStarted{Phase: engine.Mapping},
		engine.RunWritten{Bytes: 3 << 20, Spilled: true}, engine.RunWritten{Bytes: 1 << 20}, engine.Progress{InputBytes: 25 << 20, InputSize: 100 << 20},
	} {
		m.observe(event)
	}
	const want = "map     [======                  ] 25%  13 MiB/s  7s left  3.0 MiB spilled"
	if got := m.line(2*time.Second, 100, false); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	// A line that wrapped could not be erased.
	for columns := -2; columns < 100; columns++ {
		if got := m.line(2*time.Second, columns, false); len(got) > max(columns, 0) {
			t.Errorf("%q does not fit in %d columns", got, columns)
		}
	}
}
