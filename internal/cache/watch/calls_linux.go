//go:build amd64 || arm64

package watch

// This file says what each watched system call means.

import (
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

type handler func(*call)

// handlers returns the calls that are watched, by number.
var handlers = sync.OnceValue(func() map[uint32]handler {
	all := oldHandlers()
	add := func(h handler, numbers ...uint32) {
		for _, number := range numbers {
			all[number] = h
		}
	}
	add(func(c *call) { c.open(c.descriptor(0), c.args[1], c.args[2], c.args[3]) }, unix.SYS_OPENAT)
	add((*call).openat2, unix.SYS_OPENAT2)
	add(func(c *call) { c.mkdir(c.descriptor(0), c.args[1], c.args[2]) }, unix.SYS_MKDIRAT)
	add(func(c *call) { c.accessDescriptor(List, c.descriptor(0)) }, unix.SYS_GETDENTS64)
	add(byPath(Run, 0), unix.SYS_EXECVE)
	add(byDirAndPath(Run, 0), unix.SYS_EXECVEAT)

	add(byPath(Look, 0), unix.SYS_CHDIR, unix.SYS_STATFS, unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR)
	add(byPath(Look, 1), unix.SYS_INOTIFY_ADD_WATCH)
	add(byDirAndPath(Look, 0), unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2, unix.SYS_READLINKAT,
		unix.SYS_NAME_TO_HANDLE_AT, unix.SYS_GETXATTRAT, unix.SYS_LISTXATTRAT, unix.SYS_FILE_GETATTR)

	add(byPath(Write, 0), unix.SYS_TRUNCATE, unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR)
	add(byDirAndPath(Write, 0), unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
		unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR)
	add(byDirAndPath(Relink, 0), unix.SYS_UNLINKAT, unix.SYS_MKNODAT)
	add(byDirAndPath(Relink, 1), unix.SYS_SYMLINKAT)
	add(byDirAndPath(Relink, 0, 2), unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_LINKAT)

	add(func(c *call) { c.address(Read, c.args[1], c.args[2]) }, unix.SYS_CONNECT)
	add(func(c *call) { c.address(Relink, c.args[1], c.args[2]) }, unix.SYS_BIND)
	add(func(c *call) { c.address(Read, c.args[4], c.args[5]) }, unix.SYS_SENDTO)
	add((*call).sendmsg, unix.SYS_SENDMSG, unix.SYS_SENDMMSG)

	add((*call).sigaction, unix.SYS_RT_SIGACTION)
	add((*call).noteBirth, unix.SYS_SET_ROBUST_LIST, unix.SYS_SET_TID_ADDRESS)
	add((*call).noteExit, unix.SYS_EXIT_GROUP)
	add(func(*call) {}, unix.SYS_EXIT) // libc's fallback if a signal withdraws exit_group; checkSequence must see it

	add(untracked("changed what its paths mean, as a container does"), unix.SYS_CHROOT, unix.SYS_PIVOT_ROOT, unix.SYS_SETNS,
		unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_MOVE_MOUNT, unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_FSOPEN)
	add(untracked("opened a file without naming it"), unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_PIDFD_GETFD)
	add(untracked("used memory, queues or keys that other processes share"), unix.SYS_SHMAT, unix.SYS_MSGSND, unix.SYS_MSGRCV,
		unix.SYS_MQ_OPEN, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY)
	return all
})

func (c *call) report() {
	switch handle := handlers()[c.number]; {
	case c.arch != nativeArch:
		c.observer.Untracked("ran a 32-bit program")
	case c.number > lastKnownCall:
		c.observer.Untracked(fmt.Sprintf("made system call %d, which is newer than linemill", c.number))
	default:
		c.checkDescriptors()
		if handle != nil {
			handle(c)
		}
	}
}

// byPath handles a call that has paths as the given arguments.
func byPath(op Op, arguments ...int) handler {
	return func(c *call) {
		for _, i := range arguments {
			c.access(op, unix.AT_FDCWD, c.args[i])
		}
	}
}

// byDirAndPath handles a call that has directories as the given arguments, each followed by a path.
func byDirAndPath(op Op, arguments ...int) handler {
	return func(c *call) {
		for _, i := range arguments {
			c.access(op, c.descriptor(i), c.args[i+1])
		}
	}
}

func untracked(act string) handler { return func(c *call) { c.observer.Untracked(act) } }

func (c *call) descriptor(argument int) int { return int(int32(c.args[argument])) }

func (c *call) access(op Op, dir int, pathAddress uint64) {
	if op == Run {
		c.noteBirth()
	}
	switch path, ok := c.text(pathAddress); {
	case !ok:
	case path != "":
		c.learnShortcut(path, pathAddress)
		c.accessPath(op, dir, path)
	case op == Run: // not fstat, whose file was reported when it was opened
		c.accessDescriptor(op, dir)
	}
}

func (c *call) accessPath(op Op, dirDescriptor int, path string) {
	dir, ok := "/", true
	if !strings.HasPrefix(path, "/") {
		dir, ok = c.pathOf(dirDescriptor)
	}
	if ok {
		c.observer.Access(Access{op, path, dir, int(c.thread)})
	}
}

func (c *call) accessDescriptor(op Op, fd int) {
	if path, ok := c.pathOf(fd); ok {
		c.accessPath(op, unix.AT_FDCWD, path)
	}
}

func (c *call) open(dir int, path, flags, mode uint64) {
	has := func(flag uint64) bool { return flags&flag == flag }
	op := Read
	switch {
	case has(unix.O_PATH), has(unix.O_TMPFILE):
		op = Look
	case has(unix.O_CREAT|unix.O_EXCL) && isPrivate(mode):
		op = CreateTemp
	case has(unix.O_WRONLY), has(unix.O_TRUNC), has(unix.O_APPEND):
		op = Write
	case has(unix.O_CREAT):
		op = Create
	}
	c.access(op, dir, path)
}

func (c *call) openat2() {
	how := c.words(c.args[2], unix.SizeofOpenHow/8)
	if how == nil {
		return
	}
	flags, mode, resolve := how[0], how[1], how[2]
	if resolve&unix.RESOLVE_IN_ROOT != 0 {
		c.observer.Untracked("opened a file under a root of its own")
	}
	c.open(c.descriptor(0), c.args[1], flags, mode)
}

func (c *call) mkdir(dir int, path, mode uint64) {
	if isPrivate(mode) {
		c.access(CreateTemp, dir, path)
	} else {
		c.access(Create, dir, path)
	}
}

func isPrivate(mode uint64) bool { return mode&0o077 == 0 }
