package engine

import (
	"cmp"
	"math"
	"runtime"
	"sync"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"linemill/codec"
	"linemill/engine/input"
	"linemill/spill"
)

// MinMemory is the least memory for which the bound on resident memory holds.
// A job runs with less, too, which lets tests spill.
const MinMemory = 16 << 20

// DefaultMemory returns a third of what the machine or its cgroup allows. The
// rest is for the commands, and for the files that the system caches.
func DefaultMemory() int { return max(machineMemory()/3, MinMemory) }

var machineMemory = sync.OnceValue(func() int {
	allowed := uint64(math.MaxInt)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := source(); err == nil {
			allowed = min(allowed, limit)
		}
	}
	if allowed == math.MaxInt {
		return 3 << 30
	}
	return int(allowed)
})

// maxShare returns the most input for one command, if so many run at once. A command may
// hold all its input at ten times its size, as pandas does, in the two thirds of the
// machine's memory that are not linemill's.
func maxShare(machineMemory, workers int) int64 {
	return int64(min(max(machineMemory/3*2/workers/10, input.WholeSize), input.MaxShare))
}

const (
	// workerMemory is the least with which a worker is worth having, and
	// workerOverhead the most that it needs besides its sorter: mapped input,
	// buffers for pipes, and memory rounded up to huge pages.
	workerMemory   = 16 << 20
	workerOverhead = 12 << 20
	// ampleMemory is as much as a worker can use while runs still fit in memory.
	ampleMemory = 192 << 20
	// decoderMemory is enough for one goroutine of any codec.
	decoderMemory = 32 << 20
	// serialDecoderMemory is enough for a decoder that does not work ahead of its reader.
	serialDecoderMemory = 16 << 20
	// readAheadMemory holds all of a usual rotated log.
	readAheadMemory = 128 << 20
	// compressorMemory is what a spill codec's tables take.
	compressorMemory = 1 << 20

	// A worker holds three pipes, its input, its output, a file that is read ahead,
	// and some temporary files;
	// and for each process of a command's pipeline, a pipe and the process itself.
	workerDescriptors  = 16
	processDescriptors = 2
	otherDescriptors   = 16

	// Buffers are reserved at their greatest size, so a job takes up to four times its
	// memory in address space, and each worker some more. The rest of the room is for
	// mapped input, giant records and Go's heap.
	roomPerMemory, roomPerMapped = 8, 16
	workerRoom                   = 128 << 20
	leastRoom                    = 56 << 20

	// runMemory is what a run takes besides its items and its index.
	runMemory = 512
	// smallSpool is for skipped records and for the cuts of ranges, which few jobs have many of.
	smallSpool = 1 << 20
	// maxShortList is a list of files that any job can hold.
	maxShortList = MinMemory * 3 / 4

	// All pipes of a user who is not root may hold 64 MiB together.
	allPipes = 16 << 20
)

// A Budget shares out a job's memory, in bytes. docs/architecture.md has it as a table.
type Budget struct {
	Workers int // after shrinking to fit the memory and the descriptors
	Memory  int

	FileList  int // with the garbage that the collector allows beside it, and the header
	Streams   int // for splits of pipes and compressed files that await their tasks
	Decoding  int // for the goroutines that share the decompression of one file
	ReadAhead int // for compressed files that are decompressed before their turn
	Output    int // for compressors, and parts that await their turn
	Keep      int // for runs in memory

	// For each worker:
	Sorter     int
	Combiner   int // an aggregator, and the runs and merge that feed a combiner or partitioner
	Pipe       int // in the kernel
	Compaction int // for merging small runs between tasks
	Giant      int // the size from which records are read by one worker at a time
	Mapped     int // the largest split that address space allows to be mapped

	MaxShare   int64 // of the input, for one command
	Runs       int   // beyond which the map phase merges small ones
	FilesAhead int   // that are decompressed before their turn
	OpenFiles  int   // that a merge of sorted files reads at once
}

// Memory returns the greatest budget that fits the room.
func (r Room) Memory() int { return max(r.Bytes/roomPerMemory, MinMemory) }

// FileListMemory returns what the list of a job's files takes.
func (job *Job) FileListMemory() (size int) {
	for _, in := range job.First().Inputs {
		for _, f := range in.Source.Files {
			size += f.Footprint()
		}
	}
	return size
}

func newBudget(plan *Plan, room Room) (Budget, error) {
	job := &plan.job
	if room.Bytes < leastRoom {
		return Budget{}, &RoomError{room}
	}
	b := Budget{Memory: job.Memory, Workers: cmp.Or(job.Workers, runtime.GOMAXPROCS(0))}
	if b.Memory == 0 {
		b.Memory = DefaultMemory()
	}
	b.Memory = min(b.Memory, room.Memory())
	list := job.FileListMemory()
	if list > max(b.Memory/2, maxShortList) {
		return Budget{}, &FileListError{len(job.Files()), b.Memory, 2 * list}
	}
	headers := 0
	for _, in := range job.First().Inputs {
		headers += in.Source.HeaderMemory
	}
	b.FileList = min(2*list+headers, b.Memory/4*3)
	decoder := workerDecoder(job.Files())
	b.fitWorkers(plan, room, decoder)
	b.shareOut(job, plan.decisions, decoder)
	return b, nil
}

