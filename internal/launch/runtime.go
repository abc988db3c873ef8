package launch

import (
	"runtime"
	"runtime/debug"
	"sync"
)

var cores = runtime.GOMAXPROCS(0)

// roomyMemory is a budget in which a dozen megabytes of garbage are no matter.
const roomyMemory = 256 << 20

// tuneRuntime fits Go's scheduler and garbage collector to a job.
func tuneRuntime(workers, memory, fileList int) {
	// The workers bound the use of cores. Goroutines that merely wait on a pipe
	// must not have to queue behind them for one of Go's processors.
	runtime.GOMAXPROCS(2*min(workers, cores) + 2)
	// Nearly all memory but the list of files is off the heap; this keeps garbage from adding much.
	debug.SetMemoryLimit(int64((memory+fileList)/2 + 12<<20))
	if memory >= roomyMemory {
		collectSeldom()
	}
}

// collectSeldom lets 16 MiB of garbage gather, where Go would collect at 4. Each collection
// stops the workers: a short job then has none, and a filter of CSV is a tenth quicker.
var collectSeldom = sync.OnceFunc(func() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { // after the first collection
		ballast = make([]byte, 16<<20)
		debug.SetGCPercent(percent)
	}, usual)
})

// ballast counts as live heap. It is never touched, so it takes no memory.
var ballast []byte //nolint:unused // only its size matters
