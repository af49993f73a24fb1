package artifact

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/mod/modconfig"
	"cuelang.org/go/mod/module"

	"github.com/cuegate/cuegate/publish/internal/modpack"
)

// routes returns a CUE_REGISTRY that finds the module and its dependencies where the publisher found them,
// and the modules for which it cannot say that. The module's own registry is the catch-all, so that it serves its siblings too.
func routes(l *Layout, dependencies modpack.Pinned) (cueRegistry string, unrouted []string) {
	own := l.cueRegistry
	if !l.flat {
		own = route(l.cueRegistry, l.Version)
	}
	if own == "" {
		own = "none"
		unrouted = []string{l.Version.String()}
	}
	var entries []string
	for _, dependency := range dependencies {
		version := dependency.Version
		prefix := route("", version)
		switch {
		case locate(own, version) == locate("", version):
		case prefix == "":
			unrouted = append(unrouted, version.String())
		case l.flat:
			entries = append(entries, fmt.Sprintf("moduleRegistries: %q: registry: %q", version.BasePath(), prefix))
		default:
			entries = append(entries, version.BasePath()+"="+prefix)
		}
	}
	entries = slices.Compact(entries)
	if l.flat {
		return strings.Join(append([]string{own}, entries...), ", "), unrouted
	}
	return strings.Join(append(entries, own), ","), unrouted
}

// locate returns where a setting of CUE_REGISTRY finds a module, or nothing. The setting "" is the variable's.
func locate(cueRegistry string, version module.Version) modconfig.HostLocation {
	resolver, err := modconfig.NewResolver(&modconfig.Config{CUERegistry: cueRegistry})
	if err != nil {
		return modconfig.HostLocation{}
	}
	location, _ := resolver.ResolveToLocation(version.BasePath(), version.Version())
	return location
}

// route returns the HOST/PREFIX, as CUE_REGISTRY spells it, under which a setting of that variable finds a module.
// It is "" where only a registry configuration file can say where that is.
func route(cueRegistry string, version module.Version) string {
	location := locate(cueRegistry, version)
	prefix, plain := strings.CutSuffix(location.Host+"/"+location.Repository, "/"+version.BasePath())
	switch {
	case !plain || location.Tag != version.Version():
		return ""
	case location.Insecure:
		return prefix + insecureSuffix
	}
	return prefix
}
