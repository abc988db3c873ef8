package conf

// renamed maps each old name to the one that Hadoop 2 gave the same setting.
var renamed = map[string]string{
	"mapred.reduce.tasks":                  "mapreduce.job.reduces",
	"mapred.map.tasks":                     "mapreduce.job.maps",
	"mapred.job.name":                      "mapreduce.job.name",
	"mapred.cache.files":                   "mapreduce.job.cache.files",
	"mapred.cache.archives":                "mapreduce.job.cache.archives",
	"mapred.input.dir.recursive":           "mapreduce.input.fileinputformat.input.dir.recursive",
	"mapred.min.split.size":                "mapreduce.input.fileinputformat.split.minsize",
	"mapred.max.split.size":                "mapreduce.input.fileinputformat.split.maxsize",
	"key.value.separator.in.input.line":    "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
	"mapred.line.input.format.linespermap": "mapreduce.input.lineinputformat.linespermap",
	"mapred.linerecordreader.maxlength":    "mapreduce.input.linerecordreader.line.maxlength",
	"map.output.key.field.separator":       "mapreduce.map.output.key.field.separator",
	"mapred.output.key.comparator.class":   "mapreduce.job.output.key.comparator.class",
	"mapred.text.key.partitioner.options":  "mapreduce.partition.keypartitioner.options",
	"mapred.text.key.comparator.options":   "mapreduce.partition.keycomparator.options",
	"mapred.output.compress":               "mapreduce.output.fileoutputformat.compress",
	"mapred.output.compression.codec":      "mapreduce.output.fileoutputformat.compress.codec",
	"mapred.output.compression.type":       "mapreduce.output.fileoutputformat.compress.type",
	"mapred.compress.map.output":           "mapreduce.map.output.compress",
	"mapred.map.output.compression.codec":  "mapreduce.map.output.compress.codec",
	"mapred.textoutputformat.separator":    "mapreduce.output.textoutputformat.separator",
	"mapred.mapoutput.key.class":           "mapreduce.map.output.key.class",
	"mapred.mapoutput.value.class":         "mapreduce.map.output.value.class",
	"mapred.output.key.class":              "mapreduce.job.output.key.class",
	"mapred.output.value.class":            "mapreduce.job.output.value.class",
	"io.sort.mb":                           "mapreduce.task.io.sort.mb",
	"mapred.data.field.separator":          "mapreduce.fieldsel.data.field.separator",
	"map.output.key.value.fields.spec":     "mapreduce.fieldsel.map.output.key.value.fields.spec",
	"reduce.output.key.value.fields.spec":  "mapreduce.fieldsel.reduce.output.key.value.fields.spec",
	"mapred.map.max.attempts":              "mapreduce.map.maxattempts",
	"mapred.reduce.max.attempts":           "mapreduce.reduce.maxattempts",
	"mapred.task.timeout":                  "mapreduce.task.timeout",
	"mapred.job.queue.name":                "mapreduce.job.queuename",
	"mapred.job.priority":                  "mapreduce.job.priority",
	"fs.default.name":                      "fs.defaultFS",

	// What a task is told about itself.
	"mapred.job.id":          "mapreduce.job.id",
	"mapred.tip.id":          "mapreduce.task.id",
	"mapred.task.id":         "mapreduce.task.attempt.id",
	"mapred.task.is.map":     "mapreduce.task.ismap",
	"mapred.task.partition":  "mapreduce.task.partition",
	"mapred.work.output.dir": "mapreduce.task.output.dir",
	"mapred.input.dir":       "mapreduce.input.fileinputformat.inputdir",
	"mapred.output.dir":      "mapreduce.output.fileoutputformat.outputdir",
	"map.input.file":         "mapreduce.map.input.file",
	"map.input.start":        "mapreduce.map.input.start",
	"map.input.length":       "mapreduce.map.input.length",
}

// oldNames is the inverse of renamed.
var oldNames = func() map[string]string {
	inverse := make(map[string]string, len(renamed))
	for old, current := range renamed {
		inverse[current] = old
	}
	return inverse
}()

// neverRenamed are the other properties that bear on a streaming job.
var neverRenamed = []string{
	"aggregate.max.num.unique.values",
	"fs.local.block.size",
	"mapred.combiner.class",
	"mapred.mapper.class",
	"mapred.partitioner.class",
	"mapred.reducer.class",
	"mapreduce.fileoutputcommitter.marksuccessfuljobs",
	"mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs",
	"num.key.fields.for.partition",
	"stream.map.input",
	"stream.map.input.field.separator",
	"stream.map.input.ignoreKey",
	"stream.map.output",
	"stream.map.output.field.separator",
	"stream.non.zero.exit.is.failure",
	"stream.num.map.output.key.fields",
	"stream.num.reduce.output.key.fields",
	"stream.recordreader.begin",
	"stream.recordreader.end",
	"stream.reduce.input",
	"stream.reduce.input.field.separator",
	"stream.reduce.output",
	"stream.reduce.output.field.separator",
	"stream.stderr.reporter.prefix",
	"textinputformat.record.delimiter",
	truncateLimit,
}

// lookalikes are real settings that mean nothing on one machine, but are close enough to
// a known name to be taken for a typo. They are listed so that they get no warning.
var lookalikes = []string{
	"mapred.jar", "mapreduce.job.jar", "mapreduce.job.dir", "mapreduce.job.tags", "mapreduce.job.ubertask.enable",
	"mapreduce.am.max-attempts", "mapreduce.task.exit.timeout", "mapreduce.job.cache.limit",
	"mapreduce.job.inputformat.class", "mapreduce.job.partitioner.class", "mapreduce.job.output.group.comparator.class",
	"mapred.local.dir", "mapred.temp.dir", "fs.s3a.block.size", "fs.s3n.block.size", "fs.s3.block.size",
	"stream.recordreader.class", "stream.recordreader.maxrec", "stream.memory.limit",
	"stream.map.input.writer.class", "stream.map.output.reader.class",
	"stream.reduce.input.writer.class", "stream.reduce.output.reader.class",
}

func newName(name string) string {
	if current, ok := renamed[name]; ok {
		return current
	}
	return name
}
