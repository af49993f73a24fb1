//go:build unix

package cli

import (
	"debug/elf"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

var updateManual = flag.Bool("update", false, "rewrite the output of the commands in the manual")

// omitted stands for any lines where it is alone on a line, and otherwise for any text within the line.
const omitted = "…"

// printsVerdict matches the commands that may exit with 1, since their last line says why.
var printsVerdict = regexp.MustCompile(`^cuegate (check|test|compare)\b`)

// shownCommand is a command in a console block, and the output that the page shows for it.
type shownCommand struct {
	text   string
	output []string
	// start is the index of the page's line at which the output begins.
	start int
	// quoted says that the output is Markdown, which the page shows as a quote after the block.
	quoted bool
}

// commandResult is what a command of a page really did.
type commandResult struct {
	output []string
	code   string
}

// The console blocks of a page are one shell session, which starts in a repository that holds the examples.
func TestTheManualsSessions(t *testing.T) {
	for _, name := range pages(t) {
		lines := strings.Split(page(t, name), "\n")
		commands := shownCommands(lines)
		if len(commands) == 0 {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			results := runSession(t, commands)
			// Going backwards keeps the earlier commands' lines where they are.
			for i, c := range slices.Backward(commands) {
				got := results[i]
				mayFail := got.code == "1" && printsVerdict.MatchString(c.text)
				switch {
				case got.code != "0" && !mayFail:
					t.Errorf("$ %s\nexits with %s:\n%s", c.text, got.code, strings.Join(got.output, "\n"))
				case outputMatches(c.output, got.output):
				case *updateManual:
					lines = slices.Replace(lines, c.start, c.start+len(c.output), c.rewritten(got.output)...)
				default:
					t.Errorf("$ %s\nprints this; if that is right, run `make docs`:\n%s", c.text, strings.Join(got.output, "\n"))
				}
			}
			if *updateManual {
				save(t, filepath.Join("..", "..", name), strings.Join(lines, "\n"))
			}
		})
	}
}

func shownCommands(lines []string) []shownCommand {
	var commands []shownCommand
	inBlock := false
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "```"):
			inBlock = line == "```console"
		case inBlock && strings.HasPrefix(line, "$ "):
			c := shownCommand{text: line[len("$ "):], start: i + 1, quoted: strings.HasSuffix(line, "--format markdown")}
			if c.quoted {
				c.start += 2 // the end of the block, and an empty line
				c.output = quoteAt(lines[c.start:])
			}
			commands = append(commands, c)
		case inBlock:
			last := &commands[len(commands)-1]
			last.output = append(last.output, line)
		}
	}
	return commands
}

func quoteAt(lines []string) []string {
	var quote []string
	for _, line := range lines {
		text, inQuote := strings.CutPrefix(line, ">")
		if !inQuote {
			break
		}
		quote = append(quote, strings.TrimPrefix(text, " "))
	}
	return quote
}

// runSession runs the commands in one shell. $REGISTRY is an empty registry.
func runSession(t *testing.T, commands []shownCommand) []commandResult {
	t.Helper()
	clone := filepath.Join(t.TempDir(), "cuegate")
	if err := os.CopyFS(filepath.Join(clone, "examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	script.WriteString("git init -q -b main && git add -A && git commit -qm examples\n")
	for _, c := range commands {
		fmt.Fprintf(&script, "%s\necho \"<exit $?>\"\n", c.text)
	}

	registry := registrytest.New(t, registrytest.Options{})
	shell := exec.CommandContext(t.Context(), "sh", "-c", script.String())
	shell.Dir = clone
	shell.Env = append(isolation(t.TempDir()), "PATH="+os.Getenv("PATH"),
		"REGISTRY="+registry.Host, "CUEGATE_FUNCTION_BINARY="+releasetest.ELF(t, elf.EM_X86_64))
	output, err := shell.CombinedOutput()
	text := strings.ReplaceAll(string(output), registry.Host, "$REGISTRY")

	var results []commandResult
	for _, m := range regexp.MustCompile(`(?s)(.*?)\n?<exit (\d+)>\n`).FindAllStringSubmatch(text, -1) {
		result := commandResult{code: m[2]}
		if m[1] != "" {
			result.output = strings.Split(m[1], "\n")
		}
		results = append(results, result)
	}
	if err != nil || len(results) != len(commands) {
		t.Fatalf("the session ended early: %v\n%s", err, text)
	}
	return results
}

func outputMatches(shown, got []string) bool {
	var pattern, text strings.Builder
	for _, line := range shown {
		if line == omitted {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), omitted, ".*") + `\n`)
		}
	}
	for _, line := range got {
		text.WriteString(line + "\n")
	}
	return regexp.MustCompile("^" + pattern.String() + "$").MatchString(text.String())
}

// rewritten returns the page's lines for a new output. It shows as many lines before and after
// an omission as the page did, and keeps each old line that still matches.
func (c shownCommand) rewritten(got []string) []string {
	before := slices.Index(c.output, omitted)
	after := len(c.output) - before - 1
	if before >= 0 && before+after < len(got) {
		got = slices.Concat(got[:before], []string{omitted}, got[len(got)-after:])
	}
	var lines []string
	for _, line := range got {
		old := slices.IndexFunc(c.output, func(old string) bool {
			return old != omitted && outputMatches([]string{old}, []string{line})
		})
		if old >= 0 {
			line = c.output[old]
		}
		if c.quoted {
			line = strings.TrimSpace("> " + line)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestShownOutputIsComparedAndRewritten(t *testing.T) {
	c := shownCommand{output: []string{"first", omitted, "PASS (…)"}}
	if !outputMatches(c.output, []string{"first", "a", "b", "PASS (3)"}) {
		t.Error("an omission does not stand for lines")
	}
	if outputMatches(c.output, []string{"first", "FAIL (3)"}) || outputMatches(nil, []string{"noise"}) {
		t.Error("other output matches")
	}
	got := c.rewritten([]string{"reworded", "a", "b", "PASS (4)"})
	if want := []string{"reworded", omitted, "PASS (…)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
