package yamlfile

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/internal/data/source"
)

var errorLine = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// syntaxError words and places an error of the YAML parser.
func (t Text) syntaxError(err error) error {
	line := 1
	message := err.Error()
	if m := errorLine.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[2]
	}
	// The parser names the start of the block around the fault, or no line at all. The
	// fault is on the last line of the shortest text that has it.
	const maxBytes = 1 << 20
	lines := slices.Collect(bytes.Lines(t.Data))
	if len(t.Data) <= maxBytes {
		line = 1 + sort.Search(len(lines), func(i int) bool { return firstError(bytes.Join(lines[:i+1], nil)) == err.Error() })
	}
	line = max(1, min(line, len(lines)))

	switch {
	case strings.HasPrefix(message, "unknown anchor"):
		message = "a value that starts with * refers to an anchor, and there is none of this name; put it in quotes"
	case len(lines) > 0 && bytes.HasPrefix(bytes.TrimLeft(lines[line-1], " "), []byte("\t")):
		message = "this line is indented with a tab; use spaces"
	case len(lines) > 0 && bytes.Contains(lines[line-1], []byte("\u00a0")):
		message += "; the line holds a no-break space"
	case line > 1 && bytes.Contains(lines[line-2], []byte(":\u00a0")):
		line--
		message = "a no-break space follows the colon; use a plain space"
	case len(lines) > 0 && bytes.HasPrefix(lines[line-1], []byte("```")):
		message = "this line is a Markdown code fence; remove it"
	case line > 1 && bytes.HasPrefix(bytes.TrimSpace(lines[line-2]), []byte("//")):
		line--
		message = "a comment starts with #, not //"
	case message == "did not find expected key":
		message += "; check the indentation"
	}
	return source.Errorf(source.Line(t.File, t.Offset+line), "invalid YAML: %s", message)
}

func firstError(data []byte) string {
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return err.Error()
		}
	}
}
