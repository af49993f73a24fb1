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

	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/simulate"
)

func crdsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crds",
		Short: "Manage the CRDs that a module's objects are judged by",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(crdsPullCommand())
	return cmd
}

type crdsPullFlags struct {
	moduleFlags
	cluster bool
	kinds   []string
}

func crdsPullCommand() *cobra.Command {
	var f crdsPullFlags
	cmd := &cobra.Command{
		Use:   "pull [PACKAGE...]",
		Short: "Save the CRDs that a module needs into its crds folder",
		Long: "Save the CRD of each custom kind that the module declares, or that its fixtures render, into its crds folder.\n" +
			"They come from the Crossplane packages named, else from those in .cuegate.yaml, or with --cluster from a cluster.",
		Example: "  cuegate crds pull registry.example.com/acme/provider-sql:v1.2.0\n  cuegate crds pull --cluster --kind Certificate.cert-manager.io",
		RunE: func(cmd *cobra.Command, packages []string) error {
			return f.with(cmd, "", func(m *simulate.Module) error { return f.pull(cmd, m, packages) })
		},
	}
	f.bind(cmd)
	cmd.Flags().BoolVar(&f.cluster, "cluster", false, "read from the kubeconfig's cluster, after any package that is named")
	cmd.Flags().StringSliceVar(&f.kinds, "kind", nil, "also save this `Kind.group`")
	return cmd
}

func (f *crdsPullFlags) pull(cmd *cobra.Command, m *simulate.Module, packages []string) error {
	if len(packages) == 0 && !f.cluster {
		if packages = m.Config.CRDs.Packages; len(packages) == 0 {
			return errors.New("name a Crossplane package, or pass --cluster")
		}
	}
	kinds, err := f.wanted(m)
	if err != nil {
		return err
	}
	var lacking []string
	for _, kind := range kinds {
		crd, err := f.find(m, packages, kind)
		if err != nil {
			return err
		}
		if crd == nil {
			if known, _ := m.Definition(kind); known == nil {
				lacking = append(lacking, kind.String())
			}
			continue
		}
		file, saved, err := m.Run.CRDs.Save(filepath.Join(m.Dir, simulate.CRDFolder), crd)
		if err != nil {
			return err
		}
		line := fmt.Sprintf("%s %s", saved, shortPath(file))
		if saved == crds.Kept {
			line += fmt.Sprintf(", which is yours and defines %s", kind)
		}
		fmt.Fprintln(cmd.OutOrStdout(), report.Plain(line))
	}
	if len(kinds) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "the module needs no CRD: it declares no kind, and no fixture renders a third party's")
	}
	if len(lacking) > 0 {
		return fault{fmt.Errorf("there is still no CRD for %s", strings.Join(lacking, ", "))}
	}
	return nil
}

func (f *crdsPullFlags) wanted(m *simulate.Module) ([]schema.GroupKind, error) {
	if m.Renderer == nil {
		return nil, noRenderer(m, "a bundle renders no objects, so it needs no CRDs")
	}
	kinds := m.ForeignKinds()
	for _, text := range f.kinds {
		kind := schema.ParseGroupKind(text)
		if !strings.Contains(kind.Group, ".") {
			return nil, fmt.Errorf("--kind %s: write a kind and its group, such as Certificate.cert-manager.io", text)
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds, nil
}

func (f *crdsPullFlags) find(m *simulate.Module, packages []string, kind schema.GroupKind) (*extv1.CustomResourceDefinition, error) {
	for _, reference := range packages {
		if found, err := m.Run.CRDs.FindInPackage(m.Run.Ctx, reference, kind); err != nil {
			return nil, err
		} else if found != nil {
			return found.CRD, nil
		}
	}
	if !f.cluster {
		return nil, nil
	}
	cluster, err := m.Run.Live()
	if err != nil {
		return nil, err
	}
	return cluster.CRD(kind)
}
