package discover

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
)

// BundleName is the file that is a ServiceBundle without being configured as one.
const BundleName = "servicebundle.yaml"

// bundleNames are the spellings of BundleName.
var bundleNames = []string{BundleName, "servicebundle.yml"}

// BundleIn returns the bundle in a folder, or where it would be.
func BundleIn(dir string) string {
	for _, name := range bundleNames {
		if path := filepath.Join(dir, name); source.Exists(path) {
			return path
		}
	}
	return filepath.Join(dir, BundleName)
}

// IsBundleName reports whether a file is a bundle by its name alone.
func IsBundleName(path string) bool { return slices.Contains(bundleNames, filepath.Base(path)) }

func isBundle(path string, settings *config.Config) bool {
	if IsBundleName(path) {
		return true
	}
	if settings == nil || len(settings.Bundles.Files) == 0 || !strings.HasPrefix(filepath.Ext(path), ".y") {
		return false
	}
	return settings.Matches(settings.Bundles.Files, path) && !isBundlesCompanion(path)
}

var objectField = regexp.MustCompile(`(?m)^(apiVersion|type):`)

var claimField = regexp.MustCompile(`(?m)^claim:`)

// isBundlesCompanion tells apart what a glob of bundles catches too: their configuration, packages, examples and stdlib.
func isBundlesCompanion(path string) bool {
	text, _ := source.ReadText(path) // a bundle that cannot be read is reported as one
	return filepath.Base(path) == config.FileName || objectField.Match(text) && !claimField.Match(text)
}
