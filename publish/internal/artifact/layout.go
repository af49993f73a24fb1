package artifact

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"cuelang.org/go/mod/modconfig"
	"cuelang.org/go/mod/module"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

const (
	insecureSuffix = "+insecure"
	// SharedFunction is the name of the function's repository under the registry's prefix, and of its package.
	SharedFunction = "function-cuegate"
)

// Layout says where the artifacts of one module version go.
type Layout struct {
	Version               module.Version
	Module, Configuration name.Tag

	// prefix is the HOST/PREFIX under which a function goes.
	prefix string
	// cueRegistry leads to the module, in the syntax of CUE_REGISTRY. Empty means that variable.
	cueRegistry string
	modules     *modules.Fetcher
}

// parsePrefix tidies the value of --registry into HOST/PREFIX. Repositories are lower case, and a GitHub owner need not be.
// As in CUE_REGISTRY, a final +insecure allows plain HTTP.
func parsePrefix(client *oci.Client, registry string) (prefix string, insecure bool, err error) {
	prefix, insecure = strings.CutSuffix(strings.ToLower(registry), insecureSuffix)
	prefix = strings.TrimSuffix(strings.TrimPrefix(prefix, "oci://"), "/")
	if _, err := client.Repository(prefix + "/" + SharedFunction); err != nil || strings.Contains(prefix, "//") {
		return "", false, fmt.Errorf("registry %q is not of the form HOST/PREFIX, with no scheme and no tag", registry)
	}
	if host, _, _ := strings.Cut(prefix, "/"); insecure {
		client.AllowPlainHTTP(host)
	}
	return prefix, insecure, nil
}

// Layout places a version under a registry. A Configuration reference, if given, is used as it is;
// with one and no registry, the module goes where CUE_REGISTRY says and the function beside the Configuration.
func (p *Publisher) Layout(version module.Version, registry, configuration string) (*Layout, error) {
	l, err := p.ConfigurationLayout(version, registry, configuration)
	if err != nil {
		return nil, err
	}
	l.modules = modules.New(modules.Options{Client: p.Client, CUERegistry: l.cueRegistry})
	l.Module, err = l.modules.Locate(version)
	return l, err
}

// ConfigurationLayout places the Configuration alone, which is all that a bundle's release has.
func (p *Publisher) ConfigurationLayout(version module.Version, registry, configuration string) (*Layout, error) {
	l := &Layout{Version: version}
	if registry != "" {
		prefix, insecure, err := parsePrefix(p.Client, registry)
		if err != nil {
			return nil, err
		}
		if l.prefix, l.cueRegistry = prefix, prefix; insecure {
			l.cueRegistry += insecureSuffix
		}
		configuration = cmp.Or(configuration, fmt.Sprintf("%s/%s/configuration:%s", prefix, version.BasePath(), version.Version()))
	}
	var err error
	if l.Configuration, err = ParseTag(p.Client, configuration); err != nil {
		return nil, err
	}
	if _, err := xpkg.Repository(l.Configuration.Context().Name()); err != nil {
		return nil, err
	}
	l.prefix = cmp.Or(l.prefix, path.Dir(l.Configuration.Context().Name()))
	return l, nil
}

// ParseTag parses the reference that a package is to be pushed to.
func ParseTag(client *oci.Client, text string) (name.Tag, error) {
	ref, err := client.Reference(text)
	if err != nil {
		return name.Tag{}, err
	}
	tag, ok := ref.(name.Tag)
	if !ok {
		return name.Tag{}, fmt.Errorf("a package is pushed to a tag, and %s names a digest", text)
	}
	return tag, nil
}

// embeddedFunction is the repository of a function that holds this module. Only 63 characters of its
// path make the Function's name, so it is short, and the hash tells modules of one base name apart.
func (l *Layout) embeddedFunction() string {
	base := l.Version.BasePath()
	return fmt.Sprintf("%s/function-%s-%s", l.prefix, oci.Sum([]byte(base)).Hex[:6], path.Base(base))
}

// route returns the HOST/PREFIX, as CUE_REGISTRY spells it, under which a setting of that variable finds a module.
// It is "" where only a registry configuration file can say where that is.
func route(cueRegistry string, version module.Version) string {
	resolver, err := modconfig.NewResolver(&modconfig.Config{CUERegistry: cueRegistry})
	if err != nil {
		return ""
	}
	location, ok := resolver.ResolveToLocation(version.BasePath(), version.Version())
	prefix, plain := strings.CutSuffix(location.Host+"/"+location.Repository, "/"+version.BasePath())
	switch {
	case !ok || !plain || location.Tag != version.Version():
		return ""
	case location.Insecure:
		return prefix + insecureSuffix
	}
	return prefix
}
