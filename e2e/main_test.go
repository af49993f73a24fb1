// Package e2e tests cuegate against real servers on loopback. Run it with `make e2e`.
package e2e

import (
	"log/slog"
	"os"
	"testing"

	"k8s.io/klog/v2"

	"github.com/cuegate/cuegate/e2e/harness"
)

func TestMain(m *testing.M) {
	// Kubernetes' validators log, which would bury a failure.
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	code := m.Run()
	harness.StopShared()
	os.Exit(code)
}
