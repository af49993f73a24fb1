package action

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
)

// reportFiles names the file of each format that the Action writes.
var reportFiles = map[string]string{"json": "cuegate.json", "sarif": "cuegate.sarif", "junit": "cuegate.xml", "markdown": "cuegate.md"}

// writeResults writes the report in each format, outside the work tree, and sets the outputs.
func (j *job) writeResults(r *lint.Report, changed []string) error {
	var modules []string
	for _, m := range r.Modules {
		modules = append(modules, m.Dir)
	}
	outputs := map[string]string{
		"result":          "pass",
		"errors":          strconv.Itoa(r.Count(lint.Error)),
		"warnings":        strconv.Itoa(r.Count(lint.Warning)),
		"notices":         strconv.Itoa(r.Count(lint.Notice)),
		"modules":         folderList(modules),
		"changed-modules": folderList(changed),
	}
	if report.Failed(r, j.in.failOn) {
		outputs["result"] = "fail"
	}
	for format, name := range reportFiles {
		var content bytes.Buffer
		err := report.Write(&content, format, r, j.printOptions(0))
		if err == nil {
			outputs[format+"-file"], err = j.writeFile(name, content.Bytes())
		}
		if err != nil {
			return err
		}
	}
	return j.setOutputs(outputs)
}

// writeFile writes a file for later steps, in a folder of this run's own, and returns its path.
func (j *job) writeFile(name string, content []byte) (path string, err error) {
	if j.dir == "" {
		if j.dir, err = os.MkdirTemp(j.runner.Getenv("RUNNER_TEMP"), "cuegate-"); err != nil {
			return "", err
		}
	}
	path = filepath.Join(j.dir, name)
	return path, os.WriteFile(path, content, 0o644)
}

// setOutputs takes values of one line each.
func (j *job) setOutputs(outputs map[string]string) error {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if strings.ContainsAny(outputs[name], "\r\n") {
			return fmt.Errorf("the output %s has a line break in it: %q", name, outputs[name])
		}
		fmt.Fprintf(&lines, "%s=%s\n", name, outputs[name])
	}
	return appendTo(j.runner.Getenv("GITHUB_OUTPUT"), lines.String())
}

// folderList names each folder once, though it may hold several Compositions: a matrix runs a job for each entry.
func folderList(dirs []string) string {
	distinct := []string{}
	for _, dir := range dirs {
		if !slices.Contains(distinct, dir) {
			distinct = append(distinct, dir)
		}
	}
	data, _ := json.Marshal(distinct) // strings always encode
	return string(data)
}

// changedModules returns the folders of the modules that have a changed file, or whose API or
// objects differ from the base's. A report that keeps to changed modules holds no other.
func changedModules(ctx context.Context, r *lint.Report, base string, onlyChanged bool) ([]string, error) {
	if base == "" {
		return nil, nil
	}
	changes, err := (&git.Repo{Root: r.Root}).Changed(ctx, base)
	if err != nil {
		return nil, err
	}
	files := git.Paths(changes)
	var dirs []string
	for _, m := range r.Modules {
		holds := func(file string) bool { return m.Dir == "." || file == m.Dir || strings.HasPrefix(file, m.Dir+"/") }
		if onlyChanged || (m.Changes != nil && m.Changes.State != "unchanged") || slices.ContainsFunc(files, holds) {
			dirs = append(dirs, m.Dir)
		}
	}
	return dirs, nil
}
