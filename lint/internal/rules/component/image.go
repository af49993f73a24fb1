package component

import (
	"errors"
	"fmt"
	"iter"

	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var componentImage = &check.Rule{
	ID: "component/image", Severity: lint.Error,
	Summary: "An image that matches contracts.images is not in its registry",
	Doc: "The pod could not pull it, and its contract cannot be known. Only the images that fixtures render are looked up. " +
		"Where the registry cannot be reached, or denies access, the exit code is 2.",
	Remedy: "name a repository and a tag that the registry has, or push the image first",
	Hooks:  check.Hooks{Module: checkComponentImages},
}

func checkComponentImages(p *check.Pass) error {
	var errs []error
	for container, answer := range askedImages(p) {
		_, absent := errors.AsType[simulate.NoImageError](answer.Err)
		switch {
		case answer.Err == nil, errors.Is(answer.Err, imagecontract.ErrMalformed):
		case absent:
			p.Report(aboutImage(container, "%v", answer.Err))
		default:
			errs = append(errs, fmt.Errorf("cannot get the contract of %w", answer.Err))
			reportUnchecked(p, aboutImage(container, "the contract of %s could not be fetched, so it was not checked", container.Text("image")),
				"run the check again, when the registry is reachable")
		}
	}
	return errors.Join(errs...)
}

// askedImages yields, for each image that a registry was asked about, the first container that runs it.
func askedImages(p *check.Pass) iter.Seq2[simulate.Container, simulate.ImageContract] {
	return func(yield func(simulate.Container, simulate.ImageContract) bool) {
		answers, seen := p.Contracts().Images, map[string]bool{}
		for _, r := range p.Renders() {
			if len(seen) == len(answers) {
				return
			}
			for _, container := range r.Containers() {
				image := container.Text("image")
				if answer, asked := answers[image]; asked && !seen[image] {
					seen[image] = true
					if !yield(container, answer) {
						return
					}
				}
			}
		}
	}
}

func aboutImage(c simulate.Container, format string, args ...any) lint.Finding {
	f := finding.About(c.Object, c.Path.Key("image"), format, args...)
	f.Cause = fmt.Sprintf(format, args...)
	return f
}
