package release

import (
	"context"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish/internal/artifact"
)

// SharedFunction is the name of the function's package where no module is embedded in it.
const SharedFunction = artifact.SharedFunction

// Verdict says what Verify proved of a release, and what it could not.
type Verdict = artifact.Verdict

// Verify proves from the registry alone that the parts of a Configuration's release agree.
func Verify(ctx context.Context, client oci.Options, configuration string) (*Verdict, error) {
	return artifact.Verify(ctx, client, configuration)
}
