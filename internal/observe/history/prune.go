package history

import "os"

const (
	keptJobs  = 100
	keptBytes = 32 << 20
	// Pruning looks at every file, so it waits until there are slackJobs too many, or
	// a job's file is larger than largeJob.
	slackJobs = 20
	largeJob  = 64 << 10
)

// prune removes the oldest jobs that have ended, but never the caller's own.
func (s Store) prune(own string, isLarge bool) error {
	ids, err := s.ids()
	if err != nil || !isLarge && len(ids) <= keptJobs+slackJobs {
		return err
	}
	var size int64
	for i, id := range ids {
		if info, err := os.Stat(s.path(id)); err == nil {
			size += info.Size()
		}
		if id == own || i < keptJobs && size <= keptBytes {
			continue
		}
		if _, isRunning := s.holder(id); !isRunning {
			_ = os.Remove(s.path(id)) // another job may have been quicker
		}
	}
	return nil
}
