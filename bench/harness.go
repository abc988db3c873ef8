package bench

import (
	"errors"
	"hash/maphash"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"linemill/engine/input"
	"linemill/engine/private"
)

// Options say what to measure, and where.
type Options struct {
	Linemill string // the binary under test
	Against  string // another linemill, which does every job too; or ""
	Runs     int    // timed runs of each command
	TempDir  string
}

// A Machine is the cores, and the peers that were found. An absent one is "".
type Machine struct {
	Cores  int    `json:"cores"`
	Sort   string `json:"sort"`
	Awk    string `json:"awk"`
	DuckDB string `json:"duckdb,omitempty"`
	Python string `json:"python,omitempty"`
}

// A Harness is the programs under test, and a directory for their files.
type Harness struct {
	Machine Machine

	options Options
	dir     *private.Dir
	env     []string
	seed    maphash.Seed
	space   *workspace // of the last workload
}

// NewHarness finds the peers on PATH, and makes a directory.
func NewHarness(options Options) (*Harness, error) {
	machine := Machine{
		Cores: runtime.GOMAXPROCS(0), Awk: "awk",
		DuckDB: firstLine("duckdb", "--version"), Python: firstLine("python3", "--version"),
	}
	var sort string
	for _, name := range []string{"gsort", "sort"} {
		if version := firstLine(name, "--version"); strings.Contains(version, "GNU") {
			sort, machine.Sort = name, version
		}
	}
	if sort == "" {
		return nil, errors.New("the baseline is GNU sort, which is not on PATH as sort or gsort: install GNU coreutils")
	}
	if firstMissing([]string{"mawk"}) == "" {
		machine.Awk = "mawk"
	}
	parent, err := input.Abs(options.TempDir)
	if err != nil {
		return nil, err
	}
	dir, err := private.Make(parent, "linemill-bench-")
	if err != nil {
		return nil, err
	}
	gnuPrefix := strings.TrimSuffix(sort, "sort")
	env := append(slices.DeleteFunc(os.Environ(), changesPython),
		"LC_ALL=C", "TMPDIR="+dir.Path, "XDG_STATE_HOME="+dir.Path, "PARALLEL_HOME="+dir.Path, "TAB=\t", "CORES="+strconv.Itoa(machine.Cores),
		"SORT="+sort, "JOIN="+gnuPrefix+"join", "UNIQ="+gnuPrefix+"uniq", "SHUF="+gnuPrefix+"shuf", "AWK="+machine.Awk, "ON_ONE_CORE="+onOneCore(),
		// The python3 on PATH may be a version manager's script, which takes longer to start than Python.
		"PYTHON="+firstLine("python3", "-c", "import sys; print(sys.executable)"))
	return &Harness{Machine: machine, options: options, dir: dir, env: env, seed: maphash.MakeSeed()}, nil
}

// Close removes the directory.
func (h *Harness) Close() error { return h.dir.Remove() }

// changesPython reports whether a variable would hide what Python does for most
// users: buffer its output, and save its bytecode.
func changesPython(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == "PYTHONUNBUFFERED" || name == "PYTHONDONTWRITEBYTECODE"
}

// onOneCore returns the words that pin a command to a core that this process may
// use, or "" where there is no taskset.
func onOneCore() string {
	allowed := firstLine("taskset", "-cp", strconv.Itoa(os.Getpid())) // ends in a list, such as ": 2,4-7"
	if first := regexp.MustCompile(`: (\d+)[\d,-]*$`).FindStringSubmatch(allowed); first != nil {
		return "taskset -c " + first[1]
	}
	return ""
}

func firstLine(program string, args ...string) string {
	out, _ := exec.Command(program, args...).Output() // nothing, if it is not installed
	line, _, _ := strings.Cut(string(out), "\n")
	return line
}
