package bench

// This file finds out which peers and runtimes are installed.

import "os/exec"

// probes has a command for each need that a name on PATH does not prove: a Python
// module, macOS's stand-ins for Java, and the other parallel, from moreutils.
var probes = map[string][]string{
	"pandas":   {"python3", "-c", "import pandas"},
	"polars":   {"python3", "-c", "import polars"},
	"javac":    {"javac", "-version"},
	"parallel": {"parallel", "--version"},
}

// firstMissing says which of the needs is not met, or returns "". A need is a
// program on PATH, unless it has a probe.
func firstMissing(needs []string) string {
	for _, need := range needs {
		if probe, ok := probes[need]; ok {
			if exec.Command(probe[0], probe[1:]...).Run() != nil {
				return need + " is not installed"
			}
		} else if _, err := exec.LookPath(need); err != nil {
			return need + " is not on PATH"
		}
	}
	return ""
}
