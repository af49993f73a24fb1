package review

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Inner returns the update of the manifest that both objects wrap, or else the update itself.
func (u *Update) Inner() *Update {
	if u.Wrapped != nil && len(u.Refusals) == 0 {
		return u.Wrapped
	}
	return u
}

// StaleKeys returns the keys that leave a Secret's stringData, and stay in the live Secret.
// The API server moves them into data, where they belong to no manager, so no apply removes them.
func (u *Update) StaleKeys() []string {
	u = u.Inner()
	secret := schema.GroupKind{Kind: "Secret"}
	if !u.Existed() || u.New == nil || len(u.Refusals) > 0 {
		return nil
	}
	if u.Old.GroupKind != secret || u.New.GroupKind != secret {
		return nil
	}
	if u.New.Wrapper != nil && len(u.Renamed()) > 0 {
		return nil
	}
	was, is := fieldpath.Root(u.Old.Body), fieldpath.Root(u.New.Body)
	return slices.DeleteFunc(was.Get("stringData").Keys(), func(key string) bool {
		return is.Get("stringData", key).Written || is.Get("data", key).Written || was.Get("data", key).Written
	})
}
