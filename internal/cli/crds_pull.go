package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/simulate"
)

// pull is one run of `crds pull`.
type pull struct {
	crdsFlags
	cluster bool

	cmd      *cobra.Command
	packages []string
	// done holds each folder and kind that has been seen to, and each warning that was given.
	done    map[string]bool
	lacking []string
}

func crdsPullCommand() *cobra.Command {
	p := &pull{done: map[string]bool{}}
	cmd := &cobra.Command{
		Use:   "pull [PACKAGE...]",
		Short: "Save the CRDs that the APIs need into crds folders",
		Long: "Save the CRD of each custom kind that an API declares or can compose.\n" +
			"They come from the Crossplane packages named, else from those that are configured, declared or installed, or with --cluster from a cluster.",
		Example: "  cuegate crds pull registry.example.com/acme/provider-sql:v1.2.0\n  cuegate crds pull --cluster --kind Certificate.cert-manager.io",
		RunE: func(cmd *cobra.Command, packages []string) error {
			p.cmd = cmd
			p.packages = packages
			return p.run()
		},
	}
	p.bind(cmd)
	cmd.Flags().BoolVar(&p.cluster, "cluster", false, "read from the kubeconfig's cluster, after any package that is named")
	return cmd
}

// run goes on while CRDs are new: with one, the search can make its object ready, and see what waited for it.
func (p *pull) run() error {
	for saved := true; saved; {
		composers, err := p.composers(p.cmd)
		if err != nil {
			return err
		}
		saved = false
		for _, c := range composers {
			for _, kind := range c.kinds {
				wrote, err := p.save(c.Module, kind)
				if err != nil {
					return err
				}
				saved = saved || wrote
			}
		}
	}
	if len(p.done) == 0 {
		fmt.Fprintln(p.cmd.ErrOrStderr(), "no CRD is needed: nothing here declares or composes a third party's kind")
	}
	if len(p.lacking) > 0 {
		slices.Sort(p.lacking)
		return fault{fmt.Errorf("there is still no CRD for %s", strings.Join(slices.Compact(p.lacking), ", "))}
	}
	return nil
}

// folder returns where an API's CRDs go. A module keeps its own, and Compositions share one above them.
func (p *pull) folder(m *simulate.Module) string {
	if dir, err := discover.Abs(p.dir); err == nil && m.Format == discover.Composition && source.Within(m.Dir, dir) {
		return filepath.Join(dir, simulate.CRDFolder)
	}
	return filepath.Join(m.Dir, simulate.CRDFolder)
}

func (p *pull) save(m *simulate.Module, kind schema.GroupKind) (wrote bool, err error) {
	folder := p.folder(m)
	key := folder + " " + kind.String()
	if p.done[key] || crds.OfCrossplane(kind) != nil {
		return false, nil
	}
	p.done[key] = true
	crd, err := p.find(m, kind)
	if err != nil {
		return false, err
	}
	if crd == nil {
		if known, _ := m.Definition(kind); known == nil {
			p.lacking = append(p.lacking, kind.String())
		}
		return false, nil
	}
	file, saved, err := m.Run.CRDs.Save(folder, crd)
	if err != nil {
		return false, err
	}
	line := fmt.Sprintf("%s %s", saved, shortPath(file))
	if saved == crds.Kept {
		line += fmt.Sprintf(", which is yours and defines %s", kind)
	}
	fmt.Fprintln(p.cmd.OutOrStdout(), report.Plain(line))
	return saved == crds.Written, nil
}

func (p *pull) find(m *simulate.Module, kind schema.GroupKind) (*extv1.CustomResourceDefinition, error) {
	var refs []crds.PackageRef
	for _, reference := range p.packages {
		refs = append(refs, crds.PackageRef{Package: reference, Required: true})
	}
	if len(refs) == 0 && !p.cluster {
		refs = m.Packages()
		if len(refs) == 0 {
			return nil, errors.New("name a Crossplane package, or pass --cluster")
		}
	}
	search, err := m.Run.CRDs.SearchPackages(m.Run.Ctx, refs, kind)
	if err != nil {
		return nil, err
	}
	if search.Found != nil {
		return search.Found.CRD, nil
	}
	for _, unfetched := range search.Unfetched {
		if !p.done[unfetched.Message] {
			p.done[unfetched.Message] = true
			warn(p.cmd, unfetched.Place, unfetched.Message)
		}
	}
	if !p.cluster {
		return nil, nil
	}
	cluster, err := m.Run.Live()
	if err != nil {
		return nil, err
	}
	return cluster.CRD(kind)
}
