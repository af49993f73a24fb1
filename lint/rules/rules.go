// Package rules checks Crossplane APIs with all of cuegate's rules.
package rules

import (
	"slices"
	"sync"

	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/rules/bundle"
	"github.com/cuegate/cuegate/lint/internal/rules/change"
	"github.com/cuegate/cuegate/lint/internal/rules/component"
	"github.com/cuegate/cuegate/lint/internal/rules/compose"
	"github.com/cuegate/cuegate/lint/internal/rules/contract"
	"github.com/cuegate/cuegate/lint/internal/rules/controller"
	"github.com/cuegate/cuegate/lint/internal/rules/definition"
	"github.com/cuegate/cuegate/lint/internal/rules/dependency"
	"github.com/cuegate/cuegate/lint/internal/rules/fixture"
	"github.com/cuegate/cuegate/lint/internal/rules/kinds"
	"github.com/cuegate/cuegate/lint/internal/rules/library"
	"github.com/cuegate/cuegate/lint/internal/rules/lifecycle"
	"github.com/cuegate/cuegate/lint/internal/rules/live"
	"github.com/cuegate/cuegate/lint/internal/rules/managed"
	"github.com/cuegate/cuegate/lint/internal/rules/module"
	"github.com/cuegate/cuegate/lint/internal/rules/network"
	"github.com/cuegate/cuegate/lint/internal/rules/object"
	"github.com/cuegate/cuegate/lint/internal/rules/pipeline"
	"github.com/cuegate/cuegate/lint/internal/rules/policy"
	"github.com/cuegate/cuegate/lint/internal/rules/reference"
	"github.com/cuegate/cuegate/lint/internal/rules/render"
	"github.com/cuegate/cuegate/lint/internal/rules/search"
	"github.com/cuegate/cuegate/lint/internal/rules/secret"
	"github.com/cuegate/cuegate/lint/internal/rules/workload"
	"github.com/cuegate/cuegate/lint/internal/rules/xrd"
)

var all = sync.OnceValue(func() check.Set {
	return check.NewSet(slices.Concat(
		module.Rules,
		render.Rules,
		xrd.Rules,
		definition.Rules,
		fixture.Rules,
		search.Rules,
		contract.Rules,
		object.Rules,
		kinds.Rules,
		compose.Rules,
		dependency.Rules,
		library.Rules,
		network.Rules,
		reference.Rules,
		managed.Rules,
		secret.Rules,
		workload.Rules,
		controller.Rules,
		lifecycle.Rules,
		policy.Rules,
		component.Rules,
		pipeline.Rules,
		bundle.Rules,
		change.Rules,
		live.Rules,
	)...)
})
