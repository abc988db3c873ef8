//go:build amd64 || arm64

package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification is the kernel's struct seccomp_notif, and a response its struct
// seccomp_notif_resp.
type (
	notification struct {
		id           uint64
		thread, _    uint32
		number, arch uint32
		instruction  uint64 // its address
		args         [6]uint64
	}
	response struct {
		id       uint64
		_        int64  // the value to return
		_, flags uint32 // the first is an errno
	}
)

func ioctl[T any](fd int, request uintptr, argument *T) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(argument)))
		if errno == 0 {
			return nil
		}
		if errno != unix.EINTR {
			return errno
		}
	}
}

// A call is the latest system call to come to a listener, and waits for its answer.
type call struct {
	notification
	*Watcher
	listener int
	buffer   [unix.PathMax]byte

	leader  int         // the process that linemill started
	running map[int]int // a pidfd for each other process that has not asked to exit

	isFragile bool // whether a signal could make a call of some process fail
}

// serve reports each call and lets it go on, until the watcher is closed.
func (w *Watcher) serve(listener, leader int) error {
	// From Linux 6.6, the caller hands its core straight to the watcher, and back.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	c := &call{Watcher: w, listener: listener, leader: leader, running: map[int]int{}}
	defer c.judgeRest()
	ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(w.stop[0]), Events: unix.POLLIN}}
	for {
		_, err := unix.Poll(ready, -1)
		switch {
		case err != nil:
		case ready[1].Revents != 0:
			return nil
		case ready[0].Revents&unix.POLLHUP != 0: // no call can come, but the last process has yet to end
			ready[0].Fd = -1
		case ready[0].Revents&unix.POLLIN != 0:
			err = c.answerNext()
		}
		// ENOENT is for a call that a signal has withdrawn.
		if err != nil && !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
}

func (c *call) answerNext() error {
	var next notification
	if err := ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &next); err != nil {
		return err
	}
	previous := c.id
	c.notification = next
	if c.checkSequence(previous); c.Disturbed() { // stop the task before it does more
		// The leader's group goes first, so that no shell reports the caller's end. Either may have gone.
		_, _ = unix.Kill(-c.leader, unix.SIGKILL), unix.Kill(int(c.thread), unix.SIGKILL)
		return nil
	}
	c.report()
	return letPass(c.listener, c.id)
}

func letPass(listener int, id uint64) error {
	return ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response{id: id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
}

// failed reports that the call's arguments could not be read. That does not matter
// if the kernel cannot read them either, or if the call has been withdrawn.
func (c *call) failed(err error) {
	isWithdrawn := errors.Is(ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &c.id), unix.ENOENT)
	if !isWithdrawn && !errors.Is(err, unix.EFAULT) {
		c.observer.Untracked("ran a program that cannot be watched")
	}
}

// memory returns size bytes of the caller's memory, which are valid until the next
// read. It returns nil if it fails.
func (c *call) memory(address uint64, size int) []byte {
	local := []unix.Iovec{{Base: &c.buffer[0], Len: uint64(size)}}
	n, err := unix.ProcessVMReadv(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err != nil {
		c.failed(err)
	}
	if n != size {
		return nil
	}
	return c.buffer[:size]
}

// words returns the n 64-bit fields of a struct in the caller's memory, or nil.
func (c *call) words(address uint64, n int) (fields []uint64) {
	for field := range slices.Chunk(c.memory(address, 8*n), 8) {
		fields = append(fields, binary.NativeEndian.Uint64(field))
	}
	return fields
}

// text returns the C string at address, unless that is too long for a path.
func (c *call) text(address uint64) (text string, ok bool) {
	const step = 512 // divides a page, so no read runs into one that is not mapped
	for len(text) < unix.PathMax {
		piece := c.memory(address, step-int(address%step))
		if piece == nil {
			break
		}
		before, _, isEnd := bytes.Cut(piece, []byte{0})
		text += string(before)
		if isEnd {
			return text, true
		}
		address += uint64(len(piece))
	}
	return "", false
}

// pathOf returns the path of one of the caller's descriptors, or of its directory for AT_FDCWD.
func (c *call) pathOf(fd int) (path string, ok bool) {
	link := "cwd"
	if fd != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(fd)
	}
	path, err := os.Readlink(c.procPath(link))
	if err != nil {
		c.failed(err)
	}
	return path, err == nil
}

func (c *call) procPath(name string) string {
	return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name
}
