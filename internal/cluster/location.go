package cluster

// A location is a path or a URI as Hadoop takes it, but never a glob.

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// localScheme starts the location of a file that linemill opens itself.
const localScheme = "file:"

var rootPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*:(?://[^/]*)?)(/|$)`)
})

// splitRoot cuts hdfs://host/a into hdfs://host and /a. A plain path has no root.
func splitRoot(location string) (root, rest string) {
	if match := rootPattern().FindStringSubmatch(location); match != nil {
		root = match[1]
	}
	return root, location[len(root):]
}

// qualify makes a URI of a plain path, given the URI of the working directory.
func qualify(location, workingDir string) string {
	root, dir := splitRoot(workingDir)
	switch own, _ := splitRoot(location); {
	case own != "" || root == "":
		return location
	case path.IsAbs(location):
		return root + location
	}
	return root + path.Join(dir, location)
}

// parentOf returns the directory that holds a location, with a slash at its end.
func parentOf(location string) string {
	if slash := strings.LastIndexByte(strings.TrimRight(location, "/"), '/'); slash >= 0 {
		return location[:slash+1]
	}
	return "./"
}

// globChars are the characters that mean something in Hadoop's globs.
const globChars = `\*?[]{}`

// replaceChars replaces each of the given characters in a location's path.
func replaceChars(location, chars string, with func(char string) string) string {
	var pairs []string
	for _, char := range strings.Split(chars, "") {
		pairs = append(pairs, char, with(char))
	}
	root, rest := splitRoot(location)
	return root + strings.NewReplacer(pairs...).Replace(rest)
}

// literal returns the glob that matches only the location.
func literal(location string) string {
	return operand(replaceChars(location, globChars, func(char string) string { return `\` + char }))
}

// operand keeps a path from being taken for an option.
func operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
