// Package ballast spares a short run most of its garbage collections. It imports nothing, so it
// is initialised before Kubernetes' packages, whose start-up alone would cause several.
package ballast

// The collector counts it as live heap. It is never touched, so it takes no real memory.
var ballast = make([]byte, 64<<20)

// Release is for a process that runs for long, or whose memory is capped.
func Release() { ballast = nil }

// Size is what to take off a reading of the heap.
func Size() uint64 { return uint64(len(ballast)) }
