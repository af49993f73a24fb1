package lint

import "github.com/cuegate/cuegate/internal/oci"

// Login is an entry of Options.Logins: a User and a Token for the registry at Host. With Fallback
// set, it gives way to a login that is stored for that host.
type Login = oci.Login
