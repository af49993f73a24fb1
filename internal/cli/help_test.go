package cli

import (
	"strings"
	"testing"
)

func TestEveryCommandsHelpNamesItsUse(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		if got := cmd.UsageString(); !strings.Contains(got, cmd.Name()) {
			t.Errorf("%s: %s", cmd.Name(), got)
		}
	}
}
