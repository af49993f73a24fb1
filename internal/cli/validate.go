package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/project/discover"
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
		Use:   "validate PATH...",
		Short: "Validate XRs against their API",
		Long: "Check each XR against the API's CRD, as the API server would, and then against #Spec, as the function would.\n" +
			"A path is a file, a folder, or - for standard input. Objects of other kinds are skipped, and named.",
		Example: "  cuegate validate xr.yaml --dir apis/web\n  cuegate validate xr.yaml --module example.com/web@v1.2.0\n  kubectl get webs -A -o yaml | cuegate validate - --dir apis/web",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := mustExist(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == stdinPath })); err != nil {
				return err
			}
			v := &validation{cmd: cmd}
			f.choose = func(targets []discover.Target) []discover.Target {
				v.others = targets[1:]
				return targets[:1]
			}
			return f.with(cmd, ref, func(m *simulate.Module) error {
				if len(v.others) == 0 {
					if err := needGate(m); err != nil {
						return err
					}
					warnOfNoGate(cmd, m)
				}
				v.module = m
				for _, path := range paths {
					v.checkPath(path)
				}
				return v.result()
			})
		},
	}
	f.bind(cmd)
	cmd.Flags().StringVar(&ref, "module", "", "the module to fetch, as `path@version`")
	return cmd
}

func validate(cmd *cobra.Command, m *simulate.Module, doc *yamlfile.Document, name string) error {
	composite, err := inputs.NewComposite(doc)
	if err != nil {
		return err
	}
	if err := rejectLegacyKeys(m, composite); err != nil {
		return err
	}
	in, err := admit(cmd, m, composite)
	if err != nil {
		return err
	}
	if module, isCUE := m.Renderer.(*cuemodule.Module); isCUE {
		var refusal error
		ranAway := m.Guarded("validating "+name, "", m.Top, func() { refusal = module.CUE.ValidateSpec(in.Spec) })
		if err := cmp.Or(ranAway, refusal); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: valid\n", report.Plain(name))
	return nil
}

// rejectLegacyKeys fails for the keys that a render only warns of, since the API server rejects them.
func rejectLegacyKeys(m *simulate.Module, composite *inputs.Composite) error {
	admission, _ := composite.Admit(m.InputGate()) // admit returns the error
	var errs []error
	for _, legacy := range admission.Legacy {
		errs = append(errs, legacy)
	}
	return errors.Join(errs...)
}

// needGate fails for an ordinary Composition with no usable XRD, since nothing else could validate an XR.
func needGate(m *simulate.Module) error {
	if m.Manifests == nil {
		return nil
	}
	if err := xrdFault(m, m.AllXRDProblems()); err != nil || m.Gate() != nil {
		return err
	}
	return fmt.Errorf("the repository has no XRD for %s to validate against", m.Name)
}

func warnOfNoGate(cmd *cobra.Command, m *simulate.Module) {
	if m.Gate() == nil && m.Manifests == nil {
		warn(cmd, m.Top, "no valid CRD can be derived from the module, so the XR is validated only against #Spec; `cuegate check` says why")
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
