package hadoop

// This file is what package observe needs to know about a streaming job.

import (
	"linemill/internal/hadoop/wire"
	"linemill/internal/observe"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
	"linemill/spill"
)

func (s *submission) request(build func(id string) (observe.Job, error)) observe.Request {
	c, options := s.conf, s.conf.Watching
	options.Quiet = true // the log has its own progress, and stays plain on a terminal
	return observe.Request{
		Options: options,
		About: profile.About{
			Command: "streaming", Name: c.Props.String("mapreduce.job.name", ""), Inputs: c.Inputs, Output: c.Output,
			Mapper: c.Mapper, Combiner: c.Combiner, Reducer: c.Reducer,
		},
		Stderr: s.call.Stderr, Secrets: c.CmdenvValues(), Environment: c.Environ(nil, ""), Build: build,
	}
}

// lens makes the sorted records readable. One that is not a line of text is shown
// as a part file would have it.
func (s *submission) lens() show.Lens {
	layout := s.sorted
	var text []byte
	in, _ := s.pipe("reduce.input") // translate has checked it, if there is such a pipe
	lens := show.Lens{BinaryPipe: in.Encoding == wire.RawBytes || in.Encoding == wire.TypedBytes}
	lens.Key = func(record []byte) []byte {
		key, _ := layout.Split(record)
		text = layout.Key.AppendText(text[:0], key)
		return text
	}
	if layout.Key == wire.Text && layout.StartsWithKey() {
		return lens
	}
	lens.Record = func(record []byte) []byte {
		key, value := layout.Split(record)
		text = layout.Value.AppendText(append(layout.Key.AppendText(text[:0], key), '\t'), value)
		return text
	}
	lens.Sorted = func(sample spill.Sample) []byte {
		if len(sample.Record) == spill.SampleSize { // it may have been cut, and then cannot be split
			return sample.Record
		}
		return lens.Record(sample.Record)
	}
	return lens
}
