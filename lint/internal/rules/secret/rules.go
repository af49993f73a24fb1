// Package secret holds the rules on Secrets that several objects write.
package secret

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	secretOwners,
	secretKeyTwice,
}
