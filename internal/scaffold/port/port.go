// Package port writes the CUE module that takes the place of an XRD and its Composition.
package port

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/scaffold/apifile"
	"github.com/cuegate/cuegate/internal/scaffold/port/patches"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Loss is something that the original has, and the module lacks.
type Loss = patches.Loss

// Module is what an API becomes.
type Module struct {
	// Files holds all but cue.mod, by slash-separated path.
	Files map[string][]byte
	Lost  []Loss
}

type porter struct {
	Module
	old *simulate.Module
	// writesStatus is set where the transform has a status, which may be empty.
	writesStatus bool
	// waits is set where it keeps each resource unready while one is withheld.
	waits bool
}

// From returns the module for an XRD in YAML, with or without a Composition. It must have a gate.
func From(old *simulate.Module) (*Module, error) {
	p := &porter{old: old, Module: Module{Files: map[string][]byte{}}}
	p.listEnvelope()
	api, err := apifile.Write(p.withCompositionDefaults(), "the XRD")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", apifile.Name, err)
	}
	p.Files[apifile.Name] = api.Text
	for _, message := range api.Lost {
		p.lose(source.Place{}, "%s", message)
	}
	if err := p.writeTransform(); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", transformFile, err)
	}
	if err := p.writeFixtures(); err != nil {
		return nil, fmt.Errorf("cannot write the fixtures: %w", err)
	}
	return &p.Module, nil
}

func (p *porter) lose(at source.Place, format string, args ...any) {
	p.Lost = append(p.Lost, Loss{Place: at, Message: fmt.Sprintf(format, args...)})
}
