package bench

// A Workload is an input, a job for linemill, and the peers that do the same job.
//
// Its commands are for /bin/sh, and run in a directory that holds the input's
// files. They see $LINEMILL, the binary under test; $SORT, $JOIN, $UNIQ, $SHUF, $AWK and $PYTHON;
// and $CORES, $ON_ONE_CORE, $TAB, and $BYTES, which is the size of the input.
type Workload struct {
	Name     string
	Group    Group
	FullSize int64

	input    *dataset
	needs    []string // as for firstMissing, besides those of the peers
	prepare  string   // an untimed command that makes other files of the input
	linemill command
	peers    []peer // without the first, the workload is skipped

	// busyShare is the share of the cores that is to be busy in each phase; 0 for
	// no such target. It needs a command that starts with exec.
	busyShare float64
	// reusesMappers asks that no mapper start on a file that the cache has seen.
	reusesMappers bool
}

// A command is one side of a comparison.
type command struct {
	run string // is timed, and writes the output to stdout

	// These are not timed. setup runs once, and reset before every run.
	setup, reset string
	// The values of $MAPPER, $REDUCER and $QUERY.
	mapper, reducer, query string
	// repeat runs the command so many times for one timing, if once is too short.
	repeat int
	// phase, if set, takes the time of that phase from stats.json, not from the clock.
	phase string
}

// A peer is another way to do a workload's job, or a bound on its time.
type peer struct {
	name     string
	needs    []string
	commands []command // the fastest counts
	// floor stands in for commands, if the peer is the time of the job's own steps.
	floor floor
	role  role
	// target is the least that the peer's time over linemill's is to be; 0 for none.
	target float64
	// normalise is a filter that both outputs pass, untimed, before they are compared.
	normalise string
}

// A role says what a peer is there for.
type role int

const (
	timedAndCompared role = iota
	onlyTimed             // it does just a part of the job, such as decompressing
	onlyCompared          // it runs once, to check linemill's output
)

// The names of peers that many workloads have.
const (
	GNUSort  = "GNU sort"
	Pipeline = "pipeline"
	Awk      = "awk"
	DuckDB   = "DuckDB"
	Polars   = "Polars"
	Alone    = "mapper alone"
	Parallel = "GNU parallel"
)

const (
	megabyte = 1_000_000
	// ample is the memory of both sides, unless the workload is about less.
	ample = "-S 8G"

	linemillSort = `"$LINEMILL" sort `
	linemillRun  = `"$LINEMILL" run ` + ample + ` `
	gnuSort      = `"$SORT" --parallel "$CORES" `
)

// comparing returns a workload that needs nothing but its input.
func comparing(name string, megabytes int64, input *dataset, run string, peers ...peer) Workload {
	return Workload{Name: name, FullSize: megabytes * megabyte, input: input, linemill: command{run: run}, peers: peers}
}

// shell returns a peer that is one command.
func shell(name, run string) peer { return running(name, command{run: run}) }

// running returns a peer whose time is that of the fastest command.
func running(name string, commands ...command) peer { return peer{name: name, commands: commands} }

// pipeline returns a peer that pipes head through GNU sort into tail. It tries sort
// at its best and as it comes, which in a pipe is sometimes faster.
func pipeline(head, tail string, steps command) peer {
	p := peer{name: Pipeline}
	for _, sort := range []string{gnuSort + ample, `"$SORT"`} {
		steps.run = head + " | " + sort + " | " + tail
		p.commands = append(p.commands, steps)
	}
	return p
}

// atLeast sets the target that linemill be so many times as fast as the peer.
func (p peer) atLeast(speed float64) peer {
	p.target = speed
	return p
}

// within sets the target that linemill take at most so many times the peer's time.
func (p peer) within(time float64) peer { return p.atLeast(1 / time) }

func (p peer) needing(needs ...string) peer {
	p.needs = needs
	return p
}

func (p peer) as(r role) peer {
	p.role = r
	return p
}

func (p peer) normalised(filter string) peer {
	p.normalise = filter
	return p
}
