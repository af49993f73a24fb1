// Package worker renders in child processes. CUE's evaluator cannot be cancelled or limited,
// and its failures end the process, so only a process that can be killed makes it safe to serve.
package worker

import "context"

// Job is one call of the function.
type Job struct {
	// Key identifies the exact content of the module and its dependencies.
	Key string
	// Source is called only if the worker has not loaded the module. It may wait for a registry.
	Source func(context.Context) (*Source, error)
	// Request is a RunFunctionRequest as it came off the wire.
	Request []byte
}

// Source says where the verified files of a module are.
type Source struct {
	Dir string
	// Dependencies maps path@version to a folder.
	Dependencies map[string]string
}

// Reply is the outcome of a render: one of its fields is set.
type Reply struct {
	// Response is a RunFunctionResponse, ready for the wire.
	Response []byte
	Failure  string
}

// order crosses the pipe as gob, and the request follows it as it is.
// The worker sends true when it has read both, and then an answer.
type order struct {
	Key string
	// Source is needed only by a worker that has answered Unloaded.
	Source      *Source
	RequestSize int
	// Room is how many bytes the worker may hold for now.
	Room int64
}

type answer struct {
	Reply Reply
	// Unloaded asks for the order again, with its Source.
	Unloaded bool
	// Held is the worker's memory, in bytes.
	Held int64
	// NeedsRestart asks for the worker to be replaced, to give back what no eviction frees.
	NeedsRestart bool
}
