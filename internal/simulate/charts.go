package simulate

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/chart"
)

// IsHelmRelease reports whether the object is provider-helm's Release.
func (o *Object) IsHelmRelease() bool {
	group := o.GroupKind.Group
	return o.GroupKind.Kind == "Release" && (group == "helm.crossplane.io" || group == "helm.m.crossplane.io")
}

var errInventedChart = errors.New("only a generated input names this chart, so it was not fetched")

// Chart returns the chart of a Helm release, from the repository or else from its OCI registry.
func (o *Object) Chart() (*chart.Chart, error) {
	m := o.Render.Module
	ref := o.chartRef()
	found, err := m.cluster.charts.Local(ref, m.Dir, m.Run.Root)
	if !errors.Is(err, chart.ErrElsewhere) || !ref.InRegistry() {
		return found, err
	}
	if o.Render.Generated && !m.namesChart(ref) {
		return nil, errInventedChart
	}
	return m.cluster.charts.Fetch(m.Run.Ctx, ref)
}

func (o *Object) chartRef() chart.Ref {
	return chart.RefOf(fieldpath.Root(o.Body).Get("spec", "forProvider", "chart"))
}

// namesChart reports whether a fixture's render or the source has the chart. No registry is asked
// about a name that the search made up.
func (m *Module) namesChart(ref chart.Ref) bool {
	for _, r := range m.Renders() {
		for _, o := range WithWrapped(r.Objects()...) {
			if o.IsHelmRelease() && o.chartRef() == ref {
				return true
			}
		}
	}
	var words []string
	for _, file := range m.Files() {
		text, _ := source.ReadText(file) // it was read to load the API
		words = append(words, chartWord.FindAllString(string(text), -1)...)
	}
	hasRepository := slices.Contains(words, ref.Repository) || slices.Contains(words, ref.Repository+"/")
	hasChart := hasRepository && slices.Contains(words, ref.Name) || slices.Contains(words, ref.Repository+"/"+ref.Name)
	hasVersion := ref.Version == "" || strings.Contains(ref.Version, ".") && slices.Contains(words, ref.Version)
	return hasChart && hasVersion || slices.Contains(words, ref.Repository+"/"+ref.Name+":"+ref.Version)
}

var chartWord = regexp.MustCompile(`[\w.:/+~^-]+`)
