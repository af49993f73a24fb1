package apply

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
)

// listing keeps all that a strategy refuses, and passes on only the first. BeforeCreate and
// BeforeUpdate flatten their errors to one text, in time that grows with the square of their number.
type listing struct {
	Strategy
	errs field.ErrorList
}

func (l *listing) Validate(ctx context.Context, object runtime.Object) field.ErrorList {
	return l.keep(rest.ValidateCreate(ctx, object, l.Strategy))
}

func (l *listing) ValidateUpdate(ctx context.Context, object, old runtime.Object) field.ErrorList {
	return l.keep(rest.ValidateUpdate(ctx, object, old, l.Strategy))
}

func (l *listing) keep(errs field.ErrorList) field.ErrorList {
	l.errs = errs
	return errs[:min(len(errs), 1)]
}
