package hadoop

import (
	"io"
	"slices"
	"strings"
	"testing"

	"linemill/internal/hadoop/conf"
)

// FuzzTranslate checks that a command line is refused, or gives a job that can sort.
func FuzzTranslate(f *testing.F) {
	for _, line := range []string{
		"-io typedbytes -mapper cat -combiner cat -reducer cat",
		"-D stream.map.output.field.separator=, -mapper cat -combiner cat -reducer aggregate",
		"-D mapred.text.key.partitioner.options=-k1.2,3nr -partitioner " + fieldPartitioner,
		"-D map.output.key.value.fields.spec=2,0:1- -mapper " + fieldSelection + " -combiner " + fieldSelection,
		"-inputreader StreamXmlRecordReader,begin=<,end=> -numReduceTasks 0 --replay m_1",
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "-conf") || strings.Contains(line, "confspec") { // these read files
			return
		}
		job, err := conf.Parse(slices.Concat(strings.Fields(line), []string{"-input", "in", "-output", "out"}))
		if err != nil || job.Help {
			return
		}
		s := &submission{conf: job, log: &log{to: io.Discard}}
		if s.translate() != nil || s.stage.Reducers == 0 {
			return
		}
		if s.stage.Order.NewKeyer == nil || s.stage.Reducer == nil {
			t.Errorf("%q gives a job with reducers, but no order or no fold", line)
		}
	})
}
