package watch

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_AARCH64

// arm64 has only the forms of the calls that take a directory.
var oldCallsWithoutDescriptor []uint32

func oldHandlers() map[uint32]handler { return map[uint32]handler{} }
