package source

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// InputKind says what was asked of a path.
type InputKind string

// The kinds of input.
const (
	Content   InputKind = "content"
	Listing   InputKind = "listing"
	Existence InputKind = "existence"
	// Stamp is a file's size and time of change, which stand for content that an index has read before.
	Stamp InputKind = "stamp"
	// Destination is where a path leads, through its symbolic links.
	Destination InputKind = "destination"
)

// Input is one question to the file system.
type Input struct {
	Kind InputKind
	// Path is absolute in a Record.
	Path string
	// Endings are those that a Listing was limited to, separated by spaces.
	Endings string `json:",omitempty"`
}

// Answer is an input, with a digest of what was found.
type Answer struct {
	Input
	Sum string
}

// Record is all that a piece of work has read.
type Record struct {
	// Answers is sorted by path.
	Answers []Answer
	// Volatile is set where the work depended on something that cannot be recorded,
	// or on a file that changed while it ran.
	Volatile bool
}

// recording is nil while nothing is recorded. Reads are spread over CUE's loader and many
// packages, so it is the process's; a process that records does one piece of work at a time.
var recording atomic.Pointer[recorder]

type recorder struct {
	mu       sync.Mutex
	sums     map[Input]string
	volatile bool
}

// StartRecording records every read of the process, until stop is called.
func StartRecording() (stop func() Record) {
	r := &recorder{sums: map[Input]string{}}
	recording.Store(r)
	return func() Record {
		recording.CompareAndSwap(r, nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		record := Record{Volatile: r.volatile}
		for input, sum := range r.sums {
			record.Answers = append(record.Answers, Answer{Input: input, Sum: sum})
		}
		slices.SortFunc(record.Answers, func(a, b Answer) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Endings, b.Endings))
		})
		return record
	}
}

// MarkVolatile says that the work under way depends on more than files, such as a registry's answer.
func MarkVolatile() {
	if r := recording.Load(); r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.volatile = true
	}
}

func note(input Input, sum func() string) {
	r := recording.Load()
	if r == nil {
		return
	}
	input.Path, _ = filepath.Abs(input.Path) // it was just read by that name
	answer := sum()
	r.mu.Lock()
	defer r.mu.Unlock()
	if earlier, again := r.sums[input]; again && earlier != answer {
		r.volatile = true
	}
	r.sums[input] = answer
}

// Ask returns the digest of the present answer, and records nothing.
func (in Input) Ask() string {
	switch in.Kind {
	case Content:
		return sumOf(Peek(in.Path))
	case Listing:
		return sumOfListing(PeekDir(in.Path, strings.Fields(in.Endings)...))
	case Stamp:
		return stampOf(os.Stat(in.Path))
	case Destination:
		return Resolve(in.Path)
	}
	return typeOf(os.Stat(in.Path))
}

func sumOf(data []byte, err error) string {
	if err != nil {
		return errorSum(err)
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func sumOfListing(entries []fs.DirEntry, err error) string {
	var text []byte
	for _, entry := range entries {
		text = fmt.Appendf(text, "%q %v\n", entry.Name(), entry.Type())
	}
	return sumOf(text, err)
}

func typeOf(info fs.FileInfo, err error) string {
	if err != nil {
		return errorSum(err)
	}
	return info.Mode().Type().String()
}

func stampOf(info fs.FileInfo, err error) string {
	if err != nil {
		return errorSum(err)
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func errorSum(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "absent"
	}
	return "error: " + err.Error()
}

// Lists reports whether a Listing would show a file of this name.
func (in Input) Lists(name string) bool { return listed(name, false, strings.Fields(in.Endings)) }
