package artifact

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/functionimage"
)

// verifiedFunction is what the other checks need of the function.
type verifiedFunction struct {
	ref   name.Digest
	input functionimage.Input
	// stores holds the folder of embedded modules of each platform that has one.
	stores []string
}

func (v *verifier) checkFunction(ctx context.Context) (*verifiedFunction, error) {
	ref, err := v.holds(ctx, v.record.Function)
	if err != nil {
		return nil, err
	}
	if annotated := v.meta.Annotations[functionDigestAnnotation]; annotated != ref.DigestStr() {
		return nil, fmt.Errorf("the record names the function %s, but the Configuration names %q", ref.DigestStr(), annotated)
	}
	if err := v.checkDependsOn(ctx, ref); err != nil {
		return nil, err
	}
	images, err := pull(ctx, v.client, ref)
	if err != nil {
		return nil, err
	}
	fn := &verifiedFunction{ref: ref}
	for _, platform := range slices.Sorted(maps.Keys(images)) {
		if err := v.checkImage(ctx, fn, images[platform]); err != nil {
			return nil, fmt.Errorf("%s, for %s: %w", v.record.Function.Ref, platform, err)
		}
	}
	attached, err := v.client.Referrers(ctx, ref, publish.RecordType)
	if err == nil && len(attached) == 0 {
		v.notice("no release record is attached to the function")
	}
	return fn, err
}

// checkImage reads every layer, which proves that each is there and has its digest.
func (v *verifier) checkImage(ctx context.Context, fn *verifiedFunction, image v1.Image) error {
	manifest, err := image.Manifest()
	if err != nil {
		return err
	}
	for _, layer := range manifest.Layers {
		if _, err := v.client.Blob(ctx, fn.ref.Context(), layer); err != nil {
			return err
		}
	}
	if fn.input, err = readInput(image); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(v.scratch, "image")
	if err != nil {
		return err
	}
	store, err := functionimage.Unembed(image, dir)
	if store != "" {
		fn.stores = append(fn.stores, store)
	}
	return err
}

func (v *verifier) checkDependsOn(ctx context.Context, ref name.Digest) error {
	dependencies := v.meta.Dependencies()
	i := slices.IndexFunc(dependencies, func(d xpkg.Dependency) bool { return d.Package == ref.Context().Name() })
	if i < 0 {
		return fmt.Errorf("the Configuration does not depend on %s", ref.Context())
	}
	wanted := dependencies[i].Version
	tag := tagOf(v.record.Function.Ref)
	if wanted == ref.DigestStr() {
		return nil
	}
	if _, err := v1.NewHash(wanted); err == nil || isVersion(tag) && !inRange(tag, wanted) {
		return fmt.Errorf("the Configuration depends on the function at %q, which %s is not", wanted, v.record.Function.Ref)
	}
	tags, err := v.client.Tags(ctx, ref.Context())
	switch best := highestIn(tags, wanted); {
	case err != nil:
		return err
	case best == "":
		return fmt.Errorf("%s has no version in the range %q", ref.Context(), wanted)
	case best != tag:
		v.notice("by default, Crossplane installs the function's highest version in %q, which is now %s and was not verified", wanted, best)
	}
	return nil
}
