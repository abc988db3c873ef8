package cluster

// This file spells the command line of Hadoop Streaming. Nothing in it depends on the
// job's keys, steps or syntax.

import (
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// containerBaseMiB is for the task's JVM and FsShell's, which use about half as much. But YARN
// also bounds a container's address space, by default to 2.1 times its size, and the two JVMs
// and Go's runtime reserve about 4 GiB.
const containerBaseMiB = 2048

func (s *submission) streamingArgs() []string {
	args := []string{"streaming"}
	for _, setting := range slices.Concat(s.hadoopDefaults(), s.Options, s.hadoopNeeds()) {
		args = append(args, "-D", setting)
	}
	shipped := url.URL{Scheme: "file", Path: s.shippedDir()}
	args = append(args, "-files", strings.Join(append([]string{shipped.String()}, s.Ship...), ","))
	// -input is cut at commas, and has no escape for them, so they become the wildcard ?. The glob
	// still matches only one directory, since that has a random name.
	work := replaceChars(s.plan.Work, globChars+",", func(string) string { return "?" })
	args = append(args, "-input", operand(work)+"/"+ticketDir)
	for _, f := range s.plan.Files {
		if f.IsShared {
			args = append(args, "-input", operand(f.Location))
		}
	}
	task := s.shipped(binaryName) + " " + TaskCommand + " " + s.shipped(planName)
	return append(args, "-output", operand(s.Output), "-lazyOutput", // the tasks write the parts themselves
		"-mapper", task, "-reducer", task, "-numReduceTasks", strconv.Itoa(max(s.reducers, 1)))
}

// hadoopDefaults are the settings that an option may replace.
func (s *submission) hadoopDefaults() (all settings) {
	for _, phase := range []string{"map", "reduce"} {
		all.set("mapreduce."+phase+".memory.mb", containerBaseMiB+s.taskMiB)
		all.set("mapreduce."+phase+".cpu.vcores", s.workers)
		// By default the task's JVM may take four fifths of the container.
		all.set("mapreduce."+phase+".java.opts", "-Xmx512m -XX:CompressedClassSpaceSize=128m")
	}
	all.set("mapreduce.task.io.sort.mb", 128) // a site's may not fit in that heap

	// Under Kerberos, Hadoop gets tokens only for the name nodes that it knows the job to use.
	roots := map[string]bool{}
	for _, f := range s.plan.Files {
		if root, _ := splitRoot(f.Location); strings.Contains(root, "//") && !strings.HasSuffix(root, "//") {
			roots[root] = true
		}
	}
	if len(roots) > 0 {
		all.set("mapreduce.job.hdfs-servers", "${fs.defaultFS},"+strings.Join(slices.Sorted(maps.Keys(roots)), ","))
	}
	if s.Name != "" {
		all.set("mapreduce.job.name", s.Name)
	}
	return all
}

// hadoopNeeds are the settings on which the result depends.
func (s *submission) hadoopNeeds() (all settings) {
	all.set("stream.map.output", "rawbytes")
	all.set("stream.reduce.input", "rawbytes")
	all.set("stream.stderr.reporter.prefix", reporter)
	all.set("stream.non.zero.exit.is.failure", true)
	// Each property becomes a variable, and Linux starts no program with one of over 128 KiB.
	all.set("stream.jobconf.truncate.limit", 20_000)
	// A site's "direct" committer commits no side files.
	all.set("mapred.output.committer.class", "org.apache.hadoop.mapred.FileOutputCommitter")
	// Version 2 shows each task's files at once, and may leave some of a failed attempt's.
	all.set("mapreduce.fileoutputcommitter.algorithm.version", 1)
	all.set("mapreduce.fileoutputcommitter.marksuccessfuljobs", true)
	// A site may let a job succeed without some of its tasks.
	all.set("mapreduce.map.failures.maxpercent", 0)
	all.set("mapreduce.reduce.failures.maxpercent", 0)

	var shared int64
	for _, f := range s.plan.Files {
		if f.IsShared {
			shared += f.Size
		}
	}
	if shared > 0 {
		all.set("textinputformat.record.delimiter", "\n")
		all.set("mapreduce.input.linerecordreader.line.maxlength", math.MaxInt32) // a site may have longer lines dropped
		// Together, the least split size and the number of maps make splits of TaskSize.
		all.set("mapreduce.input.fileinputformat.split.minsize", s.plan.TaskSize)
		all.set("mapreduce.job.maps", shared/s.plan.TaskSize+1)
	}
	if s.reducers == 0 {
		// Hadoop sees even this job as one with a reducer. So a restarted application master would
		// keep the finished map tasks, but not their side files, which are the parts.
		all.set("yarn.app.mapreduce.am.job.recovery.enable", false)
	}
	return all
}
