package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/inputs"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/source"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/internal/yamlfile"
)

func validateCommand() *cobra.Command {
	var f moduleFlags
	var ref string
	cmd := &cobra.Command{
		Use:     "validate FILE...",
		Short:   "Say whether a module's API admits a composite",
		Long:    "Hold each composite to the module's CRD, as the API server would, and then to #Spec, as the function would.",
		Example: "  cuegate validate xr.yaml --dir apis/web\n  cuegate validate xr.yaml --module example.com/web@v1.2.0",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := mustExist(files); err != nil {
				return err
			}
			return f.with(cmd, ref, func(m *stage.Module) error {
				var errs []error
				for _, file := range files {
					errs = append(errs, validate(cmd, m, file))
				}
				if err := errors.Join(errs...); err != nil {
					return fault{err}
				}
				return nil
			})
		},
	}
	f.bind(cmd)
	cmd.Flags().StringVar(&ref, "module", "", "the module to fetch, as `path@version`")
	return cmd
}

func validate(cmd *cobra.Command, m *stage.Module, file string) error {
	in, err := admitComposite(cmd, m, file)
	if err != nil {
		return err
	}
	if m.CUE != nil {
		defer m.Watch("validating "+file, "", m.Top()).Done()
		if err := m.CUE.ValidateSpec(in.Spec); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: valid\n", report.Plain(file))
	return nil
}

// admitComposite reads a composite, and sends it through the module's CRD.
func admitComposite(cmd *cobra.Command, m *stage.Module, file string) (engine.Input, error) {
	text, err := yamlfile.ReadFile(file)
	if err != nil {
		return engine.Input{}, err
	}
	composite, err := inputs.ReadComposite(text)
	if err != nil {
		return engine.Input{}, fault{err}
	}
	if m.Gate() == nil {
		warn(cmd, m.Top(), "the module gives no usable CRD, so only #Spec judges the composite; `cuegate check` says why")
	}
	admission, err := composite.Admit(m.InputGate())
	for _, legacy := range admission.Legacy {
		warn(cmd, legacy.Place, legacy.Message)
	}
	for _, refusal := range admission.Refusals {
		err = errors.Join(err, source.Errorf(refusal.Place, "%s", refusal.Message))
	}
	if err != nil {
		return engine.Input{}, fault{err}
	}
	return admission.Input, nil
}
