package chart

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

const (
	ociScheme    = "oci://"
	contentLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
)

// ErrElsewhere is a chart that is in no place where charts are looked for.
var ErrElsewhere = errors.New("the chart is neither in this repository nor in an OCI registry")

// Ref names a chart as a provider-helm Release does. Version may be a range, or empty for the latest.
type Ref struct{ Repository, Name, Version string }

// RefOf reads spec.forProvider.chart, in which a url wins over the repository and the name.
func RefOf(chart fieldpath.Field) Ref {
	ref := Ref{Repository: strings.TrimSuffix(chart.Text("repository"), "/"), Name: chart.Text("name"), Version: chart.Text("version")}
	url := chart.Text("url")
	if url == "" {
		return ref
	}
	slash := strings.LastIndex(url, "/")
	ref.Repository = url[:max(slash, 0)]
	name, digest, _ := strings.Cut(url[slash+1:], "@")
	name, tag, _ := strings.Cut(name, ":")
	ref.Name = name
	ref.Version = cmp.Or(digest, tag, ref.Version)
	return ref
}

// InRegistry reports whether the chart's repository is an OCI registry.
func (r Ref) InRegistry() bool { return strings.HasPrefix(r.Repository, ociScheme) }

// Library reads each chart once. It is safe for concurrent use.
type Library struct {
	client *oci.Client
	charts memo.Fallible[string, *Chart]
}

// NewLibrary returns a library that fetches and caches through the client.
func NewLibrary(client *oci.Client) *Library { return &Library{client: client} }

// Local looks for the chart in the usual folders of dir, and of those above it up to root.
// It returns ErrElsewhere if there is none of that name and version.
func (l *Library) Local(ref Ref, dir, root string) (*Chart, error) {
	if !filepath.IsLocal(ref.Name) || strings.ContainsAny(ref.Name+ref.Version, `/\`) {
		return nil, ErrElsewhere
	}
	return l.charts.Get(fmt.Sprint(ref, dir), func() (*Chart, error) {
		for above := dir; source.Within(above, root); above = filepath.Dir(above) {
			for _, folder := range []string{"charts", "chart", "helm", "deploy/charts", "helm/charts"} {
				if files := findIn(filepath.Join(above, filepath.FromSlash(folder)), ref); files != nil {
					return newChart(files)
				}
			}
			if above == filepath.Dir(above) {
				break
			}
		}
		return nil, ErrElsewhere
	})
}

// findIn returns the files of the chart that a folder is, or holds as a folder or as `helm pull` saves it.
func findIn(folder string, ref Ref) map[string][]byte {
	if !source.Exists(folder) {
		return nil
	}
	for _, dir := range []string{folder, filepath.Join(folder, ref.Name)} {
		files := map[string][]byte{}
		for _, name := range []string{metaFile, defaultsFile, schemaFile} {
			files[name], _ = source.ReadText(filepath.Join(dir, name)) // a chart may lack it
		}
		if ref.names(files[metaFile]) {
			return files
		}
	}
	archive := strings.TrimSuffix(ref.Name, ".tgz") + ".tgz"
	if archive != ref.Name {
		archive = ref.Name + "-" + ref.Version + ".tgz"
	}
	data, err := source.ReadBytes(filepath.Join(folder, archive))
	if err != nil {
		return nil
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil })
	if err != nil {
		return nil
	}
	files, _ := unpack(layer) // a damaged archive is no chart
	return files
}

// names reports whether a Chart.yaml is that of the chart.
func (r Ref) names(chartYAML []byte) bool {
	var meta metadata
	if yaml.Unmarshal(chartYAML, &meta) != nil || meta.Name != r.Name {
		return false
	}
	constraint, badRange := semver.NewConstraint(cmp.Or(r.Version, ">=0.0.0-0"))
	version, badVersion := semver.NewVersion(meta.Version)
	return badRange == nil && badVersion == nil && constraint.Check(version)
}

// Fetch reads the chart from its OCI registry. It returns ErrElsewhere for any other repository.
func (l *Library) Fetch(ctx context.Context, ref Ref) (*Chart, error) {
	if !ref.InRegistry() {
		return nil, ErrElsewhere
	}
	return l.charts.Get(fmt.Sprint(ref), func() (*Chart, error) {
		repository, err := l.client.Repository(strings.TrimPrefix(ref.Repository, ociScheme) + "/" + ref.Name)
		if err != nil {
			return nil, err
		}
		digest, err := l.client.ResolveVersion(ctx, repository, cmp.Or(ref.Version, "*"))
		if err != nil {
			return nil, err
		}
		image, err := l.client.Image(ctx, digest)
		if err != nil {
			return nil, err
		}
		return fromImage(image)
	})
}

func fromImage(image v1.Image) (*Chart, error) {
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		if mediaType, _ := layer.MediaType(); mediaType != contentLayer {
			continue
		}
		files, err := unpack(layer)
		if err != nil {
			return nil, err
		}
		return newChart(files)
	}
	return nil, errors.New("the artifact is not a Helm chart")
}

// unpack returns the files at the top of a chart's archive that are read.
func unpack(layer v1.Layer) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := xpkg.Walk(layer, func(header *tar.Header, content io.Reader) (err error) {
		_, name, _ := strings.Cut(path.Clean(header.Name), "/")
		if name != metaFile && name != defaultsFile && name != schemaFile {
			return nil
		}
		if header.Size > source.MaxFileSize {
			return fmt.Errorf("%s: %s", name, source.TooLarge)
		}
		files[name], err = io.ReadAll(content)
		return err
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}
