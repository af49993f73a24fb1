// Package worker renders in child processes. CUE's evaluator cannot be cancelled or limited,
// and its failures end the process, so only a process that can be killed makes it safe to serve.
package worker

// Job is one call of the function. It crosses the pipe as gob, and the worker
// answers with true when it has read it, and then with a Reply.
type Job struct {
	// Key identifies the exact content of the module and its dependencies.
	Key string
	// Source is needed only by a worker that has answered Unloaded.
	Source *Source
	// Request is a RunFunctionRequest as it came off the wire.
	Request []byte
}

// Source says where the verified files of a module are.
type Source struct {
	Dir string
	// Dependencies maps path@version to a folder.
	Dependencies map[string]string
}

// Reply is a worker's answer: one of Response, Failure and Unloaded.
type Reply struct {
	// Response is a RunFunctionResponse, ready for the wire.
	Response []byte
	Failure  string
	// Unloaded asks for the job again, with its Source.
	Unloaded bool

	// Worn asks for the worker to be replaced, to give back the memory that it has gathered.
	Worn bool
}
