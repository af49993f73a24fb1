package finding

import (
	"fmt"
	"strings"
)

// SomeOf lists the first few of some names.
func SomeOf(names []string) string {
	const maxNames = 5
	if len(names) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
	}
	return strings.Join(names, ", ")
}
