package cluster

// This file numbers the splits of a job, for $LINEMILL_TASK and the names of parts.
//
// On one machine, splits are numbered as they are cut. On a cluster, no task knows how many splits
// the earlier files will have, so each file reserves as many numbers as its size suggests. A file
// with fewer splits leaves a gap. A compressed file may have more. Its further parts are named
// after its last number, as in part-00007_00001, so that names stay in input order.

import (
	"linemill/codec/partname"
	"linemill/engine/input"
)

func (p *Plan) reserveNumbers(source *input.Source) {
	splitSize := source.SplitSize
	if splitSize == nil {
		splitSize = func(_, usual int64) int64 { return usual }
	}
	for i := range p.Files {
		f := &p.Files[i]
		f.First = p.Numbers
		switch {
		case f.IsShared: // one for each stretch
			f.Numbers = int((f.Size-1)/p.TaskSize) + 1
		case f.Size > 0:
			for offset := int64(0); offset < f.Size; offset += splitSize(f.Size, input.SmallSplitSize(offset)) {
				f.Numbers++
			}
		case input.IsNamedCompressed(f.Name), i == 0 && !p.HasText: // it is an error, or the one split of no input
			f.Numbers = 1
		}
		p.Numbers += f.Numbers
	}
}

// A reservation is the numbers of one of the cluster's map tasks.
type reservation struct {
	first, count int
	all          int // of the whole job
}

// reservation is for the task whose share starts at an offset in a file.
func (p *Plan) reservation(f *File, offset int64) reservation {
	if f.IsShared {
		return reservation{f.First + int(offset/p.TaskSize), 1, p.Numbers}
	}
	return reservation{f.First, f.Numbers, p.Numbers}
}

// number returns the number of the task's i'th split, which no other split of the job has.
func (r reservation) number(i int) int { return i/r.count*r.all + r.first + i%r.count }

// partName names the part of the task's i'th split.
func (r reservation) partName(i int) string {
	if isLast := r.first+r.count == r.all; i < r.count || isLast {
		return partName(r.first + i)
	}
	return partname.Name{Number: r.first + r.count - 1, Extra: i - r.count + 1}.String()
}

func partName(number int) string { return partname.Name{Number: number}.String() }
