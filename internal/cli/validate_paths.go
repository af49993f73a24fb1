package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

const stdinPath = "-"

// validation finds one API's XRs among the user's files, and collects what is wrong with them.
type validation struct {
	cmd    *cobra.Command
	module *simulate.Module
	// others are the further Compositions of a repository, whose XRs are validated too.
	others []discover.Target
	errs   []error
	// found counts the XRs, and skipped all else.
	found, skipped int
}

func (v *validation) result() error {
	if err := errors.Join(v.errs...); err != nil {
		return fault{err}
	}
	if v.found == 0 && v.skipped > 0 {
		return fault{errors.New("nothing was validated: no object is of the API's kind")}
	}
	if v.found == 0 {
		fmt.Fprintln(v.cmd.ErrOrStderr(), "there is no object, so nothing was validated")
	}
	return nil
}

func (v *validation) checkPath(path string) {
	if path == stdinPath {
		text, err := readStdin(v.cmd)
		v.checkText(text, err, false)
		return
	}
	files, isFolder := dataFilesBelow(path)
	if !isFolder {
		files = []string{path}
	}
	for _, file := range files {
		text, err := yamlfile.ReadFile(file)
		v.checkText(text, err, isFolder)
	}
}

// dataFilesBelow lists the YAML and JSON files of a folder, at any depth, but for hidden ones.
func dataFilesBelow(path string) (files []string, isFolder bool) {
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			below, _ := dataFilesBelow(child)
			files = append(files, below...)
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(child))):
			files = append(files, child)
		}
	}
	return files, err == nil
}

func readStdin(cmd *cobra.Command) (yamlfile.Text, error) {
	const name = "<stdin>"
	data, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), source.MaxFileSize+1))
	if len(data) > source.MaxFileSize {
		err = source.Errorf(source.Line(name, 1), "%s", source.TooLarge)
	}
	return yamlfile.Text{File: name, Data: source.Text(data)}, err
}

// checkText validates each XR of a file. A file that was only found in a folder may be anything else.
func (v *validation) checkText(text yamlfile.Text, readErr error, inFolder bool) {
	if readErr != nil {
		v.errs = append(v.errs, readErr)
		return
	}
	docs, err := inputs.SplitComposites(text)
	if err != nil && inFolder && !v.mentionsKind(text) {
		v.skip(text.File, "it holds no object")
		return
	}
	v.errs = append(v.errs, err)
	for _, doc := range docs {
		name := text.File
		if len(docs) > 1 {
			name = source.Line(text.File, doc.Place(nil).Line).String()
		}
		kind := fieldpath.Text(doc.Value, "kind")
		switch owner := v.ownerOf(compose.GroupKind(doc.Map())); {
		case owner != nil:
			v.found++
			err := needGate(owner)
			if err == nil {
				err = validate(v.cmd, owner, doc, name)
			}
			if err != nil {
				v.errs = append(v.errs, withoutSecrets(owner, fault{err}))
			}
		case len(v.others) > 0 && kind == "", v.isOtherKind(kind):
			v.skip(name, "it is a "+cmp.Or(kind, "document with no kind"))
		case inFolder && kind == "" && doc.Map()["spec"] == nil:
			v.skip(name, "it is not a Kubernetes object")
		default:
			v.found++
			v.errs = append(v.errs, validate(v.cmd, v.module, doc, name))
		}
	}
}

// ownerOf returns the module whose XRD in YAML defines a kind, as an XR or a claim. Failing that it
// returns the one whose kind it misspells, or nil.
func (v *validation) ownerOf(kind schema.GroupKind) *simulate.Module {
	var misspelt *simulate.Module
	for _, target := range append([]discover.Target{v.module.Target}, v.others...) {
		m := v.module.Run.Module(target)
		switch {
		case m.Manifests == nil || m.Manifests.XRDObject == nil:
		case m.Manifests.XRDObject.Defines(kind):
			return m
		case m.Manifests.XRDObject.NearlyDefines(kind):
			misspelt = m
		}
	}
	return misspelt
}

func (v *validation) mentionsKind(text yamlfile.Text) bool {
	return v.module.XRD != nil && bytes.Contains(text.Data, []byte(v.module.XRD.API.Kind))
}

// isOtherKind is false for a slip in the API's own kind, which must not pass unseen.
func (v *validation) isOtherKind(kind string) bool {
	if kind == "" || v.module.XRD == nil {
		return len(v.others) > 0
	}
	own := v.module.XRD.API.Kind
	return kind != own && suggest.Slip(kind, []string{own}) == ""
}

func (v *validation) skip(name, why string) {
	v.skipped++
	fmt.Fprintln(v.cmd.ErrOrStderr(), report.Plain(name+": skipped, since "+why))
}
