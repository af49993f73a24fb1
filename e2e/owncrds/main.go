// Command owncrds writes the schemas of Crossplane's own kinds, one CRD a line and without
// descriptions, from Crossplane's Go module.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"sigs.k8s.io/yaml"
)

const crossplane = "github.com/crossplane/crossplane/v2@v2.3.4"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: owncrds FILE")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(target string) error {
	download := exec.Command("go", "mod", "download", "-json", crossplane)
	// Outside a module, so that no go.sum grows.
	download.Dir = os.TempDir()
	download.Stderr = os.Stderr
	out, err := download.Output()
	if err != nil {
		return err
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(out, &module); err != nil {
		return err
	}
	files, _ := filepath.Glob(filepath.Join(module.Dir, "cluster", "crds", "*.yaml")) // the pattern is valid
	if len(files) == 0 {
		return errors.New("the module has no cluster/crds")
	}
	var lines bytes.Buffer
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		var crd any
		if err := yaml.Unmarshal(data, &crd); err != nil {
			return err
		}
		dropDescriptions(crd)
		if err := json.NewEncoder(&lines).Encode(crd); err != nil {
			return err
		}
	}
	return os.WriteFile(target, lines.Bytes(), 0o644)
}

func dropDescriptions(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropDescriptions(item)
		}
	case map[string]any:
		// A field that is called description has a schema, not text.
		if _, isText := value["description"].(string); isText {
			delete(value, "description")
		}
		for _, field := range value {
			dropDescriptions(field)
		}
	}
}
