package contract

import (
	"embed"
	"io/fs"
)

//go:embed cue
var embedded embed.FS

// Library returns the CUE packages that authors import from cuegate.dev, one folder each.
func Library() fs.FS {
	library, _ := fs.Sub(embedded, "cue") // fails only for a malformed name
	return library
}
