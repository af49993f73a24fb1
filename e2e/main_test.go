// Package e2e tests cuegate against real servers on loopback. Run it with `make e2e`.
package e2e

import (
	"os"
	"testing"

	"github.com/cuegate/cuegate/e2e/harness"
)

func TestMain(m *testing.M) {
	code := m.Run()
	harness.StopShared()
	os.Exit(code)
}
