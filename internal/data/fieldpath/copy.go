package fieldpath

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
