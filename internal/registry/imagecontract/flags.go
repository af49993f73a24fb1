package imagecontract

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/kubernetes/third_party/forked/golang/expansion"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// FlagName returns what --name, -name and --name=value have in common.
func FlagName(flag string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return name
}

// FlagNames returns the set of the flags' names.
func FlagNames(flags []string) map[string]bool {
	names := make(map[string]bool, len(flags))
	for _, flag := range flags {
		names[FlagName(flag)] = true
	}
	return names
}

// Flag is one flag on a command line.
type Flag struct {
	// Text is the flag with its dashes. It holds no value, since that may be a secret.
	Text string
	Path fieldpath.Path
	// Joined is set where a value follows in the same argument after a space, which makes
	// all of it the flag's name.
	Joined bool
}

// Among reports whether the flag is one of a set of names. -v5 and -it count where their
// letters are flags of their own.
func (f Flag) Among(names map[string]bool) bool {
	name := FlagName(f.Text)
	if f.Joined || names[name] || strings.HasPrefix(f.Text, "--") {
		return names[name] && !f.Joined
	}
	return !strings.ContainsFunc(strings.TrimRight(name, "0123456789"), func(letter rune) bool { return !names[string(letter)] })
}

// CommandLine is what can be told of the flags that a container's program is given.
type CommandLine struct {
	Flags []Flag
	// Default is set where the container runs the image's own command line, and Script where a
	// shell is given the command as text. Flags is then empty.
	Default, Script bool
	// Partial is set where a variable whose value is not known may stand for a flag.
	Partial bool
}

// Has reports whether the line gives a flag, in any spelling.
func (l CommandLine) Has(flag string) bool {
	return slices.ContainsFunc(l.Flags, func(f Flag) bool { return !f.Joined && FlagName(f.Text) == FlagName(flag) })
}

type argument struct {
	text string
	path fieldpath.Path
}

var (
	// flagStart is not met by a bare -- or -, a negative number or a PEM block.
	flagStart  = regexp.MustCompile(`^--[^-=\s]|^-[^-=\s\d.]`)
	scriptFlag = regexp.MustCompile(`^-[a-zA-Z]*c[a-zA-Z]*$`)
	shells     = []string{"sh", "ash", "bash", "dash", "ksh", "zsh"}
	// wrappers run another program. Each is listed with its options that take a value.
	wrappers = map[string][]string{
		"env":         {"-u", "--unset", "-C", "--chdir"},
		"tini":        {"-p", "-e"},
		"tini-static": {"-p", "-e"},
		"docker-init": {"-p", "-e"},
		"dumb-init":   {"-r", "--rewrite"},
		"catatonit":   nil,
	}
)

// ReadCommandLine reads a container's command and args.
func ReadCommandLine(container fieldpath.Field) CommandLine {
	args := arguments(container)
	if len(args) == 0 {
		return CommandLine{Default: true}
	}
	args = unwrap(args)
	if isScript(args) {
		return CommandLine{Script: true}
	}
	var line CommandLine
	mayBeValue := false
	for _, arg := range args {
		head, _, hasValue := strings.Cut(arg.text, "=")
		isFlag := flagStart.MatchString(arg.text)
		joined := isFlag && strings.ContainsAny(head, " \t\n")
		if joined {
			head = strings.Fields(head)[0]
		}
		switch {
		case isFlag && strings.Contains(head, "$("), strings.HasPrefix(head, "$(") && !mayBeValue:
			line.Partial = true
		case isFlag && (!joined || !mayBeValue):
			line.Flags = append(line.Flags, Flag{Text: head, Path: arg.path, Joined: joined})
		}
		mayBeValue = isFlag && !hasValue && !joined
	}
	return line
}

// arguments returns command and args with $(VARIABLE) expanded, as far as the container gives values.
func arguments(container fieldpath.Field) []argument {
	values := map[string]string{}
	expand := expansion.MappingFuncFor(values)
	for _, variable := range container.Items("env") {
		if name := variable.Text("name"); variable.Get("valueFrom").Value != nil {
			delete(values, name)
		} else {
			// Expanding values in turn, as the kubelet does, can double their size at each step.
			values[name] = variable.Text("value")
		}
	}
	var args []argument
	for _, item := range slices.Concat(container.Items("command"), container.Items("args")) {
		args = append(args, argument{text: expansion.Expand(item.Text(), expand), path: item.Path})
	}
	return args
}

// isScript looks for a shell and its -c behind any wrapper, but not in the value of a flag.
func isScript(args []argument) bool {
	inShell := false
	for i, arg := range args {
		if inShell && scriptFlag.MatchString(arg.text) {
			return true
		}
		if slices.Contains(shells, path.Base(arg.text)) && !strings.Contains(arg.text, "=") {
			inShell = inShell || i == 0 || !flagStart.MatchString(args[i-1].text)
		}
	}
	return false
}

// unwrap drops env and init wrappers, whose options the program never sees.
func unwrap(args []argument) []argument {
	for len(args) > 0 {
		withValue, isWrapper := wrappers[path.Base(args[0].text)]
		if !isWrapper {
			break
		}
		args = args[1:]
		for len(args) > 0 && (strings.HasPrefix(args[0].text, "-") || strings.Contains(args[0].text, "=")) {
			if slices.Contains(withValue, args[0].text) && len(args) > 1 {
				args = args[1:]
			}
			args = args[1:]
		}
	}
	return args
}
