package hadoop

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"linemill/engine"
	"linemill/engine/proc"
	"linemill/internal/hadoop/conf"
)

// A stepCommand is a command that the job runs. The job is translated before the tasks'
// directory exists, so its program is filled in later, by findPrograms.
type stepCommand struct {
	role    *role
	text    string
	words   []string // text, split as Hadoop splits it
	program *proc.Command
	argv    []string // the arguments that start the program
	err     error    // why it cannot start
}

// command registers a role's command, if it is new, and returns the program that findPrograms will fill in.
func (s *submission) command(as *role, text string) *proc.Command {
	if c := s.commandFor(as.engineRole()); c != nil {
		return c.program
	}
	words, warnings := conf.SplitCommand(text)
	if !slices.ContainsFunc(s.commands, func(c *stepCommand) bool { return c.text == text }) { // a combiner is often the reducer
		for _, warning := range warnings {
			s.log.warn(warning)
		}
	}
	c := &stepCommand{role: as, text: text, words: words, program: new(proc.Command)}
	s.commands = append(s.commands, c)
	return c.program
}

// commandFor returns the command of a step such as "mapper", or nil.
func (s *submission) commandFor(step engine.Role) *stepCommand {
	if i := slices.IndexFunc(s.commands, func(c *stepCommand) bool { return c.role.engineRole() == step }); i >= 0 {
		return s.commands[i]
	}
	return nil
}

// forget drops a command that is not to run after all.
func (s *submission) forget(as *role) {
	s.commands = slices.DeleteFunc(s.commands, func(c *stepCommand) bool { return c.role == as })
}

func (c *stepCommand) phase() engine.Phase {
	if c.role == reducerRole {
		return engine.Reducing
	}
	return engine.Mapping
}

func (s *submission) commandWords() (words [][]string) {
	for _, c := range s.commands {
		words = append(words, c.words)
	}
	return words
}

// findPrograms finds each command's program, and refuses a command that is really a Java class.
// A mapper that cannot start fails its first task, as in Hadoop. Any other command is refused
// now, before the map phase is spent on it.
func (s *submission) findPrograms() error {
	anyStatus := !s.conf.Props.Bool("stream.non.zero.exit.is.failure", true)
	for _, c := range s.commands {
		isPartitioner := c.role == partitionerRole
		switch c.argv, c.err = s.dir.Command(c.words); {
		case c.err == nil:
			*c.program = *proc.Program(c.argv...)
			c.program.Text, c.program.Dir, c.program.AnyStatus = c.text, s.dir.Path, anyStatus && !isPartitioner
		case c.role.looksLikeClass(c.text):
			return c.role.check(c.text)
		case isPartitioner:
			return fmt.Errorf("-partitioner is neither a class of Hadoop's nor a program: %w", c.err)
		case c.role != mapperRole:
			return fmt.Errorf("the %s `%s` cannot start: %w", c.role.engineRole(), c.text, c.err)
		}
	}
	return s.conf.Props.Err()
}

var namesGrep = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[ /|;'"])(\w*grep|rg) `) })

// isGrepWithoutMatch reports whether err is that of a grep that exited with 1 in
// silence. `linemill run` excuses that, and Hadoop does not.
func (c *stepCommand) isGrepWithoutMatch(err error) bool {
	failure, ok := errors.AsType[*proc.Failure](err)
	return ok && failure.What == "exited with status 1" && len(failure.Stderr) == 0 && namesGrep().MatchString(c.text)
}

// lacksInterpreter reports whether the command is a script that went to the shell
// for want of a #! line.
func (c *stepCommand) lacksInterpreter() bool {
	if len(c.argv) != len(c.words)+1 || c.argv[0] != "/bin/sh" {
		return false
	}
	script, err := os.ReadFile(c.argv[1])
	return err == nil && !strings.HasPrefix(string(script), "#!")
}
