package spill

import "context"

// Compact merges runs into one, on one goroutine and in the given memory. The runs must
// not be used again. It is for many small ones, whose upkeep costs more than their items.
func (s *Store) Compact(ctx context.Context, runs []*Run, memory int) (*Run, error) {
	shuffle, err := s.Gather(ctx, runs, 1, memory)
	if err != nil {
		return nil, err
	}
	merged, err := s.mergeToRun(ctx, shuffle.runs)
	if err != nil {
		return nil, err
	}
	s.Drop(runs)
	for _, run := range shuffle.runs {
		if shuffle.made[run] {
			s.Drop([]*Run{run})
		}
	}
	return merged, nil
}
