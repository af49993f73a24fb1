package secrets

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Flow is what an API's source says about secrets, with no render.
type Flow interface {
	// Known returns the secret literals, and the words that the source has in the open.
	Known() *Set
	// Hides reports whether a line may hold a secret, and whether the flow knows its file.
	Hides(file string, line int) (hides, known bool)
	// Input says where the value at a path of the input, such as spec.password, goes.
	Input(path []string) Destination
}

// Destination is where a value of the input goes.
type Destination int

// The destinations.
const (
	ToOpen Destination = iota
	// ToName is an object's name, which anyone who can list objects sees.
	ToName
	// ToFact is a key of a Secret that holds the likes of a host or a user name.
	ToFact
	ToSecret
)

// AnyIndex stands for every index in a path that is given to a Flow.
const AnyIndex = "\x00any"

// CollectInput sorts the values of one part of the input, such as "spec", into secrets and open
// text. isOpen, which may be nil, tells the values that the schema shows to be none.
func (s *Set) CollectInput(part string, values map[string]any, flow Flow, isOpen func(string) bool) {
	input := map[string]any{part: values}
	s.Collect(input)
	fieldpath.Walk(input, func(at fieldpath.Path, value any) bool {
		if len(at) > 0 {
			s.AddOpen(at[len(at)-1].Key)
		}
		text, ok := scalar(value)
		if !ok {
			return true
		}
		destination := flow.Input(inputPath(at))
		switch {
		case Covers(input, at):
		case destination == ToName || isOpen != nil && isOpen(text):
			s.AddName(text)
		case destination == ToSecret || destination == ToFact && !IsPlain(text):
			s.Add(text)
		default:
			s.AddOpen(text)
		}
		return true
	})
}

func inputPath(at fieldpath.Path) []string {
	var path []string
	for _, step := range at {
		if step.IsIndex {
			path = append(path, AnyIndex)
		} else {
			path = append(path, step.Key)
		}
	}
	return path
}

// textFlow is the flow of source that no renderer follows references through.
type textFlow struct {
	scans map[string]*Scan
	known *Set
}

// ReadText returns the flow that the text of files gives. They are by name.
func ReadText(files map[string]string) Flow {
	f := &textFlow{scans: map[string]*Scan{}, known: &Set{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		scan := ScanText(files[name])
		f.scans[name] = scan
		scan.teach(f.known)
		// In CUE that does not load, a literal cannot be told from a reference.
		if filepath.Ext(name) != ".cue" {
			for _, entry := range scan.values() {
				f.known.addEntry(entry.key, entry.value)
			}
		}
	}
	return f
}

func (f *textFlow) Known() *Set { return f.known }

func (f *textFlow) Hides(file string, line int) (hides, known bool) {
	scan, known := f.scans[file]
	return known && scan.Hides(line), known
}

func (f *textFlow) Input(path []string) Destination {
	for _, scan := range f.scans {
		isRead := func(name string) bool { return scan.read[name] && !IsFact(name) }
		if slices.ContainsFunc(path[1:], isRead) || len(path) == 1 && len(scan.read) > 0 {
			return ToSecret
		}
	}
	return ToOpen
}
