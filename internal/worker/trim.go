package worker

import (
	"cmp"
	"hash/maphash"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/cuegate/cuegate/internal/cue/usage"
)

// Most of an observed object, such as its managedFields, is never read, and decoding it and giving it to CUE would be most
// of a call's cost. So each struct or list that the module cannot look into is replaced, on the wire, by a stand-in.
// Its key stays, and equal values get equal stand-ins, so a closed schema, len or a comparison sees no difference.

// The numbers of fields in run_function.proto and struct.proto.
const (
	requestObserved protowire.Number = 2
	stateResources  protowire.Number = 2
	resourceBody    protowire.Number = 1
	entryKey        protowire.Number = 1
	entryValue      protowire.Number = 2
	structFields    protowire.Number = 1
	listValues      protowire.Number = 1
	valueString     protowire.Number = 3
	valueStruct     protowire.Number = 5
	valueList       protowire.Number = 6
)

// maxDepth is far above that of any object that Kubernetes stores.
const maxDepth = 1000

// trimmer rewrites one request.
type trimmer struct {
	depth int
	// replaced counts the stand-ins.
	replaced int
	// failed is set by what is malformed or too deep. Protobuf's own decoder is to say what is wrong.
	failed bool
}

// trim returns a request with stand-ins in its observed objects, or false if it has none to give.
// The shape is asked for only if something is observed.
func trim(request []byte, shape func() *usage.Shape) ([]byte, bool) {
	t := &trimmer{}
	trimmed := t.rewrite(request, requestObserved, func(state []byte) []byte {
		return t.rewrite(state, stateResources, func(entry []byte) []byte {
			object := cmp.Or(shape().Field(t.key(entry)), &usage.Shape{})
			return t.rewrite(entry, entryValue, func(resource []byte) []byte {
				return t.rewrite(resource, resourceBody, func(body []byte) []byte {
					// Its values must be known, to be kept out of conditions and events.
					if t.kind(body) == "Secret" {
						return body
					}
					return t.structure(body, object)
				})
			})
		})
	})
	return trimmed, t.replaced > 0 && !t.failed
}

// field is one field of a message. content is nil unless it is a string or a message.
type field struct {
	number       protowire.Number
	raw, content []byte
}

// next takes the first field off a message.
func (t *trimmer) next(message []byte) (f field, rest []byte) {
	number, kind, length := protowire.ConsumeField(message)
	if length < 0 || t.depth > maxDepth {
		t.failed = true
		return field{}, nil
	}
	f = field{number: number, raw: message[:length]}
	if kind == protowire.BytesType {
		_, _, tagLength := protowire.ConsumeTag(message)
		f.content, _ = protowire.ConsumeBytes(f.raw[tagLength:])
	}
	return f, message[length:]
}

// rewrite copies a message, and changes the content of its fields of one number.
func (t *trimmer) rewrite(message []byte, number protowire.Number, change func([]byte) []byte) []byte {
	var out []byte
	for len(message) > 0 {
		var f field
		f, message = t.next(message)
		if f.number == number && f.content != nil {
			out = appendField(out, number, change(f.content))
		} else {
			out = append(out, f.raw...)
		}
	}
	return out
}

func appendField(message []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), content)
}

// last returns the content of a field. Of one that is repeated, the last counts.
func (t *trimmer) last(message []byte, number protowire.Number) (content []byte) {
	for len(message) > 0 {
		var f field
		f, message = t.next(message)
		if f.number == number {
			content = f.content
		}
	}
	return content
}

func (t *trimmer) key(entry []byte) string { return string(t.last(entry, entryKey)) }

// kind returns the kind of an object.
func (t *trimmer) kind(body []byte) string {
	for len(body) > 0 {
		var f field
		f, body = t.next(body)
		if f.number == structFields && t.key(f.content) == "kind" {
			return string(t.last(t.last(f.content, entryValue), valueString))
		}
	}
	return ""
}

func (t *trimmer) structure(body []byte, shape *usage.Shape) []byte {
	if shape.Whole {
		return body
	}
	return t.rewrite(body, structFields, func(entry []byte) []byte {
		below := shape.Field(t.key(entry))
		return t.rewrite(entry, entryValue, func(value []byte) []byte { return t.value(value, below) })
	})
}

func (t *trimmer) value(value []byte, shape *usage.Shape) []byte {
	body, list := t.last(value, valueStruct), t.last(value, valueList)
	if body == nil && list == nil || shape != nil && shape.Whole {
		return value
	}
	t.depth++
	defer func() { t.depth-- }()
	switch {
	case shape == nil:
		t.replaced++
		return appendField(nil, valueString, strconv.AppendUint(nil, t.fingerprint(value), 36))
	case body != nil:
		return appendField(nil, valueStruct, t.structure(body, shape))
	}
	return appendField(nil, valueList, t.rewrite(list, listValues, func(item []byte) []byte { return t.value(item, shape.Item()) }))
}

var seed = maphash.MakeSeed()

// fingerprint is equal for equal values, in whatever order their keys were sent.
func (t *trimmer) fingerprint(value []byte) uint64 {
	if len(value) == 0 {
		return 0
	}
	kind, _ := t.next(value)
	if kind.number != valueStruct && kind.number != valueList {
		return maphash.Bytes(seed, value)
	}
	mix := func(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }
	var sum uint64
	t.depth++
	for rest := kind.content; len(rest) > 0; {
		var f field
		f, rest = t.next(rest)
		if kind.number == valueList {
			sum = mix(sum, t.fingerprint(f.content))
		} else {
			sum += mix(maphash.Bytes(seed, t.last(f.content, entryKey)), t.fingerprint(t.last(f.content, entryValue)))
		}
	}
	t.depth--
	return mix(uint64(kind.number), sum)
}
