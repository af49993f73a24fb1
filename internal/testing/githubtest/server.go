// Package githubtest is a fake of GitHub's REST API on loopback. It serves one repository under
// Enterprise Server's paths, and refuses what GitHub documents that it refuses.
package githubtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	rest "github.com/google/go-github/v62/github"
)

const (
	// Repository has capitals, as real names do and registries' must not.
	Repository = "Example/Platform"
	// Token is the only token that the server takes.
	Token = "job-token-for-tests"
)

// State is all that the server holds. Tests read and change it between runs.
type State struct {
	// Denied lists the permissions that the token has only for reading: "checks", "pull-requests", "contents".
	Denied []string
	// ImmutableReleases freezes a release's files once it is published.
	ImmutableReleases bool
	// Faults are used up in order, each by the requests that it matches.
	Faults []Fault
	// Downloads are files served with no login, by their path on the server.
	Downloads map[string][]byte

	Pulls     map[int]*Pull
	CheckRuns []*rest.CheckRun
	Releases  []*Release
	// Requests lists each request as "METHOD path status".
	Requests []string
}

// Fault is a failure that requests meet.
type Fault struct {
	// Match is a part of "METHOD path"; "" matches every request.
	Match  string
	Times  int
	Status int
	// RetryAfter is sent in whole seconds. A request that comes before it is over fails the test.
	RetryAfter time.Duration
	// TakesEffect carries the request out before failing, as a gateway's time-out can.
	TakesEffect bool
}

// Server is a running fake.
type Server struct {
	// URL stands for GITHUB_SERVER_URL, and APIURL for GITHUB_API_URL.
	URL, APIURL string

	t         testing.TB
	mux       *http.ServeMux
	mu        sync.Mutex
	state     State
	lastID    int64
	notBefore time.Time
}

// New starts a server that ends with the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, mux: http.NewServeMux(), state: State{Pulls: map[int]*Pull{}, Downloads: map[string][]byte{}}}
	s.routePulls()
	s.routeChecks()
	s.routeReleases()
	s.mux.HandleFunc("GET /api/v3/user", func(w http.ResponseWriter, _ *http.Request) { send(w, forbidden) })
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL, s.APIURL = server.URL, server.URL+"/api/v3"
	return s
}

// Change lets a test set the server's state.
func (s *Server) Change(change func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
}

// State returns the server's state. Use it only while no request is under way.
func (s *Server) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := r.Method + " " + r.URL.Path
	if time.Now().Before(s.notBefore) {
		s.t.Errorf("%s came before Retry-After was over", line)
	}
	recorded := httptest.NewRecorder()
	s.serve(recorded, r, line)
	s.state.Requests = append(s.state.Requests, fmt.Sprintf("%s %d", line, recorded.Code))
	maps.Copy(w.Header(), recorded.Header())
	w.WriteHeader(recorded.Code)
	_, _ = recorded.Body.WriteTo(w)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, line string) {
	if data, ok := s.state.Downloads[r.URL.Path]; ok {
		_, _ = w.Write(data)
		return
	}
	i := slices.IndexFunc(s.state.Faults, func(f Fault) bool { return f.Times > 0 && strings.Contains(line, f.Match) })
	if i < 0 {
		s.mux.ServeHTTP(w, r)
		return
	}
	fault := &s.state.Faults[i]
	fault.Times--
	if fault.TakesEffect {
		s.mux.ServeHTTP(httptest.NewRecorder(), r)
	}
	if fault.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(fault.RetryAfter.Seconds())))
		s.notBefore = time.Now().Add(fault.RetryAfter)
	}
	send(w, refuse(fault.Status, http.StatusText(fault.Status)))
}

// reply is a status, a body to send as JSON and, for a list, the address of its next page.
type reply struct {
	status int
	body   any
	next   string
}

var (
	forbidden = refuse(http.StatusForbidden, "Resource not accessible by integration")
	notFound  = refuse(http.StatusNotFound, "Not Found")
)

func ok(body any) reply      { return reply{status: http.StatusOK, body: body} }
func created(body any) reply { return reply{status: http.StatusCreated, body: body} }
func invalid(why string) reply {
	return refuse(http.StatusUnprocessableEntity, "Validation Failed: "+why)
}

func refuse(status int, message string) reply {
	return reply{status: status, body: map[string]string{"message": message}}
}

func send(w http.ResponseWriter, reply reply) {
	if reply.next != "" {
		w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="next"`, reply.next))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.status)
	_ = json.NewEncoder(w).Encode(reply.body)
}

// route serves "METHOD path" under the repository. Any method but GET needs the permission.
func (s *Server) route(pattern, permission string, handle func(*http.Request) reply) {
	method, path, _ := strings.Cut(pattern, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/api/v3/repos/" + Repository + "/" + path
	}
	s.mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Token:
			send(w, refuse(http.StatusUnauthorized, "Bad credentials"))
		case method != http.MethodGet && slices.Contains(s.state.Denied, permission):
			send(w, forbidden)
		default:
			send(w, handle(r))
		}
	})
}

// withBody decodes a request's JSON for its handler.
func withBody[T any](handle func(*http.Request, T) reply) func(*http.Request) reply {
	return func(r *http.Request) reply {
		var body T
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			return refuse(http.StatusBadRequest, "Problems parsing JSON")
		}
		return handle(r, body)
	}
}

// page answers with one page of a list: 30 items unless asked, and never more than 100.
func page[T any](r *http.Request, items []T) reply {
	query := r.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	size = min(size, 100)
	number, _ := strconv.Atoi(query.Get("page"))
	number = max(number, 1)
	result := ok(append([]T{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...))
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		result.next = "http://" + r.Host + r.URL.Path + "?" + query.Encode()
	}
	return result
}

func (s *Server) newID() *int64 {
	s.lastID++
	return new(s.lastID)
}

// pathID returns the number in a request's path, or 0.
func pathID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}
