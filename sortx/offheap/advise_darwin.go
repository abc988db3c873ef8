package offheap

import "golang.org/x/sys/unix"

// advise does nothing: macOS has no transparent huge pages.
func advise([]byte, Pages) {}

// Evict stops some mapped pages from counting as this process's memory. They
// must not be read again. macOS would keep them resident after MADV_DONTNEED.
func Evict(pages []byte) { _ = replace(pages, unix.PROT_READ) } // they then stay until they are unmapped
