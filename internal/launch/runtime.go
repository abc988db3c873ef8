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
		delayFirstCollection()
	}
}

// delayFirstCollection moves that from 4 MiB of heap to 16, which a short job never
// reaches. Collecting would stop its workers for a tenth of its time.
var delayFirstCollection = sync.OnceFunc(func() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
})
