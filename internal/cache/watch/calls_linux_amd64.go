package watch

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

var oldCallsWithoutDescriptor = []uint32{unix.SYS_FORK, unix.SYS_VFORK, unix.SYS_GETPGRP, unix.SYS_PAUSE, unix.SYS_ALARM}

// oldHandlers returns the calls that newer architectures have left out.
func oldHandlers() map[uint32]handler {
	return map[uint32]handler{
		unix.SYS_OPEN:     func(c *call) { c.open(unix.AT_FDCWD, c.args[0], c.args[1], c.args[2]) },
		unix.SYS_MKDIR:    func(c *call) { c.mkdir(unix.AT_FDCWD, c.args[0], c.args[1]) },
		unix.SYS_GETDENTS: func(c *call) { c.accessDescriptor(List, c.descriptor(0)) },

		unix.SYS_STAT: byPath(Look, 0), unix.SYS_LSTAT: byPath(Look, 0),
		unix.SYS_ACCESS: byPath(Look, 0), unix.SYS_READLINK: byPath(Look, 0),
		unix.SYS_USELIB: byPath(Read, 0),

		unix.SYS_CREAT: byPath(Write, 0), unix.SYS_CHMOD: byPath(Write, 0),
		unix.SYS_CHOWN: byPath(Write, 0), unix.SYS_LCHOWN: byPath(Write, 0),
		unix.SYS_UTIME: byPath(Write, 0), unix.SYS_UTIMES: byPath(Write, 0),
		unix.SYS_FUTIMESAT: byDirAndPath(Write, 0),

		unix.SYS_UNLINK: byPath(Relink, 0), unix.SYS_RMDIR: byPath(Relink, 0),
		unix.SYS_MKNOD: byPath(Relink, 0), unix.SYS_SYMLINK: byPath(Relink, 1),
		unix.SYS_RENAME: byPath(Relink, 0, 1), unix.SYS_LINK: byPath(Relink, 0, 1),
	}
}
