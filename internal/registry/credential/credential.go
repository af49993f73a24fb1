// Package credential holds a registry login as plain data, for packages that only pass one on.
package credential

// Login is an explicit credential for one host.
type Login struct {
	Host, User, Token string
	// Fallback makes it give way to a login that is stored for the host.
	Fallback bool
}

// String hides the token.
func (l Login) String() string { return l.User + "@" + l.Host }
