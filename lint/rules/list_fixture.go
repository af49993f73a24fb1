package rules

import "github.com/cuegate/cuegate/lint"

var fixtureRules = []*lint.Rule{
	fixtureInvalid, fixtureSpec, fixtureMismatch, fixtureError, fixtureLegacy, fixtureMissing, fixtureStray,
}
