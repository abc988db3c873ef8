package depend

// Watching cannot tell whether a result depends on the clock or on randomness: reading the
// clock takes no system call, and every runtime draws random bytes as it starts. So the user's
// scripts are searched for the usual names. A match is reported whenever the result is reused.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A hiddenInput is something that no dependency covers, with the names that languages have for it.
type hiddenInput struct {
	what  string
	names *regexp.Regexp
}

var hiddenInputs = sync.OnceValue(func() []hiddenInput {
	anyOf := func(patterns string) *regexp.Regexp {
		return regexp.MustCompile(strings.Join(strings.Fields(patterns), "|"))
	}
	return []hiddenInput{
		{"randomness", anyOf(`\b[su]?rand(om|int|range|n|_bytes)?\b \b\w*(Random|RANDOM|UUID)\w* \buuid[147]?\b \bsecrets\. \bdefault_rng\b
			\bshuf(fle)?\b \buuidgen\b \bsort\s+-\w*R \b(runif|rnorm|mt_rand|uniqid)\b \bsample\(`)},
		{"a file's times", anyOf(`\b(st_|get)?[acm]time(_ns|Ms)?\b \b(birthtime|filemtime|lastModified|getLastModifiedTime|ModTime)\b
			\s-(nt|ot|newer|[acm]min)\s \s-M\s+[$"'] \bls\s+-\w*[lt] \bstat\s+- \bstat\s*\(?\$ \s-printf\s.*%[TAC]`)},
		{"the clock", anyOf(`\b(time|time_ns|clock|now|Now|utcnow|today|systime|localtime|gmtime|ctime|microtime)\(\s*(NULL|0)?\) \.(now|today)\b
			\btime\.(time|monotonic|perf_counter|strftime)\b \b(systime|gettimeofday|clock_gettime|currentTimeMillis|nanoTime|perf_counter)\b
			(\bscalar\s+|=\s*)(time|localtime|gmtime)\s*[;,)] \b(print|say)\s+time\b \bnew\s+Date\s*(\(\)|;) \bSys\.(time|Date)\b \bTime\.new\b
			\$\{?(EPOCH\w+|SECONDS)\b %\([^)]*\)T \bstrftime\("[^"]*"\) \bCURRENT_(DATE|TIME\w*)\b \bcurrent_(date|time\w*)\b
			[<>=(]\s*time\s*-\s*\d \bscalar\(\s*(localtime|gmtime)\s*\) \bstrftime\(\) \bjq\s.*\bnow\b`)},
	}
})

var scriptSuffixes = strings.Fields(`.py .sh .bash .zsh .awk .pl .pm .rb .js .mjs .cjs .ts .php .lua .R .r .jl .tcl .jq .sql .java .class .groovy .scala`)

func mayBeScript(path string, isText bool) bool {
	return filepath.Ext(path) == "" && isText || hasScriptSuffix(path)
}

func hasScriptSuffix(path string) bool { return slices.Contains(scriptSuffixes, filepath.Ext(path)) }

// caveatIn returns what a script names, such as "the clock", or "".
func caveatIn(script []byte) string {
	var named []string
	for _, hidden := range hiddenInputs() {
		if hidden.names.Match(script) {
			named = append(named, hidden.what)
		}
	}
	return strings.Join(named, " and ")
}

func sayCaveat(script, named string) string {
	if named == "" {
		return ""
	}
	return script + " names " + named + ", so a new run may differ"
}
