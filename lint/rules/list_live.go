package rules

import (
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
)

var liveRules = []*lint.Rule{liveRefused, liveWarning, liveKinds, liveRequires, liveUnchecked}

func isLive(m *stage.Module) bool { return m.Run.Options.Live }
