package gotemplate

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"text/template"
	"time"

	"github.com/google/uuid"

	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// epoch is the time of the first reconcile. Each later one is a day and a second on.
var epoch = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

func (e *executor) now() time.Time {
	e.volatile = true
	return epoch.Add(time.Duration(e.request.Tick) * (24*time.Hour + time.Second))
}

// timeOf reads a time as Sprig does: what is none stands for now.
func (e *executor) timeOf(value any) time.Time {
	switch value := value.(type) {
	case time.Time:
		return value
	case *time.Time:
		return *value
	case int, int32, int64:
		return time.Unix(reflect.ValueOf(value).Int(), 0)
	}
	return e.now()
}

// clockFunctions replace those that read the clock or the local time zone. The function's zone is UTC.
func (e *executor) clockFunctions() template.FuncMap {
	inZone := func(layout string, value any, zone string) string {
		location, err := time.LoadLocation(zone)
		if err != nil || zone == "Local" {
			location = time.UTC
		}
		return e.timeOf(value).In(location).Format(layout)
	}
	round := pureFunctions()["durationRound"].(func(any) string)
	return template.FuncMap{
		"now":            e.now,
		"dateInZone":     inZone,
		"date_in_zone":   inZone,
		"date":           func(layout string, value any) string { return inZone(layout, value, "UTC") },
		"htmlDate":       func(value any) string { return inZone(time.DateOnly, value, "UTC") },
		"htmlDateInZone": func(value any, zone string) string { return inZone(time.DateOnly, value, zone) },
		"ago":            func(value any) string { return e.now().Sub(e.timeOf(value)).Round(time.Second).String() },
		"durationRound": func(value any) string {
			if since, isTime := value.(time.Time); isTime {
				return round(int64(e.now().Sub(since)))
			}
			return round(value)
		},
		"mustToDate": time.Parse,
		"toDate": func(layout, text string) time.Time {
			parsed, _ := time.Parse(layout, text) // Sprig gives the zero time
			return parsed
		},
	}
}

// dice returns the call's source of randomness.
func (e *executor) dice() *rand.Rand {
	e.volatile = true
	if e.random == nil {
		e.random = rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, e.request.Seed, "\x00", e.request.Tick))))
	}
	return e.random
}

func (e *executor) randomBytes(count int) []byte {
	data := make([]byte, count)
	for i := range data {
		data[i] = byte(e.dice().Uint32())
	}
	return data
}

const (
	digits      = "0123456789"
	letters     = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	punctuation = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

func (e *executor) randomText(alphabet string) func(int) (string, error) {
	return func(length int) (string, error) {
		if length > maxItems {
			return "", errTooLarge
		}
		text := make([]byte, max(length, 0))
		for i := range text {
			text[i] = alphabet[e.dice().IntN(len(alphabet))]
		}
		return string(text), nil
	}
}

func (e *executor) randomFunctions() template.FuncMap {
	return template.FuncMap{
		"randAlpha":    e.randomText(letters),
		"randNumeric":  e.randomText(digits),
		"randAlphaNum": e.randomText(letters + digits),
		"randAscii":    e.randomText(letters + digits + punctuation),
		"randInt":      func(low, high int) int { return low + e.pick(high-low) },
		"randomChoice": func(choices ...string) string { return choices[e.pick(len(choices))] },
		"randBytes": func(count int) (string, error) {
			if count > maxItems {
				return "", errTooLarge
			}
			return base64.StdEncoding.EncodeToString(e.randomBytes(count)), nil
		},
		"uuidv4": func() (string, error) {
			id, err := uuid.NewRandomFromReader(bytes.NewReader(e.randomBytes(16)))
			return id.String(), err
		},
		"shuffle": func(text string) string {
			runes := []rune(text)
			e.dice().Shuffle(len(runes), reflect.Swapper(runes))
			return string(runes)
		},
		"keys": func(dicts ...step.Object) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, e.keysOf(dict)...)
			}
			return keys
		},
		"values": func(dict step.Object) []any {
			values := []any{}
			for _, key := range e.keysOf(dict) {
				values = append(values, dict[key])
			}
			return values
		},
	}
}

// pick returns a number below count, and another one in the next reconcile.
func (e *executor) pick(count int) int {
	e.volatile = true
	e.picks++
	seed := sha256.Sum256(fmt.Append(nil, e.request.Seed, "\x00", e.picks))
	first := rand.New(rand.NewChaCha8(seed)).IntN(count)
	return (first + e.request.Tick) % count
}

// keysOf returns a map's keys. Sprig gives them in any order, so here it turns with each reconcile.
func (e *executor) keysOf(dict step.Object) []string {
	keys := slices.Sorted(maps.Keys(dict))
	e.volatile = e.volatile || len(keys) > 1
	if e.request.Tick%2 == 1 {
		slices.Reverse(keys)
	}
	return keys
}
