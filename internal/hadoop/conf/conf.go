// Package conf reads what a Hadoop Streaming job is told: its command line and
// its properties. [Parse] gives a [Job]. Classes, paths and key-field options
// stay as the user wrote them, for the caller to resolve.
//
// The generic options (-D, -conf, -files, -archives, -fs and the like) come
// before the streaming ones, as Hadoop demands; linemill's own long flags,
// such as --workers, may stand anywhere. Properties are set, weakest
// first, by -conf files, -D, -jobconf, -numReduceTasks and -io, and -reducer
// NONE. An old name and its new one are a single setting.
//
// Where Hadoop would ignore a mistake, this package does not:
//   - Repeated -files and -archives add up. A second -mapper, -output or other
//     single option, a -D without "=" and an unknown -io are errors.
//   - A number or boolean that cannot be read is an error, not the default.
//   - A property that is nearly a known one, and key-field options without
//     their class, earn a warning. The user's own properties and a cluster's
//     settings (queues, heap sizes) pass in silence, and reach the tasks'
//     environment like any other.
//   - -cmdenv keeps spaces, and may set TMPDIR.
//
// -libjars, -jt, -tokenCacheFile, -verbose and -debug have no effect. Nor have
// -background, -mapdebug, -reducedebug and a local fs.defaultFS, which say so.
// A -conf file is UTF-8, and cannot include another.
package conf

import "linemill/internal/observe"

// Job is a parsed command line. An absent option leaves its field empty.
type Job struct {
	Help bool // -help or -info: print [Usage]; the other fields are not set

	Inputs []string // each value of -input, not yet split at commas
	Output string
	FS     string // -fs or -dfs

	// Each is a Java class or a command for [SplitCommand], from its option or else
	// from a property such as mapred.mapper.class. Reducer may also be "aggregate";
	// -reducer NONE leaves it empty and sets mapreduce.job.reduces to 0.
	Mapper, Combiner, Reducer, Partitioner string

	InputFormat, InputReader, OutputFormat string
	LazyOutput                             bool

	Shipped  []Shipment
	Tuning   Tuning
	Faults   Faults
	Watching observe.Options
	Props    *Properties
	Warnings []string // for the log, one line each

	cmdenv []string
}

// Shipment is a file, directory or archive that the tasks are to find in their
// directory. Besides the options, mapreduce.job.cache.files and
// mapreduce.job.cache.archives give them.
type Shipment struct {
	Source  string // a path or URI, without its #alias
	Alias   string // empty for the source's base name
	Archive bool
}

// Tuning holds the values of the long flags shared with `linemill run`, unparsed.
type Tuning struct {
	Workers, Memory, TempDir, SpillCodec string
}

// Faults holds linemill's own flags for looking into a failure, unparsed.
type Faults struct {
	FindBadLine          bool
	SkipBadLines, Replay string
}

// Usage is the text for -help.
const Usage = `Usage: linemill streaming [generic options] -input PATH... -output DIR [options]

Generic options, which come first:
  -D NAME=VALUE            set a property
  -conf FILE               read properties from a Hadoop XML file
  -files A,B#ALIAS         ship files or directories to the tasks' directory
  -archives A,B#ALIAS      unpack .zip, .jar, .tar, .tar.gz or .tgz files there
  -fs local|URI            the file system of paths without a scheme

Streaming options:
  -input PATH...           files, directories or globs to read
  -output DIR              the directory to write, which must not exist
  -mapper COMMAND|CLASS    a command is split at spaces and quotes, with no shell
  -combiner COMMAND|CLASS
  -reducer COMMAND|CLASS   or aggregate, or NONE for no sort and no reducer
  -numReduceTasks N        how many reducers and part files (default 1)
  -file FILE...            ship files under their base names
  -cacheFile URI#ALIAS...  -cacheArchive URI#ALIAS...
  -jobconf NAME=VALUE      set a property, over -D
  -cmdenv NAME=VALUE       set a variable for the commands
  -inputformat CLASS       -outputformat CLASS
  -partitioner CLASS|COMMAND
  -inputreader StreamXmlRecordReader,begin=TEXT,end=TEXT
  -io ENCODING             text, keyonlytext, rawbytes or typedbytes
  -lazyOutput              write no empty part files

linemill's own flags, anywhere on the line:
  --workers N  --memory SIZE  --temp-dir DIR  --spill-codec NAME
                           tune the job, as for linemill run
  --find-bad-line          if the mapper fails, find the line that breaks it
  --skip-bad-lines N       drop up to N such lines, and save them in DIR/_rejects
  --replay TASK            run one task, such as m_000003, to standard output
  --explain                walk through the job's steps, with its real records
  --report FILE.html       write a page about the job
  --stats FILE             write counters and timings, as JSON
  --check                  write no output, but test whether the job would be
                           right on any cluster
`
