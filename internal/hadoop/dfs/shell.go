package dfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"linemill/engine/proc"
)

// Hadoop's exit statuses.
const (
	exitFailed = 1   // some path failed; the others were still tried
	exitUsage  = 255 // nothing was done
)

// shell is one run of a subcommand.
type shell struct {
	*FS
	ctx            context.Context // ends with a signal
	stdin          io.Reader
	stdout, stderr io.Writer
	name           string // "ls"
	flags          map[string]bool
	values         map[string]string // of the flags that take one
	status         int
	printErr       error // the first failure to write to stdout
}

// usageError is a mistake on the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// Shell runs `hadoop fs ARGS` and returns Hadoop's exit status: 0, 1 if some
// path failed or -test is false, and 255 for a mistake on the command line.
// With -help it lists the subcommands and their flags.
//
// Before the subcommand, -fs chooses the file system of plain paths; -D, -conf
// and -jt are accepted and have no effect. Nor have the flags for checksums,
// threads and the trash: -rm deletes at once. A copied file appears whole or
// not at all, also if ctx ends. Unlike in Hadoop, the sources of -put may be
// globs, -mkdir of /user or the home directory always succeeds, and -rmr, -lsr
// and -dus print no deprecation notice. -text reads no SequenceFiles.
func Shell(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	plain, args, err := genericOptions(args)
	if err != nil {
		fmt.Fprintf(stderr, "fs: %v\n", err)
		return exitUsage
	}
	if len(args) == 0 {
		fmt.Fprint(stderr, usage())
		return exitUsage
	}
	if slices.Contains([]string{"-help", "--help", "-h", "-usage"}, args[0]) {
		fmt.Fprint(stdout, examples, usage())
		return 0
	}
	cmd, ok := commands[args[0]]
	if !ok {
		fmt.Fprint(stderr, refusal(args[0]))
		return exitUsage
	}

	s := &shell{FS: New(plain), ctx: ctx, stdin: stdin, stdout: stdout, stderr: stderr, name: args[0][1:]}
	defer s.Close()
	operands, err := s.parse(cmd, args[1:])
	if err == nil {
		err = cmd.run(s, operands)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(stderr, "%s: %v\nUsage: hadoop fs [generic options] %s\n", args[0], err, synopsis(args[0]))
		return exitUsage
	}
	s.report(cmp.Or(err, s.printErr))
	return s.status
}

// genericOptions consumes what stands before the subcommand.
func genericOptions(args []string) (plain Kind, rest []string, err error) {
	plain = StandIn
	for len(args) > 0 {
		option, value := args[0], ""
		switch {
		case option == "-D" || option == "-fs" || option == "-conf" || option == "-jt":
			if len(args) < 2 {
				return 0, nil, fmt.Errorf("%s needs a value", option)
			}
			value, args = args[1], args[2:]
		case strings.HasPrefix(option, "-D"):
			value, args = option[2:], args[1:]
		default:
			return plain, args, nil
		}
		if option == "-fs" {
			if plain, err = ParseKind(value); err != nil {
				return 0, nil, err
			}
		}
		// To ignore this one would act on other files than the user means.
		name, uri, _ := strings.Cut(value, "=")
		if kind, err := ParseKind(uri); (name == "fs.defaultFS" || name == "fs.default.name") && (err != nil || kind != plain) {
			return 0, nil, fmt.Errorf("-D %s does not choose the file system here; use -fs %s", value, proc.Quote(uri))
		}
	}
	return plain, nil, nil
}

// parse notes the flags, which come first, and returns the operands.
func (s *shell) parse(cmd command, args []string) ([]string, error) {
	s.flags, s.values = map[string]bool{}, map[string]string{}
	known := strings.Fields(cmd.flags)
	isFlag := func(arg string) bool {
		isMode := s.name == "chmod" && arg != "-R" && arg != "--" // such as -w
		return len(arg) > 1 && arg[0] == '-' && !isMode
	}
	for len(args) > 0 && isFlag(args[0]) {
		flag := args[0]
		args = args[1:]
		if flag == "--" {
			break
		}
		switch {
		case slices.Contains(known, flag):
			s.flags[flag] = true
		case slices.Contains(known, flag+"=") && len(args) > 0:
			s.values[flag], args = args[0], args[1:]
		case s.name == "cp" && strings.HasPrefix(flag, "-p") && strings.Trim(flag[2:], "topax") == "":
			s.flags["-p"] = true // the letters choose among attributes; times and modes are all that there are
		case slices.Contains(lackingFlags[s.name], flag):
			return nil, usageError("linemill's stand-in lacks Hadoop's option " + flag)
		default:
			return nil, usageError("Illegal option " + flag)
		}
	}
	switch {
	case len(args) < cmd.least:
		return nil, usageError(fmt.Sprintf("Not enough arguments: expected %d but got %d", cmd.least, len(args)))
	case len(args) > cmd.most:
		return nil, usageError(fmt.Sprintf("Too many arguments: expected %d but got %d", cmd.most, len(args)))
	case slices.Contains(args, ""):
		return nil, usageError("Can not create a Path from an empty string")
	}
	return args, nil
}

// report prints each of the errors in err, if any, and lets the command go on.
func (s *shell) report(err error) {
	if err == nil {
		return
	}
	s.status = exitFailed
	if errors.Is(err, syscall.EPIPE) || s.ctx.Err() != nil { // `-cat | head` and Ctrl-C end quietly
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintf(s.stderr, "%s: %s\n", s.name, line)
	}
}

func (s *shell) printf(format string, args ...any) {
	if s.printErr == nil {
		_, s.printErr = fmt.Fprintf(s.stdout, format, args...)
	}
}

// expand returns what exists of the globs in args, and reports the rest.
func (s *shell) expand(args []string) []entry {
	var entries []entry
	for _, arg := range args {
		matches, err := s.glob(arg, s.plain)
		s.report(err)
		entries = append(entries, s.statAll(matches)...)
	}
	return entries
}

func (s *shell) statAll(paths []Path) []entry {
	var entries []entry
	for _, p := range paths {
		e, err := p.stat()
		s.report(err)
		if err == nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// children returns what can be read of a directory, and reports the rest.
func (s *shell) children(dir entry) []entry {
	entries, err := dir.children(nil)
	s.report(err)
	return entries
}
