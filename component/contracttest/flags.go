package contracttest

import (
	"flag"
	"slices"
	"testing"

	"github.com/cuegate/cuegate/component"
	"github.com/cuegate/cuegate/component/internal/flagname"
)

// Flags holds a program's flags, named with or without dashes, to the entry with this name or
// image pattern; "" is the entry with neither. Each required flag must be registered. Where the
// entry has an accepted list, that must equal the registered flags.
func Flags(t testing.TB, c *component.Contract, entry string, registered []string) {
	t.Helper()
	hasArgs := false
	for _, e := range entries(t, c, entry) {
		hasArgs = hasArgs || len(e.Args.Required) > 0 || e.Args.Accepted != nil
		for _, name := range without(e.Args.Required, registered) {
			t.Errorf("args.required has the flag %s, which the program does not register", name)
		}
		if e.Args.Accepted == nil {
			continue
		}
		for _, name := range without(e.Args.Accepted, slices.Concat(registered, e.Args.Required)) {
			t.Errorf("args.accepted has the flag %s, which the program does not register", name)
		}
		for _, name := range without(registered, e.Args.Accepted) {
			t.Errorf("the program registers the flag %s, which args.accepted lacks", name)
		}
	}
	if !hasArgs {
		t.Errorf("the entry %q has no args to hold the flags to", entry)
	}
}

// StdFlagNames returns the names of a set's flags. With pflag, collect names and shorthands with VisitAll.
func StdFlagNames(set *flag.FlagSet) []string {
	var names []string
	set.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	return names
}

// without returns the flags that are not among others.
func without(flags, others []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return flagname.Of(other) == flagname.Of(flag) })
	})
}

func entries(t testing.TB, c *component.Contract, entry string) []component.Container {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(c.Requires.Containers), func(e component.Container) bool {
		if entry == "" {
			return e.Name != "" || e.Image != ""
		}
		return e.Name != entry && e.Image != entry
	})
	if len(found) == 0 {
		t.Fatalf("requires.containers has no entry with the name or image %q", entry)
	}
	return found
}
