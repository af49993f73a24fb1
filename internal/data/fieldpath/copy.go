package fieldpath

import "maps"

// MapLeaves returns a deep copy of a document, with change applied to all but its maps and lists.
func MapLeaves(doc any, change func(leaf any) any) any {
	switch doc := doc.(type) {
	case map[string]any:
		fields := make(map[string]any, len(doc))
		for key, field := range doc {
			fields[key] = MapLeaves(field, change)
		}
		return fields
	case []any:
		items := make([]any, len(doc))
		for i, item := range doc {
			items[i] = MapLeaves(item, change)
		}
		return items
	}
	return change(doc)
}

// Merge returns a new map with the fields of both. Maps merge at every depth; elsewhere over wins.
func Merge(under, over map[string]any) map[string]any {
	merged := make(map[string]any, len(under)+len(over))
	maps.Copy(merged, under)
	for key, value := range over {
		upper, isMap := value.(map[string]any)
		lower, wasMap := merged[key].(map[string]any)
		if isMap && wasMap {
			value = Merge(lower, upper)
		}
		merged[key] = value
	}
	return merged
}
