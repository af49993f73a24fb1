package yamlfile

import (
	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Decode fills target, a pointer to a struct with json tags. A value of the wrong type is
// the error. Fields that target lacks are returned, for the caller to refuse or to warn of.
func (d *Document) Decode(target any) (unknown []*source.Error, err error) {
	faults, fatal := conform.Decode(d.Value, target)
	if fatal != nil {
		return nil, &source.Error{Place: d.Place(fatal.Path), Message: fatal.Message}
	}
	for _, fault := range faults {
		unknown = append(unknown, &source.Error{Place: d.KeyPlace(fault.Path), Message: fault.Message})
	}
	return unknown, nil
}

// DecodeStrict is Decode, with an unknown field as an error.
func (d *Document) DecodeStrict(target any) error {
	unknown, err := d.Decode(target)
	if len(unknown) > 0 {
		return unknown[0]
	}
	return err
}
