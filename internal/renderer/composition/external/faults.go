package external

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// lacksNetwork matches how Go, Python, Node and git report that a host is out of reach, and how
// Kubernetes' clients report that they are in no pod.
var lacksNetwork = regexp.MustCompile(`(?i)network is unreachable|dial (tcp|udp)|no such host|failure in name resolution|` +
	`name or service not known|could not resolve host|EAI_AGAIN|ENETUNREACH|in-cluster configuration|KUBERNETES_MASTER|service host/port is not set`)

// failed answers for a call that has no response.
func (s *Step) failed(request *step.Request, answer fnclient.Answer) (*step.Response, *renderer.Problem) {
	switch {
	case answer.Fault == fnclient.Unavailable:
		return s.notRun(request, answer.Detail, s.howToReach())
	case s.needsNetwork(answer.Detail):
		return s.withoutNetwork(request)
	case answer.Fault == fnclient.Rejected:
		return s.fatal(request, answer.Detail)
	}
	problem := &renderer.Problem{Place: s.place, Remedy: "fix the function; `crossplane render` shows its whole log"}
	switch answer.Fault {
	case fnclient.NeverListened:
		problem.Message = fmt.Sprintf("the function of step %q does not start: %s", s.name, lastWords(answer.Detail))
		problem.Remedy = "make it serve on port 9443 when given --insecure, as user 2000 and with only /tmp writable"
		return nil, problem
	case fnclient.TimedOut:
		problem.Message = fmt.Sprintf("the function of step %q does not answer within %s", s.name, answer.Detail)
		problem.Remedy = "limit the work that it does, or raise --timeout; it has no network to wait for"
	default:
		problem.Message = fmt.Sprintf("the function of step %q crashes: %s", s.name, lastWords(answer.Detail))
	}
	if isInDoubt(request) {
		return s.lacksInput(request)
	}
	return nil, problem
}

// fatal answers for a fatal result.
func (s *Step) fatal(request *step.Request, message string) (*step.Response, *renderer.Problem) {
	if s.needsNetwork(message) {
		return s.withoutNetwork(request)
	}
	if isInDoubt(request) {
		return s.lacksInput(request)
	}
	problem := &renderer.Problem{Place: s.place, Message: fmt.Sprintf("step %q is fatal: %s", s.name, shorten(message))}
	if at, isOwn := s.source().placeOfMessage(message); isOwn {
		problem.Place = at
		problem.Deliberate = true
	}
	return nil, problem
}

// isInDoubt reports whether the cluster may send another request, which the function may well accept.
func isInDoubt(request *step.Request) bool { return request.Incomplete || len(request.Unknown) > 0 }

func (s *Step) needsNetwork(message string) bool {
	return s.access.Allows(s.function) && lacksNetwork.MatchString(message)
}

func (s *Step) withoutNetwork(request *step.Request) (*step.Response, *renderer.Problem) {
	return s.notRun(request, "it needs the network, and its container has none",
		"put what it fetches into the step's input or the image, or run it yourself and annotate its Function with "+runtimeAnnotation+": Development")
}

func (s *Step) lacksInput(request *step.Request) (*step.Response, *renderer.Problem) {
	return s.notRun(request, "it fails without a value that is not known offline",
		"run the steps before it, add the EnvironmentConfig or the required resource to the repository, or supply it in a fixture")
}

func (s *Step) howToReach() string {
	if s.access.Allows(s.function) {
		return "it needs Docker or Podman, and access to its registry once"
	}
	return "start the function with --insecure at a loopback address; or, " + s.access.HowToAllow(s.function)
}

func (s *Step) notRun(request *step.Request, why, remedy string) (*step.Response, *renderer.Problem) {
	message := fmt.Sprintf("the function of step %q is not run: %s", s.name, shorten(why))
	return s.fallback(request, renderer.Gap{Place: s.place, Message: message, Remedy: remedy})
}

var goPanic = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)

// lastWords returns the line of a log that says why a process ended. Go prints it before the stack, and Python after.
func lastWords(log string) string {
	if line := goPanic.FindString(log); line != "" {
		return shorten(line)
	}
	log = strings.TrimSpace(log)
	if log == "" {
		return "it logged nothing, as when it exceeds the limit of --max-memory"
	}
	return shorten(log[strings.LastIndex(log, "\n")+1:])
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// shorten puts a function's text on one line. It cuts between words, so that a secret value is still
// recognised and hidden.
func shorten(text string) string {
	const maxLength = 600
	var line strings.Builder
	for word := range strings.FieldsSeq(colour.ReplaceAllString(text, "")) {
		if line.Len()+len(word) > maxLength {
			line.WriteString("...")
			break
		}
		line.WriteString(word + " ")
	}
	return strings.TrimSpace(line.String())
}
