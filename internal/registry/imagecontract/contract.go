// Package imagecontract reads, attaches and fetches component contracts: what a container image
// needs in order to start. The file and the artifact are in fluxlint's formats.
package imagecontract

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// FileName is the name of a contract, beside a module and inside an artifact.
const FileName = "fluxlint-contract.yaml"

// maxSize is the most that any reader of the format takes.
const maxSize = 1 << 20

// Contract is a list of needs, and where it came from.
type Contract struct {
	contract.Requires
	// Source names the contract in a message.
	Source string
	// Image is the image that it is attached to, if any.
	Image string
	// Place returns the line of a path below requires. It is zero for an image's contract.
	Place func(fieldpath.Path) source.Place
}

// document is the file. Other tools read it strictly, so it lacks what only #Requires can say.
type document struct {
	Requires requires `json:"requires"`
}

type requires struct {
	CRDs       []contract.RequiredCRD       `json:"crds,omitempty"`
	Secrets    []contract.RequiredObject    `json:"secrets,omitempty"`
	ConfigMaps []contract.RequiredObject    `json:"configMaps,omitempty"`
	Containers []contract.RequiredContainer `json:"containers,omitempty"`
}

// Beside returns the contract in a module's folder, or nil if it has none.
func Beside(dir string) (*Contract, error) {
	path := filepath.Join(dir, FileName)
	data, err := source.ReadBytes(path)
	if errors.Is(err, fs.ErrNotExist) {
		if misnamed := strings.TrimSuffix(path, ".yaml") + ".yml"; source.Exists(misnamed) {
			return nil, source.Errorf(source.Line(misnamed, 1), "this file is not read; name it %s", FileName)
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads a contract strictly. A fault in it is a *source.Error.
func Parse(path string, data []byte) (*Contract, error) {
	if len(data) > maxSize {
		return nil, source.Errorf(source.Line(path, 1), "the contract is larger than the limit of %d MiB", maxSize>>20)
	}
	doc, err := yamlfile.Text{File: path, Data: source.Text(data)}.Object()
	if err != nil {
		return nil, err
	}
	if doc == nil {
		return nil, source.Errorf(source.Line(path, 1), "the contract is empty; one that needs nothing is `requires: {}`")
	}
	var read document
	if err := doc.DecodeStrict(&read); err != nil {
		return nil, err
	}
	r := read.Requires
	root := fieldpath.New("requires")
	c := &Contract{
		Requires: contract.Requires{CRDs: r.CRDs, Secrets: r.Secrets, ConfigMaps: r.ConfigMaps, Containers: r.Containers},
		Source:   FileName,
		Place:    func(at fieldpath.Path) source.Place { return doc.Place(root.Join(at)) },
	}
	if faults := c.Faults(); len(faults) > 0 {
		return nil, source.Errorf(c.Place(faults[0].Path), "%s: %s", root.Join(faults[0].Path), faults[0].Message)
	}
	return c, nil
}

// Object is an object of the core group that a contract names.
type Object struct {
	contract.RequiredObject
	Kind string
	// Path leads to the entry.
	Path fieldpath.Path
}

// Plural is the name of the kind's resource.
func (o Object) Plural() string { return strings.ToLower(o.Kind) + "s" }

// HasWildcard reports whether the entry is a pattern for objects, and not one of them.
func (o Object) HasWildcard() bool { return strings.Contains(o.Name+o.Namespace, "*") }

// Objects lists the objects that the contract names.
func (c *Contract) Objects() []Object {
	var objects []Object
	add := func(kind, key string, list []contract.RequiredObject) {
		for i, entry := range list {
			objects = append(objects, Object{RequiredObject: entry, Kind: kind, Path: fieldpath.New(key).Index(i)})
		}
	}
	add("Secret", "secrets", c.Secrets)
	add("ConfigMap", "configMaps", c.ConfigMaps)
	add("Service", "services", c.Services)
	add("ServiceAccount", "serviceAccounts", c.ServiceAccounts)
	add("PersistentVolumeClaim", "persistentVolumeClaims", c.PersistentVolumeClaims)
	return objects
}

// Marshal writes several lists of needs as one file, or returns nil if that would be empty.
// It leaves out, and names, the entries that the file has no words for.
func Marshal(lists ...contract.Requires) (data []byte, omitted []string, err error) {
	var all requires
	for _, list := range lists {
		for _, crd := range list.CRDs {
			if !slices.Contains(all.CRDs, crd) {
				all.CRDs = append(all.CRDs, crd)
			}
		}
		all.Containers = append(all.Containers, list.Containers...)
		for _, o := range (&Contract{Requires: list}).Objects() {
			switch {
			case o.Kind == "Secret" && !o.HasWildcard():
				all.Secrets = merge(all.Secrets, o.RequiredObject)
			case o.Kind == "ConfigMap" && !o.HasWildcard():
				all.ConfigMaps = merge(all.ConfigMaps, o.RequiredObject)
			default:
				omitted = append(omitted, fmt.Sprintf("%s %q", o.Kind, o.Name))
			}
		}
	}
	if len(all.CRDs)+len(all.Secrets)+len(all.ConfigMaps)+len(all.Containers) == 0 {
		return nil, omitted, nil
	}
	data, err = yaml.Marshal(document{Requires: all})
	return data, omitted, err
}

func merge(list []contract.RequiredObject, entry contract.RequiredObject) []contract.RequiredObject {
	i := slices.IndexFunc(list, func(o contract.RequiredObject) bool { return o.Name == entry.Name && o.Namespace == entry.Namespace })
	if i < 0 {
		return append(list, entry)
	}
	list[i].Keys = slices.Compact(slices.Sorted(slices.Values(slices.Concat(list[i].Keys, entry.Keys))))
	return list
}

func nowhere(fieldpath.Path) source.Place { return source.Place{} }
