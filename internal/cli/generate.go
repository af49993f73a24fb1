package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/simulate"
)

func generateCommand() *cobra.Command {
	var f moduleFlags
	var output string
	var rbac bool
	cmd := &cobra.Command{
		Use:     "generate [MODULE@VERSION]",
		Short:   "Print an API's XRD, or the ClusterRole that it needs",
		Example: "  cuegate generate --dir apis/web -o xrd.yaml\n  cuegate generate --rbac | kubectl apply -f -",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.with(cmd, firstArg(args), func(m *simulate.Module) error {
				data, err := generate(cmd, m, rbac)
				switch {
				case err != nil:
					return err
				case output != "":
					return source.WriteFile(output, data)
				}
				_, err = cmd.OutOrStdout().Write(data)
				return err
			})
		},
	}
	f.bind(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file` instead")
	cmd.Flags().BoolVar(&rbac, "rbac", false, "print the ClusterRole that lets Crossplane compose the API's kinds")
	return cmd
}

func generate(cmd *cobra.Command, m *simulate.Module, rbac bool) ([]byte, error) {
	problems := m.AllXRDProblems()
	if err := xrdFault(m, problems); err != nil {
		return nil, err
	}
	if m.XRD == nil {
		return nil, fmt.Errorf("the repository has no XRD for %s", m.Name)
	}
	if rbac {
		return clusterRole(cmd, m)
	}
	for _, problem := range problems {
		if problem.Kind != xrd.BlankColumn {
			warn(cmd, problem.Place.Or(m.Top), problem.Message)
		}
	}
	return m.XRD.YAML()
}

func clusterRole(cmd *cobra.Command, m *simulate.Module) ([]byte, error) {
	if m.Renderer == nil {
		return nil, noRenderer(m)
	}
	// Generated inputs reach kinds that no fixture renders.
	options := m.Run.Options
	options.Paths = []string{m.Top.File}
	result, err := checkInWorkers(cmd.Context(), options)
	if err != nil {
		return nil, err
	}
	if report.Failed(result, report.OnError) {
		warn(cmd, m.Top, "`cuegate check` finds errors, so the role may lack the kinds of a render that failed")
	}
	for _, module := range result.Modules {
		if module.Module == m.Name && module.Role != nil {
			return module.Role, nil
		}
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Crossplane's default RBAC covers every kind that the API was seen to use")
	return compose.ClusterRole(m.XRD.XRD.Name, nil)
}
