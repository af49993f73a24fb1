package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/cuegate/cuegate/lint"
)

// What GitHub's runner keeps of one step's workflow commands.
const (
	maxAnnotationsPerSeverity = 10
	maxAnnotationBytes        = 4096
)

// writeGitHub prints annotations, then every finding in full: the log shows an annotation without its
// place, and only the first few are kept.
func writeGitHub(w io.Writer, r *lint.Report, opts Options) error {
	var b strings.Builder
	commands := githubactions.New(githubactions.WithWriter(&b))
	seen := map[lint.Severity]int{}
	cut := 0
	for _, f := range GravestFirst(r.Findings) {
		seen[f.Severity]++
		if seen[f.Severity] > maxAnnotationsPerSeverity {
			cut++
			continue
		}
		commands.IssueCommand(&githubactions.Command{
			Name:       string(f.Severity),
			Message:    Annotation(f, opts.Version, maxAnnotationBytes),
			Properties: annotationProperties(f),
		})
	}
	if cut > 0 {
		fmt.Fprintf(&b, "GitHub keeps %d annotations of each severity, which leaves out %s. All are listed below.\n",
			maxAnnotationsPerSeverity, count(cut, "finding"))
	}
	if _, err := io.WriteString(w, b.String()); err != nil {
		return err
	}
	opts.Unfolded = true
	return writeText(w, r, opts)
}

func annotationProperties(f lint.Finding) githubactions.CommandProperties {
	properties := githubactions.CommandProperties{"title": Plain(f.Rule)}
	if f.IsZero() {
		return properties
	}
	p := Region(f)
	properties["file"] = Plain(p.File)
	properties["line"], properties["endLine"] = strconv.Itoa(p.Line), strconv.Itoa(p.EndLine)
	if p.Line == p.EndLine {
		properties["col"], properties["endColumn"] = strconv.Itoa(p.Column), strconv.Itoa(p.EndColumn)
	}
	return properties
}
