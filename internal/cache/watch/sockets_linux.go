//go:build amd64 || arm64

package watch

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// address reports the use of a socket address: op is Relink to bind it, and Read
// to reach it. One with a path is a file like any other, so the nscd socket that
// libc tries, and seldom finds, counts only as absent.
func (c *call) address(op Op, address, size uint64) {
	size = min(uint64(uint32(size)), unix.SizeofSockaddrAny)
	if address == 0 || size < 4 {
		return
	}
	raw := c.memory(address, int(size))
	if raw == nil {
		return
	}
	family, rest := binary.NativeEndian.Uint16(raw), raw[2:]
	isInternet := family == unix.AF_INET || family == unix.AF_INET6
	switch {
	case family == unix.AF_UNIX && rest[0] != 0:
		path, _, _ := bytes.Cut(rest, []byte{0})
		c.accessPath(op, unix.AT_FDCWD, string(path))
	case family == unix.AF_NETLINK: // it asks the kernel, as a read of /proc does
	case isInternet && op == Relink && rest[0] == 0 && rest[1] == 0: // libraries bind port 0 to test for IPv6
	default:
		c.observer.Untracked("used the network")
	}
}

// sendmsg reports the address in a struct msghdr, and the descriptors that the message passes on.
func (c *call) sendmsg() {
	header := c.words(c.args[1], unix.SizeofMsghdr/8)
	if header == nil {
		return
	}
	c.address(Read, header[0], header[1])
	if control, size := header[4], min(header[5], unix.PathMax); size > 0 {
		messages, _ := unix.ParseSocketControlMessage(c.memory(control, int(size))) // the kernel refuses bad ones
		for _, message := range messages {
			passed, _ := unix.ParseUnixRights(&message) // other kinds pass none
			for _, fd := range passed {
				c.checkDescriptor(fd)
			}
		}
	}
}
