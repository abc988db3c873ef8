package cmdline

import (
	"errors"
	"fmt"

	"linemill/engine"
	"linemill/sortx/offheap"
)

// aboutLimits says what to try if a job does not fit its memory, or the system's limits.
func (h hinter) aboutLimits() string {
	if e, ok := errors.AsType[*engine.FileListError](h.err); ok {
		if room := engine.RoomLeft(); room.Memory() < e.Need {
			return raise(room.Limit)
		}
		return fmt.Sprintf("the job needs a --memory of at least %dM", e.Need>>20+1)
	}
	if e, ok := errors.AsType[*engine.RoomError](h.err); ok {
		return raise(e.Limit)
	}
	if _, ok := errors.AsType[*offheap.Error](h.err); ok {
		return raise(engine.RoomLeft().Limit)
	}
	return ""
}

func raise(limit engine.Limit) string {
	switch limit {
	case "":
		return ""
	case engine.StrictOvercommit:
		return "end other programs, or raise vm.overcommit_ratio: under strict overcommit, memory counts even if it is only reserved"
	}
	return fmt.Sprintf("raise the limit, as with: %s unlimited", limit)
}
