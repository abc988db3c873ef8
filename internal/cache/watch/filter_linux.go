//go:build amd64 || arm64

package watch

import (
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// lastKnownCall is the newest system call that was considered for [handlers]. A later
// one might read a file, so a task that makes one is not kept.
const lastKnownCall = unix.SYS_RSEQ_SLICE_YIELD

// Where the filter finds the fields of the kernel's struct seccomp_data. It loads 32
// bits at a time, and the high half of a field comes second.
const numberOffset, archOffset, instructionOffset, highHalf = 0, 4, 8, 4

func argumentOffset(i int) uint32 { return 16 + 8*uint32(i) }

const allow, notify = unix.SECCOMP_RET_ALLOW, unix.SECCOMP_RET_USER_NOTIF

// filter returns the program that picks the calls to be watched.
func filter(shortcuts []shortcut) program {
	var p program
	p.load(archOffset)
	p.ifEqual(nativeArch, func() {
		for _, s := range shortcuts {
			p.load(numberOffset)
			p.ifEqual(s.Number, func() { s.addTo(&p) })
		}
		p.load(numberOffset)
		p.when(unix.BPF_JGT|unix.BPF_K, lastKnownCall, func() { p.answer(notify) })
		// io_uring opens files with no system call. Programs do without it, as on an old kernel.
		p.answerIf(unix.SYS_IO_URING_SETUP, unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS))
		for _, number := range slices.Sorted(maps.Keys(handlers())) {
			p.answerIf(number, notify)
		}
		if len(inherited()) > 0 {
			for _, number := range slices.Sorted(maps.Keys(unusualCalls())) {
				p.ifEqual(number, func() { p.pickInherited(descriptorArguments(number)...) })
			}
			p.pickInherited(0)
		}
		p.answer(allow)
	})
	p.answer(notify)
	return p
}

// A program is classic BPF, which tests one register against constants or a second register.
type program []unix.SockFilter

func (p *program) add(code uint16, value uint32) {
	*p = append(*p, unix.SockFilter{Code: code, K: value})
}
func (p *program) load(offset uint32)   { p.add(unix.BPF_LD|unix.BPF_W|unix.BPF_ABS, offset) }
func (p *program) answer(action uint32) { p.add(unix.BPF_RET|unix.BPF_K, action) }

// when adds the instructions of then, which are skipped unless the test holds.
func (p *program) when(test uint16, value uint32, then func()) {
	*p = append(*p, unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: 1})
	p.add(unix.BPF_JMP|unix.BPF_JA, 0) // a test itself can skip only 255 instructions
	start := len(*p)
	then()
	(*p)[start-1].K = uint32(len(*p) - start)
}

func (p *program) ifEqual(value uint32, then func()) { p.when(unix.BPF_JEQ|unix.BPF_K, value, then) }
func (p *program) answerIf(value, action uint32)     { p.ifEqual(value, func() { p.answer(action) }) }

// pickInherited watches the call only if one of the arguments is an inherited descriptor.
func (p *program) pickInherited(arguments ...int) {
	for _, i := range arguments {
		p.load(argumentOffset(i))
		for _, fd := range inherited() {
			p.answerIf(uint32(fd), notify)
		}
	}
	p.answer(allow)
}

// installFilter puts the filter on this thread and on all that it starts, for good.
func installFilter(shortcuts []shortcut) (listener int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, err
	}
	instructions := filter(shortcuts)
	header := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER |
		unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW | // or the kernel may slow the process as it would a sandbox
		unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV // no signal interrupts a received call; it takes Linux 5.19
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}
