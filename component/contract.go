// Package component loads a component contract, fluxlint-contract.yaml, for the tests of the
// program that it describes. Package contracttest holds that program to it.
//
// This is a Go module of its own, and depends on neither CUE nor k8s.io/kubernetes.
package component

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/component/internal/flagname"
)

// maxSize is the most that a reader of contracts takes.
const maxSize = 1 << 20

// Contract says what a component needs in order to start.
type Contract struct {
	Requires Requires `yaml:"requires"`
}

// Requires lists what must exist in the cluster, and what must reach the process.
type Requires struct {
	CRDs       []CRD       `yaml:"crds"`
	Secrets    []Object    `yaml:"secrets"`
	ConfigMaps []Object    `yaml:"configMaps"`
	Containers []Container `yaml:"containers"`
}

// CRD is a custom kind. An empty Version stands for any.
type CRD struct {
	Group   string `yaml:"group"`
	Kind    string `yaml:"kind"`
	Version string `yaml:"version"`
}

// Object is a Secret or a ConfigMap. An empty Namespace is the one that the component runs in.
type Object struct {
	Name      string   `yaml:"name"`
	Namespace string   `yaml:"namespace"`
	Keys      []string `yaml:"keys"`
}

// Container is what the containers of a name, an image pattern or both must be given.
type Container struct {
	Name  string   `yaml:"name"`
	Image string   `yaml:"image"`
	Env   []string `yaml:"env"`
	Args  Args     `yaml:"args"`
}

// Args lists flags. Accepted, unless it is nil, holds every flag that the program parses.
type Args struct {
	Required []string `yaml:"required"`
	Accepted []string `yaml:"accepted"`
}

// Load reads a contract strictly: an unknown field is an error.
func Load(path string) (*Contract, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, err
	}
	c, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func parse(data []byte) (*Contract, error) {
	if len(data) > maxSize {
		return nil, errors.New("the contract is larger than the limit of 1 MiB")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	var c *Contract
	for {
		var next *Contract
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF) && c == nil:
			return nil, errors.New("the contract is empty; one that needs nothing is `requires: {}`")
		case errors.Is(err, io.EOF):
			if err := c.Requires.validate(); err != nil {
				return nil, err
			}
			return c, nil
		case err != nil:
			return nil, err
		case next != nil && c != nil:
			return nil, errors.New("the contract has a second YAML document, and only one is read")
		case next != nil:
			c = next
		}
	}
}

func (r Requires) validate() error {
	var errs []error
	require := func(holds bool, list string, i int, message string) {
		if !holds {
			errs = append(errs, fmt.Errorf("requires.%s[%d]: %s", list, i, message))
		}
	}
	for i, crd := range r.CRDs {
		require(crd.Group != "" && crd.Kind != "", "crds", i, "both group and kind are required")
		require(!strings.Contains(crd.Group+crd.Version, "/"), "crds", i, "give the group and the version as separate fields")
	}
	for i, o := range r.Secrets {
		require(o.isWhole(), "secrets", i, "neither the name nor a key can be empty")
	}
	for i, o := range r.ConfigMaps {
		require(o.isWhole(), "configMaps", i, "neither the name nor a key can be empty")
	}
	for i, c := range r.Containers {
		for _, name := range c.Env {
			require(name != "" && !strings.Contains(name, "="), "containers", i, "env holds something that is not a variable's name")
		}
		for _, flag := range slices.Concat(c.Args.Required, c.Args.Accepted) {
			require(flagname.Of(flag) != "", "containers", i, "args holds something that is not a flag's name")
		}
		for _, flag := range c.Args.Required {
			accepted := slices.ContainsFunc(c.Args.Accepted, func(other string) bool { return flagname.Of(other) == flagname.Of(flag) })
			require(accepted || c.Args.Accepted == nil, "containers", i, flag+" is required, but is not among the accepted flags")
		}
	}
	return errors.Join(errs...)
}

func (o Object) isWhole() bool { return o.Name != "" && !slices.Contains(o.Keys, "") }
