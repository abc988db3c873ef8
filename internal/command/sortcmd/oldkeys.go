package sortcmd

// This file reads the keys of the first Unix sort, +POS -POS, which old scripts still use.

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"linemill/internal/message"
)

var oldPosition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]\+?(\d+)(?:\.\+?(\d+))?([bdfghiMnRrV]*)$`)
})

// RewriteOldKeys returns sort's arguments with a --key in place of each +POS [-POS],
// which no parser of flags would take. An argument that only starts with a plus names a file.
func RewriteOldKeys(flags *pflag.FlagSet, args []string) (rewritten []string, err error) {
	for len(args) > 0 && args[0] != "--" {
		if !strings.HasPrefix(args[0], "+") || !oldPosition().MatchString(args[0]) {
			n := min(argumentsOf(flags, args[0]), len(args))
			rewritten, args = append(rewritten, args[:n]...), args[n:]
			continue
		}
		field, char, letters := parseOldPosition(args[0])
		key := fmt.Sprintf("--key=%d.%d%s", field+1, char+1, letters)
		args = args[1:]
		if len(args) > 0 && isOldEnd(args[0]) {
			if !oldPosition().MatchString(args[0]) {
				return nil, message.Usagef("invalid end of a key %q: want -FIELD[.CHAR][FLAGS], as in +1 -2n", args[0])
			}
			// The key ends before this position: within the next field, or else with the field before.
			if field, char, letters = parseOldPosition(args[0]); char > 0 {
				field++
			}
			key, args = fmt.Sprintf("%s,%d.%d%s", key, max(field, 1), char, letters), args[1:]
		}
		rewritten = append(rewritten, key)
	}
	return append(rewritten, args...), nil
}

func isOldEnd(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && '0' <= arg[1] && arg[1] <= '9'
}

// parseOldPosition returns how many fields and then bytes lie before a position.
func parseOldPosition(text string) (field, char uint64, letters string) {
	number := func(digits string) uint64 {
		n, _ := strconv.ParseUint(digits, 10, 64) // 0 if there are none, and the greatest if out of range
		return min(n, math.MaxInt32)
	}
	m := oldPosition().FindStringSubmatch(text)
	return number(m[1]), number(m[2]), m[3]
}

// argumentsOf returns 2 for a flag whose value is the next argument, and else 1.
func argumentsOf(flags *pflag.FlagSet, arg string) int {
	takesValue := func(flag *pflag.Flag) bool { return flag != nil && flag.NoOptDefVal == "" }
	if name, isLong := strings.CutPrefix(arg, "--"); isLong {
		if takesValue(flags.Lookup(name)) {
			return 2
		}
		return 1
	}
	for i := 1; i < len(arg) && arg[0] == '-'; i++ {
		if !takesValue(flags.ShorthandLookup(arg[i : i+1])) {
			continue
		}
		if i == len(arg)-1 {
			return 2
		}
		break
	}
	return 1
}
