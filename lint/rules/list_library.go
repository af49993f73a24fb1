package rules

import "github.com/cuegate/cuegate/lint"

var libraryRules = []*lint.Rule{libraryEdited, libraryStale}
