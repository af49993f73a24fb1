// Package ballast sets up the heap for a short run, on being imported. It imports only the standard
// library, so it is initialised before Kubernetes' packages, whose start-up alone would cause several collections.
package ballast

import (
	"os"
	"runtime"
)

const size = 64 << 20

// The collector counts it as live heap, and so runs seldom. It is never touched, so it takes no real memory.
var ballast []byte

func init() {
	// The function runs for long, and its memory is capped.
	if len(os.Args) > 1 && os.Args[1] == "function" {
		return
	}
	ballast = make([]byte, size)
	useHugePages(2 * size)
	runtime.KeepAlive(ballast)
}
