package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/cuemodule"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

func validateCommand() *cobra.Command {
	var f moduleFlags
	var ref string
	cmd := &cobra.Command{
		Use:     "validate FILE...",
		Short:   "Say whether a module's API admits a composite",
		Long:    "Hold each composite to the module's CRD, as the API server would, and then to #Spec, as the function would.\nA file may hold several, as `kubectl get -o yaml` writes them.",
		Example: "  cuegate validate xr.yaml --dir apis/web\n  cuegate validate xr.yaml --module example.com/web@v1.2.0",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := mustExist(files); err != nil {
				return err
			}
			return f.with(cmd, ref, func(m *simulate.Module) error {
				warnOfNoGate(cmd, m)
				var errs []error
				for _, file := range files {
					errs = append(errs, validateFile(cmd, m, file))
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

// validateFile judges every composite of a file.
func validateFile(cmd *cobra.Command, m *simulate.Module, file string) error {
	text, err := yamlfile.ReadFile(file)
	if err != nil {
		return err
	}
	docs, err := inputs.SplitComposites(text)
	errs := []error{err}
	for _, doc := range docs {
		name := file
		if len(docs) > 1 {
			name = source.Line(file, doc.Place(nil).Line).String()
		}
		errs = append(errs, validate(cmd, m, doc, name))
	}
	if err == nil && len(docs) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: the List is empty, so nothing was validated\n", report.Plain(file))
	}
	return errors.Join(errs...)
}

func validate(cmd *cobra.Command, m *simulate.Module, doc *yamlfile.Document, name string) error {
	composite, err := inputs.NewComposite(doc)
	if err != nil {
		return err
	}
	in, err := admit(cmd, m, composite)
	if err != nil {
		return err
	}
	if module, isCUE := m.Renderer.(*cuemodule.Module); isCUE {
		defer m.Watch("validating "+name, "", m.Top).Done()
		if err := module.CUE.ValidateSpec(in.Spec); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: valid\n", report.Plain(name))
	return nil
}

func warnOfNoGate(cmd *cobra.Command, m *simulate.Module) {
	if m.Gate() == nil {
		warn(cmd, m.Top, "the module gives no usable CRD, so only #Spec judges the composite; `cuegate check` says why")
	}
}

// admit sends a composite through the module's CRD.
func admit(cmd *cobra.Command, m *simulate.Module, composite *inputs.Composite) (renderer.Input, error) {
	m.HideSpec(composite.Input().Spec)
	admission, err := composite.Admit(m.InputGate())
	for _, legacy := range admission.Legacy {
		warn(cmd, legacy.Place, legacy.Message)
	}
	for _, refusal := range admission.Refusals {
		err = errors.Join(err, source.Errorf(refusal.Place, "%s", refusal.Message))
	}
	if err != nil {
		return renderer.Input{}, fault{err}
	}
	return admission.Input, nil
}
