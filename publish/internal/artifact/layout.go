package artifact

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/mod/module"
	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

const (
	insecureSuffix = "+insecure"
	// SharedFunction is the name of the function's repository under the registry's prefix, and of its package.
	SharedFunction = "function-cuegate"
	// flatModules is the one repository of all modules in a flat layout.
	flatModules = "cue-modules"
	// hashLength is how many digits tell apart the modules of one base name.
	hashLength = 6
)

// Layout says where the artifacts of one module version go.
type Layout struct {
	Version               module.Version
	Module, Configuration name.Tag

	// registry is as it was given, and may be "".
	registry string
	// prefix is the HOST/PREFIX under which a function goes.
	prefix string
	// cueRegistry leads to the module, in the syntax of CUE_REGISTRY. Empty means that variable.
	cueRegistry string
	modules     *modules.Fetcher
	// flat means that no name is nested below the prefix.
	flat bool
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
	if l.Module, err = l.modules.Locate(version); err != nil {
		return nil, err
	}
	p.willWrite(l.Module.Context())
	return l, nil
}

// ConfigurationLayout places the Configuration alone, which is all that a bundle's release has.
func (p *Publisher) ConfigurationLayout(version module.Version, registry, configuration string) (*Layout, error) {
	l := &Layout{Version: version, registry: registry}
	if registry != "" {
		prefix, insecure, err := parsePrefix(p.Client, registry)
		if err != nil {
			return nil, err
		}
		l.place(prefix, insecure, p.Flat)
		configuration = cmp.Or(configuration, l.configurationOf(version.BasePath())+":"+version.Version())
	}
	var err error
	if l.Configuration, err = ParseTag(p.Client, configuration); err != nil {
		return nil, err
	}
	if _, err := xpkg.Repository(l.Configuration.Context().Name()); err != nil {
		return nil, err
	}
	l.prefix = cmp.Or(l.prefix, path.Dir(l.Configuration.Context().Name()))
	p.willWrite(l.Configuration.Context())
	return l, nil
}

// willWrite lets reads of a repository use the right to push. A dry run does not, since that can create the repository.
func (p *Publisher) willWrite(repo name.Repository) {
	if !p.DryRun {
		p.Client.WillWrite(repo)
	}
}

// place sets what follows from the registry. Docker Hub has no nested names, so it is always flat.
func (l *Layout) place(prefix string, insecure, flat bool) {
	host, rest, _ := strings.Cut(prefix, "/")
	if slices.Contains([]string{"docker.io", "registry-1.docker.io", name.DefaultRegistry}, host) {
		// cue knows no aliases, and docker.io itself serves no registry.
		prefix = name.DefaultRegistry + "/" + rest
		flat = true
	}
	l.prefix = prefix
	l.flat = flat
	l.cueRegistry = prefix
	if flat {
		l.cueRegistry += "/" + flatModules
	}
	if insecure {
		l.cueRegistry += insecureSuffix
	}
	if flat {
		l.cueRegistry = fmt.Sprintf(`inline:defaultRegistry: {registry: %q, pathEncoding: "hashAsTag"}`, l.cueRegistry)
	}
}

// configurationOf returns the repository of a module's Configuration under the registry.
func (l *Layout) configurationOf(modulePath string) string {
	if l.flat {
		return l.prefix + "/configuration-" + shortHash(modulePath) + "-" + path.Base(modulePath)
	}
	return l.prefix + "/" + modulePath + "/configuration"
}

func shortHash(modulePath string) string { return oci.Sum([]byte(modulePath)).Hex[:hashLength] }

func (l *Layout) hash() string { return shortHash(l.Version.BasePath()) }

// tagPrefix is what stands before the version in the module's tags.
func tagPrefix(tag, version string) string { return strings.TrimSuffix(tag, version) }

// Explain adds to a registry's refusal what may be done about it. The layout may be nil.
func (l *Layout) Explain(err error) error {
	if l == nil || l.flat || !errors.Is(err, oci.ErrDenied) && !errors.Is(err, oci.ErrBadName) {
		return err
	}
	return fmt.Errorf("%w; if the registry allows no nested repository names, pass --flat", err)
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

// embeddedFunction is the repository of a function that holds this module. Only 63 characters of its path make
// the Function's name, and two Functions of one name replace each other. So the hash must lie within those.
func (l *Layout) embeddedFunction() (string, error) {
	_, prefixPath, _ := strings.Cut(l.prefix+"/", "/")
	room := validation.DNS1123LabelMaxLength - len(prefixPath)
	base := path.Base(l.Version.BasePath())
	switch {
	case room >= len("function-")+hashLength:
		return fmt.Sprintf("%s/function-%s-%s", l.prefix, l.hash(), base), nil
	case room >= hashLength:
		return fmt.Sprintf("%s/%s-function-%s", l.prefix, l.hash(), base), nil
	}
	return "", Refuse("Crossplane names a Function by the first 63 characters of its path, so every embedded function under %s would get the same name: "+
		"choose a --registry that is %d characters shorter, or leave out --embed", l.prefix, hashLength-room)
}
