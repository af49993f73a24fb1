// Package lint checks modules: it runs the stages that rules share, then the rules, and
// returns their findings as a Report.
package lint
