package git

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// ErrUnknownRevision says that a revision names no commit in this clone.
var ErrUnknownRevision = errors.New("no such commit in this clone")

// Resolve returns the hash of the commit that rev names, or ErrUnknownRevision.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	// A leading "-" would be an option, and a leading "^" prints a negated hash.
	if rev != "" && !strings.ContainsAny(rev[:1], "-^") {
		hash, err := r.run(ctx, "rev-parse", "--verify", "--quiet", rev+"^{commit}")
		if !answeredNo(err) {
			return hash, err
		}
	}
	return "", fmt.Errorf("revision %q: %w", rev, ErrUnknownRevision)
}

// MergeBase returns the commit at which HEAD left rev. Where history does not show one, as in a
// shallow clone, it returns rev's own commit and false.
func (r *Repo) MergeBase(ctx context.Context, rev string) (hash string, found bool, err error) {
	tip, err := r.Resolve(ctx, rev)
	if err != nil {
		return "", false, err
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err == nil {
		hash, err = r.run(ctx, "merge-base", tip, head)
	}
	if answeredNo(err) || errors.Is(err, ErrUnknownRevision) {
		return tip, false, nil
	}
	return hash, err == nil, err
}

// Commit is what a commit says of itself.
type Commit struct {
	Hash string
	// Parents are listed even where a shallow clone lacks them. A merge's first is its base.
	Parents []string
	// Time is the committer's, in UTC.
	Time time.Time
}

// Commit reads the commit that rev names, such as "HEAD".
func (r *Repo) Commit(ctx context.Context, rev string) (Commit, error) {
	hash, err := r.Resolve(ctx, rev)
	if err != nil {
		return Commit{}, err
	}
	object, err := r.run(ctx, "cat-file", "commit", hash)
	if err != nil {
		return Commit{}, err
	}
	commit := Commit{Hash: hash}
	headers, _, _ := strings.Cut(object, "\n\n")
	for line := range strings.SplitSeq(headers, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "parent":
			commit.Parents = append(commit.Parents, value)
		case "committer":
			var seconds int64
			if _, err := fmt.Sscan(value[strings.LastIndex(value, ">")+1:], &seconds); err != nil {
				return Commit{}, fmt.Errorf("commit %s has no readable time: %w", hash, err)
			}
			commit.Time = time.Unix(seconds, 0).UTC()
		}
	}
	return commit, nil
}

// RemoteURL returns the address of "origin" without any login in it, or "" if there is none.
func (r *Repo) RemoteURL(ctx context.Context) (string, error) {
	address, err := r.run(ctx, "config", "--get", "remote.origin.url")
	if answeredNo(err) {
		return "", nil
	}
	if err != nil || !strings.Contains(address, "://") {
		return address, err
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return "", errors.New(`the address of the remote "origin" is not a URL`) // err would quote a password
	}
	parsed.User = nil
	return parsed.String(), nil
}

// Login is a token for the HTTP remotes whose addresses start with URL.
type Login struct {
	URL   string
	Token string
}

// Fetch gets one commit, branch or tag from "origin" and returns its commit's hash. A shallow
// clone gets no history with it, and a full one stays full. The login, if it has a token, is
// tried after the clone's own credentials.
func (r *Repo) Fetch(ctx context.Context, ref string, login Login) (string, error) {
	if ref == "" || strings.ContainsAny(ref[:1], "-+^") || strings.ContainsAny(ref, ":*") {
		return "", fmt.Errorf("%q is not the name of a commit, branch or tag", ref)
	}
	if err := r.fetch(ctx, login, "--depth=1", ref); err != nil {
		return "", err
	}
	return r.Resolve(ctx, "FETCH_HEAD")
}

// FetchHistory gives a shallow clone the whole history of HEAD and of rev.
func (r *Repo) FetchHistory(ctx context.Context, rev string, login Login) error {
	hash, err := r.Resolve(ctx, rev)
	if err != nil {
		return err
	}
	return r.fetch(ctx, login, "--unshallow", hash)
}

func (r *Repo) fetch(ctx context.Context, login Login, ifShallow, ref string) error {
	shallow, err := r.run(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return err
	}
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if shallow == "true" {
		args = append(args, ifShallow)
	}
	args = append(args, "origin", ref)
	if _, err = r.run(ctx, args...); err != nil && login.Token != "" {
		_, err = r.runWith(ctx, login.environment(), args...)
	}
	return err
}

// environment hands the token to git where no process listing shows it.
func (l Login) environment() []string {
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+l.Token))
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // unset means none
	var env []string
	for _, value := range []string{"", header} { // the empty value drops any header that the clone has
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=http.%s/.extraheader", n, strings.TrimSuffix(l.URL, "/")),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
		n++
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", n))
}
