package component

import (
	"slices"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

const componentUncheckedID = "component/unchecked"

var componentUnchecked = &check.Rule{
	ID: componentUncheckedID, Severity: lint.Notice,
	Summary: "A component contract, or a part of one, was not checked",
	Doc: "A matching image has no contract, or only a generated input gives it; an entry selects no container; " +
		"a command line cannot be seen; or a producer does not list its keys.",
	Remedy: "give the entry the name or the image of a container that a fixture renders",
	Hooks:  check.Hooks{Module: checkUncheckedComponents},
}

// reportUnchecked reports, from any component rule, that it could not decide.
func reportUnchecked(p *check.Pass, f lint.Finding, remedy string) {
	f.Rule = componentUncheckedID
	f.Severity = lint.Notice
	f.Remedy = remedy
	p.Report(f)
}

func checkUncheckedComponents(p *check.Pass) error {
	contracts := p.Contracts()
	if contracts.File == nil && len(contracts.Requires.Containers)+len(p.Config.Contracts.Images) == 0 {
		return nil
	}
	var containers []simulate.Container
	for _, o := range p.Seen() {
		containers = append(containers, o.Containers()...)
	}
	reportIdleEntries(p, contracts.Requires, containers)
	if contracts.File != nil {
		reportIdleEntries(p, contracts.File, containers)
	}
	for container, answer := range askedImages(p) {
		switch c := answer.Contract; {
		case c == nil && answer.Err == nil:
			reportUnchecked(p, aboutImage(container, "no contract is attached to %s, so what it needs was not checked", container.Text("image")),
				"attach one with `cuegate contract push`, and run the check with --refresh")
		case c != nil && len(c.Containers) > 0 && !slices.ContainsFunc(c.Containers, func(entry contract.RequiredContainer) bool { return selectsAny(c, entry, containers) }):
			reportUnchecked(p, aboutImage(container, "no entry of %s selects container %q, so its variables and flags were not checked", c.Source, container.Text("name")),
				"name the container as the contract does, which `cuegate contract pull` prints")
		}
	}
	reportUnaskedImages(p, containers)
	return nil
}

func selectsAny(c *imagecontract.Contract, entry contract.RequiredContainer, containers []simulate.Container) bool {
	return slices.ContainsFunc(containers, func(container simulate.Container) bool { return c.Selects(entry, container.Field) })
}

func reportIdleEntries(p *check.Pass, c *imagecontract.Contract, containers []simulate.Container) {
	var names []string
	for _, container := range containers {
		names = append(names, container.Text("name"))
	}
	for i, entry := range c.Containers {
		if at := c.Place(fieldpath.New("containers").Index(i)); c.Ignores(entry) {
			p.Reportf(at, "this entry has neither name nor image, so it is ignored")
		} else if !selectsAny(c, entry, containers) {
			p.Reportf(at, "this entry selects no rendered container, so it was not checked%s", suggest.DidYouMean(entry.Name, names))
		}
	}
}

// reportUnaskedImages leaves out other tags of a fixture's image, which any free tag in a spec gives.
func reportUnaskedImages(p *check.Pass, containers []simulate.Container) {
	asked := map[string]bool{}
	for image := range p.Contracts().Images {
		asked[imagecontract.Repository(image)] = true
	}
	for _, c := range containers {
		if image := c.Text("image"); !asked[imagecontract.Repository(image)] && imagecontract.Listed(p.Config.Contracts.Images, image) {
			f := finding.About(c.Object, c.Path.Key("image"), "only a generated input gives the image %s, so its contract was not fetched", image)
			reportUnchecked(p, f, "add a fixture that renders this container")
		}
	}
}
