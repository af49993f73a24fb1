package gotemplate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// document is one YAML document of the output.
type document struct {
	run *run
	// start and end are offsets in the output.
	start, end int
	// object is as it was printed, with the function's annotations.
	object step.Object
	// outline parses the document again, for positions.
	outline func() *outline
}

func (r *run) newDocument(start, end int) *document {
	d := &document{run: r, start: start, end: end}
	d.outline = sync.OnceValue(d.parseOutline)
	return d
}

func (d *document) text() []byte { return d.run.output.text[d.start:d.end] }

// documents splits and decodes the output as Kubernetes' stream decoder does, but keeps the offsets.
func (r *run) documents() ([]*document, *fault) {
	parts, fault := r.split()
	if fault != nil {
		return nil, fault
	}
	var documents []*document
	for _, d := range parts {
		if fault := d.decode(); fault != nil {
			return nil, fault
		}
		if d.object != nil {
			documents = append(documents, d)
		}
	}
	return documents, nil
}

func (r *run) split() ([]*document, *fault) {
	text := r.output.text
	var parts []*document
	start := 0
	// Output that starts with a brace is read as a stream of JSON objects, for as long as it is one.
	for values := json.NewDecoder(bytes.NewReader(text)); k8syaml.IsJSONBuffer(text[start:]); {
		if values.Decode(new(json.RawMessage)) != nil {
			break
		}
		parts = append(parts, r.newDocument(start, int(values.InputOffset())))
		start = int(values.InputOffset())
	}

	offset := start
	for line := range bytes.Lines(text[start:]) {
		if rest, isSeparator := bytes.CutPrefix(line, []byte("---")); isSeparator {
			rest = bytes.TrimSpace(rest)
			if len(rest) > 0 && rest[0] != '#' {
				d := r.newDocument(offset, offset+len(line))
				return nil, d.faultAt(offset, "text follows --- on its line, so the output is not valid YAML",
					"an action that ends in -}} or starts with {{- removes the line break; take the dash out")
			}
			parts = append(parts, r.newDocument(start, offset))
			start = offset + len(line)
		}
		offset += len(line)
	}
	return append(parts, r.newDocument(start, len(text))), nil
}

func (d *document) decode() *fault {
	text := d.text()
	if len(bytes.TrimSpace(text)) == 0 && !bytes.Contains(text, []byte("\t")) {
		return nil
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n')
	}
	converted, err := sigsyaml.YAMLToJSON(text)
	if err != nil {
		return d.syntaxFault(err)
	}
	var value any
	if err := json.Unmarshal(converted, &value); err != nil {
		return d.syntaxFault(err)
	}
	if value == nil {
		return nil
	}
	object, isObject := step.Carry(value).(step.Object)
	if !isObject {
		return d.faultAt(d.firstVisible(), "the output has a document that is not an object",
			"print each object with apiVersion and kind; to keep an action from printing, write {{ $_ := ... }}")
	}
	d.object = object
	if fieldpath.Text(object, "kind") == "" {
		return d.faultIn(fieldpath.New("kind"), "the output has a document with no kind", "give it apiVersion and kind, or take out the --- before it")
	}
	return d.checkAnnotations()
}

func (d *document) checkAnnotations() *fault {
	at := fieldpath.New("metadata", "annotations")
	metadata, hasMetadata := d.object["metadata"]
	if _, isMap := metadata.(step.Object); hasMetadata && metadata != nil && !isMap {
		return d.faultIn(at[:1], "metadata is not a mapping", "check its indentation")
	}
	written, has := at.Get(d.object)
	annotations, isMap := written.(step.Object)
	if has && !isMap {
		return d.faultIn(at, "metadata.annotations is not a mapping, which the function rejects", "print the key only where it has entries")
	}
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if _, isText := annotations[key].(string); !isText {
			return d.faultIn(at.Key(key), fmt.Sprintf("annotation %q is not a string, which the function rejects", key), "put it in quotes, or pipe it through `quote`")
		}
	}
	return nil
}

var (
	yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	// The parser, unlike the scanner, counts lines from 0.
	parserError = regexp.MustCompile(`^did not find expected (key|node content|'-'|','|<document start>)`)
)

func (d *document) syntaxFault(err error) *fault {
	const remedy = "pipe a value through `quote` or `toJson`, and a block through `toYaml | nindent`; check the indentation, and what {{- and -}} remove"
	match := yamlError.FindStringSubmatch(err.Error())
	if match == nil || strings.HasPrefix(match[2], "invalid map key") {
		// These errors quote the output, and have no line.
		return d.faultAt(d.firstVisible(), "the output has a document that cannot be converted to JSON", remedy)
	}
	line, _ := strconv.Atoi(match[1])
	if parserError.MatchString(match[2]) {
		line++
	}
	offset := d.start + startOfLine(string(d.text()), line)
	out := d.run.output
	_, end := out.lineAround(offset)
	for i := out.spanAt(offset); i < len(out.spans) && out.spans[i].start < end; i++ {
		if out.spans[i].kind == actionSite && out.end(i) > out.spans[i].start {
			offset = max(offset, out.spans[i].start)
			break
		}
	}
	return d.faultAt(offset, "the output is not valid YAML: "+match[2], remedy)
}

func (d *document) firstVisible() int {
	return d.end - len(bytes.TrimLeft(d.text(), " \t\r\n"))
}

// faultAt returns a fault of the document's text, which anything printed into it may have caused.
func (d *document) faultAt(offset int, message, remedy string) *fault {
	return &fault{
		Problem: renderer.Problem{Code: renderer.BadOutput, Place: d.run.place(d.run.output.source(offset)), Message: message, Remedy: remedy},
		unknown: d.run.survey(d.start, d.end, true).Unknown,
	}
}

// faultIn returns a fault of one field.
func (d *document) faultIn(path fieldpath.Path, message, remedy string) *fault {
	origin := d.Origin(path)
	if origin.Absent != "" {
		message += fmt.Sprintf("; %s is absent", origin.Absent)
	}
	return &fault{Problem: renderer.Problem{Code: renderer.BadOutput, Place: origin.Value, Message: message, Remedy: remedy}, unknown: origin.Unknown}
}
