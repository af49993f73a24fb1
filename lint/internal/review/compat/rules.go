package compat

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

// The rules that stand for a key pattern, for uniqueness and for @cuegate(immutable).
var (
	keyRule      = regexp.MustCompile(`^self\.all\(k, k\.matches\(("(?:[^"\\]|\\.)*")\)\)$`)
	presenceRule = regexp.MustCompile(`^has\(self\.(\w+)\) == has\(oldSelf\.\w+\)$`)
)

const (
	uniqueRule    = "self.all(a, self.exists_one(b, a == b))"
	immutableRule = "self == oldSelf"
)

// rules compares CEL rules. What a rule admits cannot be listed, so a new one is safe only in
// the few cases that can be shown.
func (c *comparison) rules(at fieldpath.Path, old, updated props) {
	was, is := rulesOf(old), rulesOf(updated)
	var gone []string
	for _, rule := range slices.Sorted(maps.Keys(was)) {
		if _, kept := is[rule]; !kept {
			gone = append(gone, rule)
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(is)) {
		add := func(class Class, format string, args ...any) {
			c.addAt(c.to.RulePlace(at, is[rule].Rule), class, name(at), format, args...)
		}
		earlier, kept := was[rule]
		earlier.Rule = is[rule].Rule
		switch keys, isKeyRule := keyPattern(is[rule].Rule); {
		case kept && text(earlier) == text(is[rule]):
		case kept && text(earlier.OptionalOldSelf) == text(is[rule].OptionalOldSelf):
			add(Cosmetic, "the message of the rule %s changes", show(rule))
		case isKeyRule && others(old) != nil:
			oldKeys := props{Type: typeString}
			gone = slices.DeleteFunc(gone, func(rule string) bool {
				pattern, ok := keyPattern(was[rule].Rule)
				oldKeys.AllOf = append(oldKeys.AllOf, props{Pattern: pattern.Pattern})
				return ok
			})
			if answer := admitsAll(oldKeys, keys); answer.refuses != "" {
				add(Invalid, "keys must now match %s, so an XR with the key %s is no longer valid", show(keys.Pattern), answer.refuses)
			} else if answer.proved {
				add(Compatible, "keys must now match %s", show(keys.Pattern))
			} else {
				add(Unclassified, "keys must now match %s, and cuegate cannot show that every key that was valid still is", show(keys.Pattern))
			}
		case rule == immutableRule:
			add(Frozen, "is now immutable, so an existing XR can no longer change it")
		case presenceRule.MatchString(rule) && is[rule].OptionalOldSelf == nil && freezes(updated, rule):
			// The field's own rule has said it.
		case is[rule].Rule == uniqueRule && uniqueBy(old) != "", holdsAlready(rule, old, updated):
			add(Compatible, "has the new rule %s, which every existing XR meets", show(rule))
		default:
			add(Unclassified, "has the new rule %s, and cuegate cannot show that every existing XR meets it", show(rule))
		}
	}
	for _, rule := range gone {
		c.add(Compatible, at, "no longer has the rule %s", show(rule))
	}
}

// freezes reports whether the field that a presenceRule names is immutable.
func freezes(s props, rule string) bool {
	key, _ := apiservercel.Unescape(presenceRule.FindStringSubmatch(rule)[1])
	_, immutable := rulesOf(s.Properties[key])[immutableRule]
	return immutable
}

func keyPattern(rule string) (keys props, ok bool) {
	m := keyRule.FindStringSubmatch(rule)
	if m == nil {
		return props{}, false
	}
	pattern, err := strconv.Unquote(m[1])
	return props{Type: typeString, Pattern: pattern}, err == nil
}

func celEnv() *cel.Env {
	kubeversion.Use()
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
}

// rulesOf returns a schema's rules by their text, in a form that layout does not change.
func rulesOf(s props) map[string]extv1.ValidationRule {
	rules := map[string]extv1.ValidationRule{}
	for _, rule := range s.XValidations {
		key := strings.TrimSpace(rule.Rule)
		if parsed, issues := celEnv().Parse(key); issues.Err() == nil {
			if tidy, err := cel.AstToString(parsed); err == nil {
				key = strings.ReplaceAll(tidy, "\n", " ")
			}
		}
		rules[key] = rule
	}
	return rules
}

// holdsAlready reports whether a rule on a struct is true whatever the old fields hold, given
// that the new ones are absent or defaulted. So is "!has(self.tls) || has(self.host)" where tls is new.
func holdsAlready(rule string, old, updated props) bool {
	if old.Type != typeObject || others(old) != nil {
		return false
	}
	unknown := []string{"crossplane"}
	self := map[string]any{}
	defaulted, _ := defaulter(updated)(map[string]any{}).(map[string]any)
	for key := range updated.Properties {
		escaped, _ := apiservercel.Escape(key)
		if _, declared := old.Properties[key]; declared {
			unknown = append(unknown, key, escaped)
		} else if value, ok := defaulted[key]; ok {
			self[escaped] = value
		}
	}
	var patterns []*cel.AttributePatternType
	for _, key := range unknown {
		patterns = append(patterns, cel.AttributePattern("self").QualString(key))
	}
	variables, err := cel.PartialVars(map[string]any{"self": self}, append(patterns, cel.AttributePattern("oldSelf"))...)
	parsed, issues := celEnv().Parse(rule)
	if err != nil || issues.Err() != nil {
		return false
	}
	program, err := celEnv().Program(parsed, cel.EvalOptions(cel.OptPartialEval))
	if err != nil {
		return false
	}
	result, _, _ := program.Eval(variables) // an error is not true
	return result == types.True
}
