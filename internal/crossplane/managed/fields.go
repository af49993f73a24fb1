package managed

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Effect is what a change of one field does to a live resource.
type Effect int

// The effects.
const (
	// Updates: the provider changes the external resource in place, as far as is known.
	Updates Effect = iota
	// Strands: the field is part of the resource's identity. The provider adopts or creates
	// another, and leaves the old one behind.
	Strands
	// NeedsReplacement: only a new resource can have the value. Providers never replace one, so it stays unsynced.
	NeedsReplacement
	// Unprotects: the resource or its data is easier to delete than it was.
	Unprotects
	// MovesSecret: the connection details go to another Secret, or to none.
	MovesSecret
)

// Field is what is known of changing one field below spec.forProvider.
type Field struct {
	Effect Effect
	// Source says how we know, as a phrase to follow "according to".
	Source string
	// Sometimes is set where only some changes have the effect, such as lowering the value.
	Sometimes bool
	// Whole is set where the effect holds for everything inside the field too. Otherwise it holds
	// for adding or removing a block, and its fields speak for themselves.
	Whole bool
}

// Field returns what changing a field does. The keys start below spec.forProvider, and have no list indexes.
func (k Kind) Field(keys []string) Field {
	name := strings.Join(keys, ".")
	if slices.Contains(k.configured, name) {
		return Field{Effect: NeedsReplacement, Source: "changes.replaceOn in .cuegate.yaml", Whole: true}
	}
	described, isDescribed := fromDescription(k.description(keys))
	if isDescribed && !described.Sometimes {
		return described
	}
	if k.identifies(keys) {
		return Field{Effect: Strands}
	}
	if row, listed := replacements[schema.GroupKind{Group: Family(k.Group), Kind: k.Kind}.String()]; listed && slices.Contains(row.fields, name) {
		return Field{Effect: NeedsReplacement, Source: "the schema of Terraform's " + row.source, Whole: true}
	}
	return described
}

// lowering returns what it does to lower a field's value. It is the zero Field for any other change.
func (k Kind) lowering(keys []string, old, updated any) Field {
	if !isLower(updated, old) {
		return Field{}
	}
	row := growing[schema.GroupKind{Group: Family(k.Group), Kind: k.Kind}.String()]
	if slices.Contains(row.fields, strings.Join(keys, ".")) {
		return Field{Effect: NeedsReplacement, Source: row.source, Whole: true}
	}
	return Field{}
}

// isLower compares two whole numbers or dotted versions, as far as both go: 16 is not lower than 16.2.
func isLower(a, b any) bool {
	others := strings.Split(fmt.Sprint(b), ".")
	for i, part := range strings.Split(fmt.Sprint(a), ".") {
		if i == len(others) {
			break
		}
		number, err := strconv.Atoi(part)
		other, otherErr := strconv.Atoi(others[i])
		if err != nil || otherErr != nil || number != other {
			return err == nil && otherErr == nil && number < other
		}
	}
	return false
}

// identifies reports whether the provider finds the external resource by a field.
func (k Kind) identifies(keys []string) bool {
	if len(keys) != 1 {
		return false
	}
	key := keys[0]
	if key == "region" || key == "location" {
		return true
	}
	if strings.HasSuffix(Family(k.Group), ".gcp.upbound.io") && (key == "project" || key == "zone") {
		return true
	}
	// upjet leaves out of spec.initProvider the fields that the external resource's ID is made of.
	initial := k.schemaOf("initProvider").Properties
	_, hasInitial := initial[key]
	return len(initial) > 0 && !hasInitial && k.schemaOf("forProvider", key).Type == "string"
}

var (
	sentenceEnd = regexp.MustCompile(`[.?]\s+`)
	// forcesNew matches how Terraform's documentation, from which upjet takes descriptions, says it.
	forcesNew = regexp.MustCompile(`(?i)\bforces? (a |the creation of a )?(new .*(resources?|to be created)|(resource )?re-?creation|(resource )?replacement)\b|` +
		`\bwill re-?create the\b|\bit recreates the\b|\bto be destroyed and re-?created\b`)
	// condition matches the words that limit such a sentence to some changes.
	condition = regexp.MustCompile(`(?i)\b(if|when|unless|except|once|after|from|between|to a|for|may be|` +
		`adding|removing|unsetting|setting|enabling|disabling|reducing|decreas\w+|downgrading|deleting)\b`)
	// ownSentence cuts off what runs into the sentence for want of a full stop.
	ownSentence = regexp.MustCompile(`Changing this( value| property)? (will )?forces? .*|\(Forces new resources?\)`)
	// resourceName matches a name such as "Gateway for Containers", whose words are no condition.
	resourceName = regexp.MustCompile(`a new .*? to be created`)
	immutable    = regexp.MustCompile(`^(?:(?:Required|Optional)\. )?Immutable\.`)
)

func fromDescription(description string) (Field, bool) {
	always := Field{Effect: NeedsReplacement, Source: "its CRD"}
	if immutable.MatchString(description) {
		return always, true
	}
	found := Field{}
	for _, sentence := range sentenceEnd.Split(description, -1) {
		if !forcesNew.MatchString(sentence) {
			continue
		}
		sentence = cmp.Or(ownSentence.FindString(sentence), sentence)
		if !condition.MatchString(resourceName.ReplaceAllString(sentence, "")) {
			return always, true
		}
		found = always
		found.Sometimes = true
	}
	return found, found.Sometimes
}

var statedDefault = regexp.MustCompile(`(?i)\bdefaults? (?:value )?(?:to|is):? ["'` + "`" + `]?([\w-]+(?:\.\w+)*)`)

// isDefault reports whether a value is the one that a field has while it is unset.
func (k Kind) isDefault(keys []string, value any) bool {
	if m := statedDefault.FindStringSubmatch(k.description(keys)); m != nil {
		return strings.EqualFold(m[1], fmt.Sprint(value))
	}
	return value == false || value == "" || fieldpath.Root(value).IsEmpty()
}
