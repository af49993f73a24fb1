package ballast

import (
	"runtime"
	"syscall"
)

// useHugePages spares a run the tenth of its time that goes to faulting in the heap 4 kB at a time.
// Many distributions give huge pages only to memory that asks for them, and Go does not ask.
// So a block asks, and is then freed for the next allocations to use.
func useHugePages(bytes int) {
	_ = syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) // a kernel without them is only slower
	runtime.GC()
}
