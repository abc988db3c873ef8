package offheap

import "golang.org/x/sys/unix"

// advise asks for the size of page. A kernel may refuse; that costs only time.
func advise(memory []byte, pages Pages) {
	advice := unix.MADV_NOHUGEPAGE
	if pages == HugePages {
		advice = unix.MADV_HUGEPAGE
	}
	_ = unix.Madvise(memory, advice)
}

// Evict stops some mapped pages from counting as this process's memory. They
// must not be read again. Unlike a new mapping, advice holds up no other thread.
func Evict(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) } // they then stay until they are unmapped