// workerDecoder returns what each worker needs to decompress a file of its own. That is
// nothing for a single file, whose decoders share it.
func workerDecoder(files []input.File) (size int) {
	if compressed, _ := compressedFiles(files); compressed < 2 {
		return 0
	}
	for _, f := range files {
		size = max(size, codec.ByName(f.Path).ReaderMemory())
	}
	return min(size, serialDecoderMemory)
}

// fitWorkers shrinks their number to the memory, the address space and the descriptors.
func (b *Budget) fitWorkers(plan *Plan, room Room, decoder int) {
	descriptors := ulimit(syscall.RLIMIT_NOFILE) - otherDescriptors
	perWorker := workerDescriptors + processDescriptors*plan.mostProcesses()
	if plan.job.Cache != nil { // it holds a result, and may watch each process
		perWorker += perWorker / 2
	}
	// It is rounded, or a short list of files would cost 256 MiB its sixteenth worker.
	affordable := max((b.Memory-b.FileList+workerMemory/2)/(workerMemory+decoder), 1)
	if decoder < workerMemory/4 { // the bound has slack for a second worker, unless that needs a large decoder
		affordable = max(affordable, 2)
	}
	b.Workers = min(b.Workers, affordable, max(room.Bytes/workerRoom, 1), max(descriptors/perWorker, 1))
	b.Mapped = room.Bytes / roomPerMapped / b.Workers
	b.Giant = max(b.Memory/16/b.Workers, 1<<20)
	b.Compaction = 2 * b.Giant
	b.Runs = b.Memory / 32 / runMemory
	b.Pipe = min(max(allPipes/(2*b.Workers), 64<<10), 1<<20)
	b.OpenFiles = max(descriptors, 2)
}

func (b *Budget) shareOut(job *Job, decisions Decisions, decoder int) {
	memory := b.Memory - b.FileList
	b.MaxShare = maxShare(machineMemory(), b.Workers)
	b.Streams = min(memory/8, (b.Workers+1)*input.WholeSize)
	if decisions.CutsShares {
		b.Streams = min(memory/8, b.Workers*int(b.MaxShare))
	}
	compressed, _ := compressedFiles(job.Files())
	if compressed > 0 || b.Memory >= ampleMemory*b.Workers { // a pipe's or another file's codec shows only later
		b.Decoding = max(min(memory/8, b.Workers*decoderMemory), min(memory/2, (b.Workers-1)*decoder))
	}
	if compressed > 1 {
		b.FilesAhead = min(compressed, b.Workers) - 1
		b.ReadAhead = min(memory/8, b.FilesAhead*readAheadMemory)
	}
	if decisions.Partitioning == Unshuffled {
		b.Output = (memory - b.Decoding) / 2
		return
	}

	free := memory - b.Streams - b.Decoding - b.ReadAhead - b.Memory/spill.IndexShare
	b.Keep = max(free/8, free-max(free/4, b.Workers*ampleMemory))
	b.Output = (free - b.Keep) / 4 // used only once the sorters are freed
	share := (free - b.Keep) / b.Workers
	b.Sorter = share - min(share/4, workerOverhead)
	if job.SpillCodec != codec.None {
		b.Sorter -= min(b.Sorter/4, compressorMemory)
	}
	if decisions.SortsTwice || decisions.MapSide == AggregateKeys {
		b.Combiner = b.Sorter / 2
		b.Sorter -= b.Combiner
	}
}

// merge returns the memory for merging, once the sorters have been freed. What
// streams had stays with the Go heap.
func (b Budget) merge(kept int) int {
	return b.Memory - b.FileList - b.Streams - b.Memory/spill.IndexShare - b.Output - kept
}

// aggregator returns the memory of a map task's aggregator.
func (b Budget) aggregator(decisions Decisions) int {
	if decisions.SortsTwice { // the other half holds the runs between the sorts
		return b.Combiner / 2
	}
	return b.Combiner
}

// nextSort shares out the memory of a sort that a stage's merge feeds: so much for each
// worker's sorter, and so much for runs.
func (b Budget) nextSort(memory int) (sorter, keep int) {
	free := memory - memory/spill.IndexShare
	sorting := min(free*3/4, max(free/4, b.Workers*ampleMemory))
	return sorting / b.Workers, free - sorting
}

// mostProcesses returns the length of the job's longest pipeline.
func (p *Plan) mostProcesses() int {
	most := p.job.First().MapCommand().Stages()
	for _, stage := range p.stages {
		for _, sort := range stage.sorts {
			most = max(most, sort.traits.Command.Stages())
		}
	}
	return most
}
