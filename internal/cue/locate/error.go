package locate

import (
	"strconv"

	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/literal"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// ErrorPath returns the path of the value that an error is about.
func ErrorPath(e cueerrors.Error) fieldpath.Path {
	var path fieldpath.Path
	for _, label := range e.Path() {
		if i, err := strconv.Atoi(label); err == nil {
			path = path.Index(i)
		} else if key, err := literal.Unquote(label); err == nil {
			path = path.Key(key)
		} else {
			path = path.Key(label)
		}
	}
	return path
}
