package compose

import (
	"maps"

	"github.com/cuegate/cuegate/internal/renderer"
)

// WithoutEmptyMetadata returns an object without the parts of its metadata that say nothing, and that
// Shape fills in all the same. It shares all but metadata with object.
func WithoutEmptyMetadata(object renderer.Object) renderer.Object {
	written, isMap := object["metadata"].(renderer.Object)
	if !isMap && object["metadata"] != nil {
		return object
	}
	metadata := maps.Clone(written)
	maps.DeleteFunc(metadata, func(_ string, value any) bool {
		entries, isMap := value.(renderer.Object)
		return value == nil || value == "" || isMap && len(entries) == 0
	})
	object = maps.Clone(object)
	delete(object, "metadata")
	if len(metadata) > 0 {
		object["metadata"] = metadata
	}
	return object
}

// IsClaimLabel reports a label that only the XR of a claim has.
func IsClaimLabel(key string) bool { return key == claimLabel || key == claimNamespaceLabel }

// UnclaimedMetadata returns an XR's metadata without the labels that name its claim.
func UnclaimedMetadata(xr renderer.Object) renderer.Object {
	written, _ := xr["metadata"].(renderer.Object)
	metadata := maps.Clone(written)
	if labels, isMap := metadata["labels"].(renderer.Object); isMap {
		labels = maps.Clone(labels)
		maps.DeleteFunc(labels, func(key string, _ any) bool { return IsClaimLabel(key) })
		metadata["labels"] = labels
	}
	return metadata
}
