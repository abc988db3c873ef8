package conf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// arity is how many values an option takes, and how often it may be given.
type arity int

const (
	noValue  arity = iota
	once           // one value, one time
	repeated       // one value each time
	list           // every value up to the next option, any number of times
)

// place is where on the line an option may stand.
type place int

const (
	streaming place = iota
	generic         // before any streaming option
	anywhere
)

var options = map[string]struct {
	arity arity
	place place
}{
	"D": {repeated, generic}, "conf": {repeated, generic},
	"files": {repeated, generic}, "archives": {repeated, generic}, "libjars": {repeated, generic},
	"fs": {once, generic}, "jt": {once, generic}, "tokenCacheFile": {once, generic},

	"input": {arity: list}, "file": {arity: list}, "cacheFile": {arity: list}, "cacheArchive": {arity: list},
	"jobconf": {arity: repeated}, "cmdenv": {arity: repeated},
	"output": {arity: once}, "mapper": {arity: once}, "combiner": {arity: once}, "reducer": {arity: once},
	"numReduceTasks": {arity: once}, "partitioner": {arity: once}, "io": {arity: once},
	"inputformat": {arity: once}, "inputreader": {arity: once}, "outputformat": {arity: once},
	"mapdebug": {arity: once}, "reducedebug": {arity: once}, "dfs": {arity: once}, "additionalconfspec": {arity: once},
	"lazyOutput": {}, "verbose": {}, "debug": {}, "background": {},

	"help": {noValue, anywhere}, "info": {noValue, anywhere},
	"workers": {repeated, anywhere}, "memory": {repeated, anywhere},
	"temp-dir": {repeated, anywhere}, "spill-codec": {repeated, anywhere},
	"find-bad-line": {noValue, anywhere}, "skip-bad-lines": {repeated, anywhere}, "replay": {repeated, anywhere},
	"explain": {noValue, anywhere}, "check": {noValue, anywhere}, "report": {once, anywhere}, "stats": {once, anywhere},
}

// line holds the values of each option given, in order.
type line map[string][]string

func (l line) has(name string) bool {
	_, ok := l[name]
	return ok
}

func (l line) last(name string) string {
	if values := l[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// scan sorts args by option, and checks all that does not depend on a value.
func scan(args []string) (line, error) {
	l := line{}
	firstStreaming, openList, previous := "", "", ""
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' {
			if openList == "" {
				return nil, cmp.Or(curlyQuotes(previous, l.last(previous)), strayArgument(arg, previous, l.last(previous)))
			}
			l[openList] = append(l[openList], arg)
			continue
		}
		name, value, joined := splitOption(arg)
		option, known := options[name]
		switch {
		case !known:
			return nil, cmp.Or(curlyQuotes(previous, l.last(previous)), unknownOption(arg, name))
		case option.place == generic && firstStreaming != "":
			return nil, fmt.Errorf("-%s is a generic option, and must come before %s", name, firstStreaming)
		case option.arity == once && l.has(name):
			return nil, fmt.Errorf("-%s is given twice; keep one", name)
		case option.place == streaming && firstStreaming == "":
			firstStreaming = arg
		}
		if option.arity != noValue && !joined {
			i++
			if i == len(args) || isOption(args[i]) {
				return nil, fmt.Errorf("%s needs a value", arg)
			}
			value = args[i]
		}
		l[name], previous = append(l[name], value), name
		if option.arity == list {
			openList = name
		} else if option.place != anywhere {
			openList = ""
		}
	}
	return l, nil
}

// splitOption returns the name in -name or --name, and the value that is
// joined to it in -Dk=v and --workers=4.
func splitOption(arg string) (name, value string, joined bool) {
	if len(arg) > 2 && strings.HasPrefix(arg, "-D") {
		return "D", arg[2:], true
	}
	name = strings.TrimPrefix(arg[1:], "-")
	if before, after, ok := strings.Cut(name, "="); ok && options[before].place == anywhere && options[before].arity != noValue {
		return before, after, true
	}
	return name, "", false
}

func isOption(arg string) bool {
	if !strings.HasPrefix(arg, "-") {
		return false
	}
	name, _, _ := splitOption(arg)
	_, known := options[name]
	return known
}

// curlyQuotes returns an error if an option's value has curly quotes, as text from a slide does.
// A shell does not know those quotes, so it has cut the value at its first space.
func curlyQuotes(option, value string) error {
	if !strings.ContainsAny(value, "“”„‘’") || strings.Contains(value, " ") {
		return nil
	}
	return fmt.Errorf(`-%s %s: a shell does not take curly quotes for quotes; type them again as ' or "`, option, value)
}

// strayArgument explains an argument that follows an option's only value.
func strayArgument(arg, option, value string) error {
	advice := "a command with arguments needs quotes around it"
	switch {
	case strings.IndexAny(arg, "–—") == 0:
		advice = "it starts with a long dash; type that again as -"
	case options[option].place == generic && (strings.HasSuffix(value, ",") || strings.HasPrefix(arg, ",")):
		advice = "a space ends the list of -" + option + ", so write it with none around its commas"
	}
	return fmt.Errorf("unexpected argument %q; %s", arg, advice)
}

func unknownOption(arg, name string) error {
	if near := nearest(name, slices.Sorted(maps.Keys(options)), min(2, len(name)/3)); near != "" {
		return fmt.Errorf("unknown option %s; did you mean -%s?", arg, near)
	}
	return fmt.Errorf("unknown option %s; -help lists the options", arg)
}
