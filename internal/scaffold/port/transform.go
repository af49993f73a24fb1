package port

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/autoready"
	"github.com/cuegate/cuegate/internal/renderer/composition/environment"
	"github.com/cuegate/cuegate/internal/renderer/composition/patch"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
	"github.com/cuegate/cuegate/internal/scaffold/port/patches"
)

const transformFile = "transform.cue"

// pipeline is the steps of a Composition, by what becomes of them.
type pipeline struct {
	patches   []patch.Outline
	autoReady *autoready.Step
	// environmentConfigs are names.
	environmentConfigs []any
	// todo has a line for each step that is left to the author.
	todo []string
}

func (p *porter) readPipeline() pipeline {
	var steps pipeline
	c, ok := p.old.Renderer.(*composition.Composition)
	if !ok {
		return steps
	}
	for _, stage := range c.Stages() {
		switch step := stage.Step.(type) {
		case *patch.Step:
			steps.patches = append(steps.patches, step.Outline())
		case *autoready.Step:
			steps.autoReady = step
		case *environment.Step:
			steps.environmentConfigs = append(steps.environmentConfigs, p.configNames(stage, step)...)
		default:
			p.lose(stage.Place, "step %q, since %s is not translated", stage.Name, stage.Function)
			steps.todo = append(steps.todo, fmt.Sprintf("TODO: step %q of the Composition %s.", stage.Name, p.old.Name))
		}
	}
	return steps
}

// configNames returns the EnvironmentConfigs of a step that #Pipeline can name.
func (p *porter) configNames(stage composition.Stage, step *environment.Step) []any {
	var names []any
	for _, config := range step.Configs {
		if config.Type == "Reference" && config.ToFieldPath == "" {
			names = append(names, config.Ref.Name)
		}
	}
	if len(names) < len(step.Configs) || len(step.DefaultData) > 0 || step.Policy.Resolution == "Optional" {
		p.lose(stage.Place, "all but the plain references of step %q; to keep the rest, add the step to #Pipeline.before", stage.Name)
	}
	return names
}

func (p *porter) writeTransform() error {
	steps := p.readPipeline()
	translation := patches.Translate(p.old.XRD, steps.patches, steps.autoReady)
	p.Lost = append(p.Lost, translation.Lost...)
	p.writesStatus = translation.Status != ""
	p.waits = translation.Waits

	body := translation.Resources
	if len(body) == 0 {
		body = []string{"resources: {}"}
	}
	body[0] = cuetext.Comment(strings.Join(steps.todo, "\n")) + body[0]
	if p.writesStatus {
		body = append(body, translation.Status)
	}
	names, err := cuetext.FreeNames(strings.Join(body, "\n"))
	if err != nil {
		return err
	}
	var text string
	if len(steps.environmentConfigs) > 0 {
		text = "#Pipeline: contract.#Pipeline & {\nenvironmentConfigs: " + cuetext.Data(steps.environmentConfigs) + "\n}\n\n"
	}
	text += "out: contract.#Transform & ready.#Observe & {\n" + strings.Join(slices.Concat(inputFor(names), body), "\n\n") + "\n}\n"
	p.Files[transformFile], err = cuetext.File(text)
	return err
}

// inputFor declares the input, and a let for each part of it that is among some names.
func inputFor(names []string) []string {
	input := "input: spec: #Spec"
	if slices.Contains(names, "Composite") {
		input = "input: " + cuetext.Block([]string{"spec: #Spec", "composite: {}"})
	}
	var lets []string
	for _, name := range names {
		if value, ok := patches.Lets[name]; ok {
			lets = append(lets, "let "+name+" = "+value)
		}
	}
	return []string{input, strings.Join(lets, "\n")}
}
