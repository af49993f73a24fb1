// Package external runs a step with its real function: from its image, or at a loopback address.
//
// The step cannot see into the function. It learns what the function did by comparing the answer with
// the request (trace.go), and what it may do by scanning the text of its input (source.go).
package external

import (
	"crypto/sha256"
	"fmt"
	"sync"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// A crash costs a new container, and a call that hangs the whole time limit. A step is given up
// once its function has lost this much.
const (
	crashCost = 1
	hangCost  = 8
	patience  = 8
)

// Fallback answers for a function that cannot be run. The gap says why.
type Fallback func(*step.Request, renderer.Gap) (*step.Response, *renderer.Problem)

// Step is one use of a function.
type Step struct {
	access   *Access
	function Function
	name     string
	// place is that of the function's name.
	place    source.Place
	input    *yamlfile.Document
	source   func() *inlineSource
	fallback Fallback

	image func() (string, error)
	// answers makes the step deterministic within a run.
	answers memo.Map[moment, fnclient.Answer]

	mu sync.Mutex
	// lost adds up the costs of its crashes and hangs.
	lost int
	// givenUp, once set, is the answer to every new request.
	givenUp *fnclient.Answer
}

// moment is a request at one reconcile. At another, the clock or randomness may give another answer.
type moment struct {
	request [sha256.Size]byte
	tick    int
}

// New returns the step at doc, or nil where its function may not be run. It starts nothing.
func (a *Access) New(doc *yamlfile.Document, f Function, fallback Fallback) *Step {
	if f.Development == "" && !a.Allows(f) {
		return nil
	}
	s := &Step{
		access: a, function: f, fallback: fallback,
		name:  fieldpath.Text(doc.Value, "step"),
		place: doc.Place(fieldpath.New("functionRef", "name")),
		input: doc.Child(fieldpath.New("input")),
	}
	s.source = sync.OnceValue(func() *inlineSource { return scan(s.input) })
	s.image = sync.OnceValues(func() (string, error) { return a.resolve(f) })
	return s
}

// Read adds what the text of the input suggests.
func (s *Step) Read(reading *step.Reading) {
	reading.Keys = append(reading.Keys, renderer.Any)
	s.source().addHints(reading)
}

// Run makes one call of the function.
func (s *Step) Run(request *step.Request) (*step.Response, *renderer.Problem) {
	encoded, err := encodeRequest(request, s.input.Map())
	if err != nil {
		return nil, &renderer.Problem{Place: s.place, Message: fmt.Sprintf("the request of step %q cannot be sent: %v", s.name, err)}
	}
	answer := s.answers.Get(moment{sha256.Sum256(encoded), request.Tick}, func() fnclient.Answer { return s.call(encoded) })
	if answer.Fault != fnclient.NoFault {
		return s.failed(request, answer)
	}
	var response fnv1.RunFunctionResponse
	if err := proto.Unmarshal(answer.Response, &response); err != nil {
		return s.failed(request, fnclient.Answer{Fault: fnclient.Rejected, Detail: "its response is not a RunFunctionResponse"})
	}
	for _, result := range response.GetResults() {
		if result.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return s.fatal(request, result.GetMessage())
		}
	}
	return s.decode(request, &response), nil
}

func (s *Step) call(request []byte) fnclient.Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.givenUp != nil {
		return *s.givenUp
	}
	answer := s.send(request)
	switch answer.Fault {
	case fnclient.NoFault, fnclient.Rejected:
		return answer
	case fnclient.Crashed:
		s.lost += crashCost
	case fnclient.TimedOut:
		s.lost += hangCost
	default:
		s.givenUp = &answer
	}
	if s.lost >= patience {
		s.givenUp = &fnclient.Answer{Fault: fnclient.Unavailable, Detail: "it crashed or hung on earlier inputs"}
	}
	source.MarkVolatile() // it may be the machine's doing
	return answer
}

// send prefers a function that runs already. Many repositories keep the annotation when none does.
func (s *Step) send(request []byte) fnclient.Answer {
	if s.function.Development != "" {
		answer := s.sendToAddress(request)
		if answer.Fault != fnclient.Unavailable || !s.access.Allows(s.function) {
			return answer
		}
	}
	image, err := s.image()
	if err != nil {
		return fnclient.Answer{Fault: fnclient.Unavailable, Detail: err.Error()}
	}
	return s.access.Call(fnclient.Call{Image: image, Request: request})
}

func (s *Step) sendToAddress(request []byte) fnclient.Answer {
	address, err := loopbackAddress(s.function.Development)
	if err != nil {
		return fnclient.Answer{Fault: fnclient.Unavailable, Detail: err.Error()}
	}
	source.MarkVolatile() // no file says what listens there
	return s.access.Call(fnclient.Call{Address: address, Request: request})
}
