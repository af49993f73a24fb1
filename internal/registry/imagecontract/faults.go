package imagecontract

import (
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

type faults []conform.Fault

func (f *faults) add(at fieldpath.Path, format string, args ...any) {
	*f = append(*f, conform.Fault{Path: at, Message: fmt.Sprintf(format, args...)})
}

// Faults lists the entries that nothing could ever satisfy.
func (c *Contract) Faults() []conform.Fault {
	var found faults
	for i, crd := range c.CRDs {
		switch at := fieldpath.New("crds").Index(i); {
		case crd.Group == "" || crd.Kind == "":
			found.add(at, "both group and kind are required")
		case strings.Contains(crd.Group, "/"):
			found.add(at.Key("group"), "group must not contain a version; put that in version")
		case strings.Contains(crd.Version, "/"):
			found.add(at.Key("version"), "version must not contain a group")
		}
	}
	for _, o := range c.Objects() {
		if o.Name == "" {
			found.add(o.Path, "a name is required")
		}
		for i, key := range o.Keys {
			if key == "" {
				found.add(o.Path.Key("keys").Index(i), "a key cannot be empty")
			}
		}
	}
	for i, entry := range c.Containers {
		at := fieldpath.New("containers").Index(i)
		for j, name := range entry.Env {
			if name == "" || strings.Contains(name, "=") {
				found.add(at.Key("env").Index(j), "expected the name of a variable")
			}
		}
		if entry.Args != nil {
			found.inArgs(at.Key("args"), *entry.Args)
		}
	}
	return found
}

func (f *faults) inArgs(at fieldpath.Path, args contract.RequiredArgs) {
	accepted := FlagNames(args.Accepted)
	for i, flag := range args.Required {
		if name := FlagName(flag); name == "" {
			f.add(at.Key("required").Index(i), "expected the name of a flag")
		} else if args.Accepted != nil && !accepted[name] {
			f.add(at.Key("required").Index(i), "%s is required, but is not among the accepted flags", flag)
		}
	}
	for i, flag := range args.Accepted {
		if FlagName(flag) == "" {
			f.add(at.Key("accepted").Index(i), "expected the name of a flag")
		}
	}
}
