package apply

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

var templateVolume = regexp.MustCompile(`^spec\.template\.spec\.volumes\[(\d+)\](.*)`)

// withoutClaimVolumes renumbers a path into a StatefulSet's volumes. Its validator first lists a
// volume for each claim template, in no fixed order, and leaves out the volumes that those replace.
func withoutClaimVolumes(written Object, raw string) string {
	m := templateVolume.FindStringSubmatch(raw)
	if m == nil || fieldpath.Text(written, "kind") != "StatefulSet" {
		return raw
	}
	spec := fieldpath.Root(written).Get("spec")
	claims := map[string]bool{}
	for _, claim := range spec.Items("volumeClaimTemplates") {
		claims[claim.Text("metadata", "name")] = true
	}
	n, _ := strconv.Atoi(m[1])
	n -= len(claims)
	if n < 0 {
		return "spec.volumeClaimTemplates.metadata.name"
	}
	for i, volume := range spec.Items("template", "spec", "volumes") {
		if !claims[volume.Text("name")] {
			n--
			if n < 0 {
				return fmt.Sprintf("spec.template.spec.volumes[%d]%s", i, m[2])
			}
		}
	}
	return raw
}

var (
	volumeUse  = regexp.MustCompile(`\.volume(Mounts|Devices)\[\d+\]\.name$`)
	volumeName = regexp.MustCompile(`\.(volumes\[\d+\]|volumeClaimTemplates\[\d+\]\.metadata)\.name$`)
)

// withoutLostMounts drops the mounts that are not found only because their volume is refused.
func withoutLostMounts(written Object, errs field.ErrorList) field.ErrorList {
	lost := func(err *field.Error) bool {
		return err.Type == field.ErrorTypeNotFound && volumeUse.MatchString(err.Field)
	}
	if !slices.ContainsFunc(errs, lost) || !slices.ContainsFunc(errs, func(err *field.Error) bool { return strings.Contains(err.Field, ".volumes[") }) {
		return errs
	}
	declared := map[string]bool{}
	fieldpath.Walk(written, func(at fieldpath.Path, value any) bool {
		if name, ok := value.(string); ok && volumeName.MatchString(at.String()) {
			declared[name] = true
		}
		return true
	})
	return slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool { return lost(err) && declared[fmt.Sprint(err.BadValue)] })
}
