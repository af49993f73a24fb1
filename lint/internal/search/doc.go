// Package search looks for the input that nobody wrote a fixture for. It renders generated specs,
// XR names and observations, has every rule check the renders, and reports the smallest input that breaks.
//
// # Design
//
// A render is what costs, so the search is built to need few. It knows no language: it learns from
// what renders show, and takes from renderer.Reading only what lets it do less.
//
// Planning. specgen gives each field a few telling values, its choices, and packs them into rows:
// one choice for every field. Each row is a spec, and tries many values at once. search.go holds the
// order of the steps, the likeliest first. Two kinds of field get less than the others: an imported
// type that is passed on unchanged (imported.go, survey.go, passed_on.go), and a long enum that is only copied (copied.go).
// A branch behind several tests gets rows of its own (guards.go).
//
// Trying. A row goes through the XR's CRD, the renderer and the rules (trial.go). A spec is rendered
// once, however many rows give it. A row that is refused, or whose fault may hide others, counts as
// not tried: the plan learns what to avoid (refusal.go), and packs the row's other values again.
//
// Explaining. A new fault is shrunk to the choices that it needs, its culprits (explain.go). If one
// of them is a value that the schema admits without offering it, the finding is a warning
// (severity.go). The culprit is then moved to the edge of what fails, which gives the constraint to
// propose; that is tried before it is printed (remedy.go, verify.go). Findings that one
// constraint would close become one (merge.go).
//
// Budget. All of this is bounded by a measure of work that depends on the files alone (budget.go),
// so that every machine reports the same. What is left untried gets a notice.
package search
