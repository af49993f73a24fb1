package manifests

import (
	"bytes"
	"cmp"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// Filter leaves parts of a tree out. It is asked about each folder and each manifest file.
type Filter func(path string, isDir bool) (skip bool)

// file is what a scan keeps of a file. Most files of a tree are unrelated, so none is parsed
// until its API groups show that it matters.
type file struct {
	path string
	// groups are those of every apiVersion in the text, at any depth.
	groups []string
}

// IsManifest reports whether a file's name is that of YAML or JSON.
func IsManifest(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml", ".json":
		return true
	}
	return filepath.Base(path) == "Kustomization"
}

// scan reads every manifest file at or below root. What cannot be read is left out.
func scan(root string, skip Filter) []file {
	var files []file
	var links []string
	list(root, skip, &files, &links)
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() {
			var buffer bytes.Buffer
			for i := worker; i < len(files); i += workers {
				if source.PeekListed(files[i].path, &buffer) == nil {
					files[i].groups = groupsIn(asUTF8(buffer.Bytes()))
				}
			}
		})
	}
	group.Wait()
	return append(files, followLinks(root, links, files)...)
}

// followLinks reads the links to files of the repository that the scan has not found under another name.
func followLinks(root string, links []string, scanned []file) []file {
	if len(links) == 0 {
		return nil
	}
	realRoot := source.Resolve(root)
	repository := cmp.Or(source.Repository(realRoot), realRoot)
	found := map[string]bool{}
	for _, f := range scanned {
		found[filepath.Join(realRoot, strings.TrimPrefix(f.path, root))] = true
	}
	var files []file
	for _, link := range links {
		target := source.Resolve(link)
		if !found[target] && source.Within(target, repository) {
			found[target] = true
			files = append(files, file{path: link, groups: groupsIn(read(link))})
		}
	}
	return files
}

func list(dir string, skip Filter, files *[]file, links *[]string) {
	entries, _ := source.PeekDir(dir) // a folder that cannot be listed holds nothing to check
	for _, entry := range entries {
		if !entry.IsDir() && !IsManifest(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir():
			if !skip(path, true) {
				list(path, skip, files, links)
			}
		case entry.Type().IsRegular() && !skip(path, false):
			*files = append(*files, file{path: path})
		case entry.Type()&fs.ModeSymlink != 0 && !skip(path, false):
			*links = append(*links, path)
		}
	}
}

// read returns a file's text, or nil.
func read(path string) []byte {
	data, _ := source.Peek(path)
	return asUTF8(data)
}

// asUTF8 leaves line ends as they are, which saves a copy.
func asUTF8(data []byte) []byte {
	if len(data) > 0 && data[0] >= 0xfe { // UTF-16
		return source.Text(data)
	}
	return data
}

func groupsIn(data []byte) []string { return yamlfile.WordsAfter(data, "apiVersion") }

// MayHoldAPI reports whether a file, or some file below a folder, may hold an XRD or a Composition.
func MayHoldAPI(path string, skip Filter) bool {
	if IsManifest(path) {
		return mentionsAPI(file{groups: groupsIn(read(path))})
	}
	return slices.ContainsFunc(scan(path, skip), mentionsAPI)
}

func mentionsAPI(f file) bool { return slices.Contains(f.groups, XRDKind.Group) }

// ShapesIndex reports whether a file, which no API is loaded from, changes how others are read.
func ShapesIndex(path string) bool {
	return isKustomization(path) || filepath.Base(path) == "Chart.yaml"
}
