package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

type renderFlags struct {
	moduleFlags
	xr, env, required, observed string
	connections, context        string
}

func renderCommand() *cobra.Command {
	var f renderFlags
	cmd := &cobra.Command{
		Use:   "render [MODULE@VERSION] --xr FILE",
		Short: "Print what a Composition or a module renders for an XR",
		Long: "Print the resources, requirements and status that the function would return for an XR.\n" +
			"The output is what you asked for, so it holds the values of any Secret that the module renders.",
		Example: "  cuegate render --dir apis/web --xr xr.yaml\n  cuegate render example.com/web@v1.2.0 --xr xr.yaml --env env.yaml\n" +
			"  cuegate render --xr xr.yaml --composition composition.yaml --xrd definition.yaml",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.xrd != "" && f.composition == "" {
				return errors.New("--xrd goes with --composition")
			}
			if f.composition != "" && len(args) > 0 {
				return errors.New("name either a module or --composition")
			}
			f.choose = f.chooseForXR
			return f.with(cmd, firstArg(args), func(m *simulate.Module) error { return f.render(cmd, m) })
		},
	}
	f.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.xr, "xr", "", "the XR's YAML `file`")
	flags.StringVar(&f.env, "env", "", "YAML `file` with the merged environment")
	flags.StringVar(&f.required, "required-resources", "", "YAML file or folder at `path` with the objects that requirements select from")
	flags.StringVar(&f.observed, "observed-resources", "", "YAML file or folder at `path` with the composed objects that exist")
	flags.StringVar(&f.connections, "connection-details", "", "YAML `file` with the connection details of observed resources, by resource key")
	flags.StringVar(&f.context, "context", "", "YAML `file` with the pipeline's context, for a CUE module")
	flags.StringVar(&f.composition, "composition", "", "render the Composition in this YAML `file`")
	flags.StringVar(&f.xrd, "xrd", "", "YAML `file` with the XRD that validates the XR and gives it defaults, for --composition")
	cmd.MarkFlagsMutuallyExclusive("composition", "dir")
	cmd.MarkFlagsMutuallyExclusive("composition", "context")
	cobra.CheckErr(cmd.MarkFlagRequired("xr"))
	return cmd
}

func (f *renderFlags) readXR() (*inputs.Composite, error) {
	text, err := yamlfile.ReadFile(f.xr)
	if err != nil {
		return nil, err
	}
	composite, err := inputs.ReadComposite(text)
	if err != nil {
		return nil, fault{err}
	}
	return composite, nil
}

func (f *renderFlags) chooseForXR(targets []discover.Target) []discover.Target {
	composite, err := f.readXR()
	if err != nil {
		return targets[:1] // render reports the error
	}
	return forComposite(targets, composite.Object())
}

// renderedResource is a resource as render prints it. It is cuefn's form.
type renderedResource struct {
	Ready  string          `json:"ready"`
	Object renderer.Object `json:"object"`
}

var readyWords = map[renderer.Readiness]string{renderer.Ready: "True", renderer.NotReady: "False", renderer.Unspecified: "Unspecified"}

func (f *renderFlags) render(cmd *cobra.Command, m *simulate.Module) error {
	if m.Renderer == nil {
		return noRenderer(m)
	}
	if m.Manifests != nil {
		if err := xrdFault(m, m.XRDProblems); err != nil {
			return err
		}
	}
	composite, err := f.readXR()
	if err != nil {
		return err
	}
	warnOfNoGate(cmd, m)
	in, err := admit(cmd, m, composite)
	if err != nil {
		return err
	}
	cluster, err := f.readSurroundings(&in)
	if err != nil {
		return err
	}
	r := m.Reconcile(simulate.Origin{File: f.xr}, in, cluster)
	if r.Err != nil {
		return fault{r.Err}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Result.Held)) {
		fmt.Fprintf(cmd.ErrOrStderr(), "resource %q is held back until its CRD or installer is observed as ready\n", key)
	}
	for _, gap := range r.Result.Gaps {
		warn(cmd, gap.Place, gap.Message)
	}
	data, err := yaml.Marshal(printed(r.Result))
	if err == nil {
		_, err = cmd.OutOrStdout().Write(data)
	}
	return err
}

// printed returns the document that render prints. It leaves out what is empty, but for the resources.
func printed(result *renderer.Result) renderer.Object {
	resources := map[string]renderedResource{}
	for key, resource := range result.Resources {
		resources[key] = renderedResource{Ready: readyWords[resource.Ready], Object: resource.Object}
	}
	doc := result.OptionalOutputs()
	doc["resources"] = resources
	if len(result.Requirements) > 0 {
		doc["requirements"] = result.Requirements
	}
	if len(result.Status) > 0 {
		doc["status"] = result.Status
	}
	return doc
}

// readSurroundings adds the environment, the context and what is observed to in, and returns the cluster's objects.
func (f *renderFlags) readSurroundings(in *renderer.Input) ([]renderer.Object, error) {
	if f.env != "" {
		text, err := yamlfile.ReadFile(f.env)
		if err != nil {
			return nil, err
		}
		if in.Environment, err = inputs.ReadEnvironment(text); err != nil {
			return nil, err
		}
	}
	if f.context != "" {
		text, err := yamlfile.ReadFile(f.context)
		if err != nil {
			return nil, err
		}
		if in.Context, err = inputs.ReadContext(text); err != nil {
			return nil, err
		}
	}
	observed, err := inputs.ReadPath(f.observed)
	if err != nil {
		return nil, err
	}
	if in.Observed, err = inputs.ReadObserved(observed...); err != nil {
		return nil, err
	}
	if f.connections != "" {
		text, err := yamlfile.ReadFile(f.connections)
		if err != nil {
			return nil, err
		}
		if in.Connections, err = inputs.ReadConnections(text, in.Observed); err != nil {
			return nil, err
		}
	}
	required, err := inputs.ReadPath(f.required)
	if err != nil {
		return nil, err
	}
	return inputs.ReadRequired(required...)
}
