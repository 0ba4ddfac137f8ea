package trace

import "golang.org/x/sys/unix"

const ownArch = unix.AUDIT_ARCH_AARCH64

// olderCalls is empty, because this architecture has only the calls that take a folder.
var olderCalls map[uint32]handler
