package profile

import "linemill/engine"

// A Gauge knows how far a job's present phase is: in bytes of input while mapping,
// and in records while reducing. The zero value is ready for a job's first event.
type Gauge struct {
	Phase engine.Phase
	// Total is not positive if it is unknown.
	Done, Total int64

	shuffled int64 // records
}

// Observe takes the job's next event.
func (g *Gauge) Observe(event engine.Event) {
	switch e := event.(type) {
	case engine.ShuffleReady:
		g.shuffled = e.Records
	case engine.PhaseStarted:
		g.Phase, g.Done, g.Total = e.Phase, 0, 0
		if g.Phase == engine.Reducing {
			g.Total = g.shuffled
		}
	case engine.Progress:
		g.Done = e.MergedRecords
		if g.Phase == engine.Mapping {
			g.Done, g.Total = e.InputBytes, e.InputSize
		}
	}
}

// Share returns how much of the phase is done, or 0 if that is unknown. It stays below 1,
// since commands that have been given all their input have yet to finish.
func (g *Gauge) Share() float64 {
	if g.Total <= 0 {
		return 0
	}
	return min(float64(g.Done)/float64(g.Total), 0.99)
}
