package hadoop

import (
	"errors"
	"regexp"
	"sync"

	"linemill/engine/proc"
	"linemill/internal/message"
)

var namesGrep = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[ /|;'"])(\w*grep|rg) `) })

// withGrepHint explains the failure of a grep that matched nothing. It exits with
// 1 in silence, which `linemill run` excuses and Hadoop does not.
func (c *stepCommand) withGrepHint(err error) error {
	failure, ok := errors.AsType[*proc.Failure](err)
	if !ok || failure.What != "exited with status 1" || len(failure.Stderr) > 0 || !namesGrep().MatchString(c.text) {
		return err
	}
	return message.WithHint(err, "grep exits with 1 when no line of its task matches, and that fails the task, as in Hadoop; "+
		"to accept every status, put -D stream.non.zero.exit.is.failure=false before the other options")
}
