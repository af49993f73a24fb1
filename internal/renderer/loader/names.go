package loader

import (
	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
)

// SpelledNames returns a target's names, if they can be read without evaluating anything.
func SpelledNames(target discover.Target) (names discover.Names, spelled bool) {
	switch target.Format {
	case discover.Bundle:
		// No stdlib is read, since checking one module must not wait for another's registry.
		return namesOf(bundle.Read(target.File).API()), true
	case discover.Composition:
		return namesInXRD(target.Sources().XRD), true
	}
	return discover.ReadOutline(target.Dir).Names()
}

// Names returns the names in the API's XRD. They are empty where it has none.
func (api *API) Names() discover.Names {
	if api.XRD == nil {
		return discover.Names{}
	}
	return namesOf(api.XRD.API)
}

func namesOf(api contract.API) discover.Names {
	return discover.Names{Group: api.Group, Kind: api.Kind, Others: append([]string{api.Plural}, api.ShortNames...)}
}

func namesInXRD(ref *manifests.Ref) discover.Names {
	object, _ := new(Manifests).read(ref) // the API's own check reports the error
	if object == nil {
		return discover.Names{}
	}
	names := object.Field("spec", "names")
	others := []string{names.Text("plural")}
	for _, short := range names.Items("shortNames") {
		others = append(others, short.Text())
	}
	return discover.Names{Group: object.Field("spec", "group").Text(), Kind: names.Text("kind"), Others: others}
}
