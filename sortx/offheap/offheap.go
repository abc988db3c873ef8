// Package offheap hands out memory that the garbage collector never sees.
//
// A sorter under a memory budget must know what is resident, and give memory
// back at a moment of its choosing; the Go heap offers neither. A [Region] is
// address space, which takes no memory until it is touched. So a buffer can be
// reserved at the greatest size that its budget allows, and never has to move.
// Reserve no more than that: ulimit and strict overcommit charge for it all.
//
// Nothing that points into a region may be used after [Region.Free].
package offheap

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Pages says in what steps a region becomes resident.
type Pages bool

const (
	SmallPages Pages = false
	// HugePages take 512 times fewer faults and TLB entries, but round a
	// region's use up to a multiple of HugePageSize.
	HugePages Pages = true
)

const (
	HugePageSize  = 2 << 20
	usualPageSize = 4 << 10

	// smallStart is the head of a huge region that keeps small pages, so that
	// a small job does not wait for megabytes to be zeroed.
	smallStart = 512 << 10

	protection = unix.PROT_READ | unix.PROT_WRITE
	mapFlags   = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
)

// A Region is a reserved stretch of zeroed memory.
type Region struct {
	Bytes   []byte
	mapping []byte
	pages   Pages
}

// An Error is the system's refusal of address space.
type Error struct {
	Size int
	Err  error
}

func (e *Error) Error() string {
	return fmt.Sprintf("reserving %.1f MiB of memory: %v", float64(e.Size)/(1<<20), e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Reserve returns a region of the given size.
func Reserve(size int, pages Pages) (Region, error) {
	spare := os.Getpagesize() // no mapping may be empty
	if spare > usualPageSize {
		pages = SmallPages // with 64 KiB pages, a huge one is 512 MiB
	}
	if pages == HugePages {
		spare = 2 * HugePageSize // to align both ends
	}
	mapping, err := unix.Mmap(-1, 0, size+spare, protection, mapFlags)
	if err != nil {
		return Region{}, &Error{size, err}
	}
	start := 0
	if pages == HugePages {
		start = int(-(uintptr(unsafe.Pointer(&mapping[0])) + smallStart) % HugePageSize)
	}
	advise(mapping[start:], pages)
	return Region{mapping[start : start+size : start+size], mapping, pages}, nil
}

// Trim gives back the memory past the first keep bytes, which reads as zeros
// afterwards, from the next page on.
func (r Region) Trim(keep int) {
	page := os.Getpagesize()
	tail := r.Bytes[min((keep+page-1)/page*page, len(r.Bytes)):]
	if len(tail) == 0 {
		return
	}
	if replace(tail, protection) == nil {
		advise(tail, r.pages)
	}
}

// Release gives back the whole pages within a stretch of a region, and returns their
// size. The stretch must not be used again.
func Release(stretch []byte) (freed int) {
	page := os.Getpagesize()
	start := min(int(-uintptr(unsafe.Pointer(unsafe.SliceData(stretch)))%uintptr(page)), len(stretch))
	if freed = (len(stretch) - start) / page * page; freed > 0 {
		Evict(stretch[start:][:freed])
	}
	return freed
}

// replace maps zeros over some pages. That frees them at once on every system, which
// MADV_DONTNEED does only on Linux.
func replace(pages []byte, protection int) error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&pages[0]), uintptr(len(pages)), protection, mapFlags|unix.MAP_FIXED)
	return err
}

// Free gives the whole region back. It does nothing to the zero Region.
func (r *Region) Free() {
	if r.mapping != nil {
		_ = unix.Munmap(r.mapping) // fails only for memory that Reserve did not map
	}
	*r = Region{}
}

// As views a region as a slice of T, which must hold no pointers.
func As[T any](r Region) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(r.Bytes))), len(r.Bytes)/int(unsafe.Sizeof(element)))
}
