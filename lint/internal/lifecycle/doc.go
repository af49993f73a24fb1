// Package lifecycle plays what follows an XR's first apply. It has two parts.
//
// A life (life.go) is the reconciles in which objects appear, become ready, and stop being ready.
// The search replays one for its inputs, so that every rule sees those renders.
//
// A story (story.go) is a sequence that does harm though each render is valid: reconciles that never
// settle (settle.go), resources that wait for each other (waits.go), an edit of the XR (edit*.go), or
// a second XR (neighbour*.go). Stories start from a few XRs that between them render every resource,
// and spend a fixed number of renders, so the outcome depends on the files alone.
package lifecycle
