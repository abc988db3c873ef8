package cluster

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"linemill/engine/input"
	"linemill/internal/message"
)

// chooseBinary returns the absolute path of the linemill to ship: the named one, or this one.
// runsHere says that the tasks are known to run on this machine.
func chooseBinary(named string, runsHere bool) (string, error) {
	if named == "" {
		if runtime.GOOS != "linux" && !runsHere {
			return "", message.WithHint(message.Usagef("this linemill is built for %s, and the cluster's tasks need one for Linux", runtime.GOOS),
				"name the Linux binary of the same version with --cluster-binary PATH")
		}
		return os.Executable()
	}
	if _, err := os.Stat(named); err != nil {
		return "", message.Usagef("--cluster-binary: %w", err)
	}
	own, _ := debug.ReadBuildInfo() // every binary of a module has it
	other, err := buildinfo.ReadFile(named)
	if err != nil {
		other = new(debug.BuildInfo)
	}
	if problem := whyUnusable(other, own); problem != "" {
		return "", message.Usagef("--cluster-binary: %s %s", named, problem)
	}
	return input.Abs(named)
}

// whyUnusable says why a binary cannot run this one's tasks, or returns "". The plan and the
// shuffle have no format that lasts from one version to the next.
func whyUnusable(other, own *debug.BuildInfo) string {
	switch {
	case other.Main.Path != own.Main.Path:
		return "is not linemill"
	case setting(other, "GOOS") != "linux":
		return fmt.Sprintf("is built for %s, not for Linux", setting(other, "GOOS"))
	case version(other) != version(own):
		return fmt.Sprintf("is version %s, but this is %s", version(other), version(own))
	}
	return ""
}

func version(info *debug.BuildInfo) string {
	return strings.TrimSpace(info.Main.Version + " " + setting(info, "vcs.revision"))
}

func setting(info *debug.BuildInfo, key string) string {
	for _, s := range info.Settings {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

// withBinaryHint adds a hint to the failure of a job whose tasks may never have started.
func (s *submission) withBinaryHint(failure error) error {
	if s.Binary != "" {
		return failure
	}
	return message.WithHint(failure, "if the cluster has another processor or C library than this machine, name a static linemill for it with --cluster-binary PATH")
}
