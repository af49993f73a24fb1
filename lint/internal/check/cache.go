package check

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/version"
	"github.com/cuegate/cuegate/lint/internal/resultcache"
)

// cache keeps outcomes. An entry's key is the digest of the job. The entry itself lists every file that
// the job read, and every sibling that it looked for, and counts only while all those answers stand.
type cache struct {
	entries resultcache.Cache
	// answers holds the present answers, since modules share many files.
	answers memo.Map[source.Input, string]
	written atomic.Bool
}

type cacheEntry struct {
	Outcome outcome
	// Siblings holds the index's answer to each of the outcome's questions.
	Siblings string
}

// openCache returns nil where the run must not use a cache.
func openCache(s *setting) *cache {
	o := s.Options
	dependsOnMore := o.Live || o.Refresh || o.BaseDir != ""
	writes := o.Update || o.Add || o.XRDGolden != ""
	if o.NoCache || len(o.Worker) == 0 || o.Fixing || dependsOnMore || writes {
		return nil
	}
	dir, err := oci.CacheDir(o.CacheDir)
	if err != nil {
		return nil
	}
	// A change could supply its own verdicts in a cache that lies in the repository.
	inRepository := source.Within(source.Resolve(dir), s.Root) && source.Repository(s.Root) != ""
	if inRepository || thisBuild() == "" {
		return nil
	}
	return &cache{entries: resultcache.Cache(filepath.Join(dir, "cuegate", "results"))}
}

// thisBuild tells this program from any other build of it, or is "".
var thisBuild = sync.OnceValue(func() string {
	program, err := os.Executable()
	if err != nil {
		return ""
	}
	return version.String() + " " + source.Input{Kind: source.Stamp, Path: program}.Ask()
})

func keyOf(s *setting, j job) resultcache.Key {
	// These only choose the modules, or have no part in a result.
	options := s.Options
	options.Paths, options.Changed, options.Touched = nil, false, false
	options.Logins, options.Worker = nil, nil
	base := ""
	if s.Base != nil && j.Kind != namesJob {
		base = s.Base.Key(j.Target)
	}
	recipe, _ := json.Marshal([]any{thisBuild(), s.Root, options, base, j, os.Getenv("CUE_REGISTRY")}) // it is plain data
	return sha256.Sum256(recipe)
}

func siblingsOf(s *setting, o outcome) string {
	var answers [][]discover.Target
	for _, q := range o.Questions {
		answers = append(answers, s.Index.Find(q))
	}
	return fmt.Sprint(answers)
}

func (c *cache) get(s *setting, j job) (outcome, bool) {
	var entry cacheEntry
	if c == nil || !c.entries.Get(keyOf(s, j), &entry) || entry.Siblings != siblingsOf(s, entry.Outcome) {
		return outcome{}, false
	}
	for _, answer := range entry.Outcome.Record.Answers {
		if c.answers.Get(answer.Input, answer.Ask) != answer.Sum {
			return outcome{}, false
		}
	}
	return entry.Outcome, true
}

func (c *cache) put(s *setting, j job, o outcome) {
	ownIndex := s.Index == nil && len(o.Questions) > 0
	if c == nil || o.Record.Volatile || len(o.Errors) > 0 || ownIndex {
		return
	}
	c.entries.Put(keyOf(s, j), cacheEntry{Outcome: o, Siblings: siblingsOf(s, o)})
	c.written.Store(true)
}

func (c *cache) close() {
	if c != nil && c.written.Load() {
		c.entries.Prune()
	}
}
