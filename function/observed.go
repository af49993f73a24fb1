package function

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"strconv"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/usage"
)

// Most of an observed object, such as its managedFields, is never read, and giving it to CUE
// would be most of a call's cost. So each struct or list that the module cannot look into is replaced by a
// stand-in. Its key stays, and equal values get equal stand-ins, so a closed schema, len or a comparison sees no difference.

// observedObjects converts the observed objects, as far as shape says that they matter.
func observedObjects(req *fnv1.RunFunctionRequest, shape *usage.Shape) (map[string]engine.Object, error) {
	objects := map[string]engine.Object{}
	for key, observed := range req.GetObserved().GetResources() {
		if observed.GetResource() == nil {
			return nil, fmt.Errorf("observed resource %q has no body", key)
		}
		objects[key] = trimStruct(observed.GetResource(), cmp.Or(shape.Field(key), &usage.Shape{}))
	}
	return objects, nil
}

func trimStruct(body *structpb.Struct, shape *usage.Shape) engine.Object {
	object := make(engine.Object, len(body.GetFields()))
	for name, value := range body.GetFields() {
		object[name] = trim(value, shape.Field(name))
	}
	return object
}

func trim(value *structpb.Value, shape *usage.Shape) any {
	body, list := value.GetStructValue(), value.GetListValue()
	switch {
	case body == nil && list == nil:
		return value.AsInterface()
	case shape == nil:
		return strconv.FormatUint(fingerprint(value), 36)
	case body != nil:
		return trimStruct(body, shape)
	}
	items := make([]any, len(list.GetValues()))
	for i, item := range list.GetValues() {
		items[i] = trim(item, shape.Item())
	}
	return items
}

var seed = maphash.MakeSeed()

// fingerprint is equal for equal values.
func fingerprint(value *structpb.Value) uint64 {
	type entry struct {
		key   string
		value uint64
	}
	var sum uint64
	switch kind := value.GetKind().(type) {
	case *structpb.Value_StructValue:
		// A sum does not depend on the order of the keys.
		for name, field := range kind.StructValue.GetFields() {
			sum += maphash.Comparable(seed, entry{name, fingerprint(field)})
		}
		return maphash.Comparable(seed, entry{"struct", sum})
	case *structpb.Value_ListValue:
		for _, item := range kind.ListValue.GetValues() {
			sum = maphash.Comparable(seed, [2]uint64{sum, fingerprint(item)})
		}
		return maphash.Comparable(seed, entry{"list", sum})
	case *structpb.Value_StringValue:
		return maphash.String(seed, kind.StringValue)
	}
	return maphash.Comparable(seed, value.AsInterface())
}
