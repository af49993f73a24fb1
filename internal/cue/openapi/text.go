package openapi

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
)

// Addresses are patterns because Kubernetes' formats admit leading zeros, which CUE refuses,
// and because a pattern, unlike CEL's isIP, has no cost to budget.
const (
	octet = `(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])`
	ipv4  = `(` + octet + `\.){3}` + octet
	zone  = `(%[\s\S]+)?`
)

// ipv6 follows the grammar of RFC 3986, section 3.2.2.
var ipv6 = strings.NewReplacer("H", `[0-9A-Fa-f]{1,4}`, "V", ipv4).Replace(
	`(((H:){6}|::(H:){5}|(H)?::(H:){4}|((H:)?H)?::(H:){3}|((H:){0,2}H)?::(H:){2}|((H:){0,3}H)?::H:|((H:){0,4}H)?::)(H:H|V)` +
		`|((H:){0,5}H)?::H|((H:){0,6}H)?::)`)

var textValidators = map[string]props{
	"time.Time":  {Format: "date-time", Pattern: xrd.TimePattern},
	"net.IPv4":   {Format: "ipv4", Pattern: `^` + ipv4 + `$`},
	"net.IPv6":   {Pattern: `^` + ipv6 + zone + `$`},
	"net.IP":     {Pattern: `^(` + ipv4 + `|` + ipv6 + zone + `)$`},
	"net.IPCIDR": {Format: "cidr", Pattern: `^(` + ipv4 + `/(3[0-2]|[12]?[0-9])|` + ipv6 + `/(12[0-8]|1[01][0-9]|[1-9]?[0-9]))$`},
}

func textTerm(c term) (props, bool) {
	if condition, ok := textValidators[c.name]; ok {
		return condition, len(c.args) == 0
	}
	n, isCount := c.count()
	switch c.name {
	case "strings.MinRunes":
		return props{MinLength: n}, isCount
	case "strings.MaxRunes":
		return props{MaxLength: n}, isCount
	}
	text, err := c.argument().String()
	if err != nil {
		return props{}, false
	}
	switch c.name {
	case "strings.HasPrefix":
		return props{Pattern: "^" + regexp.QuoteMeta(text)}, true
	case "strings.HasSuffix":
		return props{Pattern: regexp.QuoteMeta(text) + "$"}, true
	case "strings.Contains":
		return props{Pattern: regexp.QuoteMeta(text)}, true
	case "strings.ContainsAny":
		return props{Pattern: "[" + strings.ReplaceAll(regexp.QuoteMeta(text), "-", `\-`) + "]"}, text != ""
	case "time.Format":
		if text == time.DateOnly {
			return props{Format: "date"}, true
		}
		return textValidators["time.Time"], text == time.RFC3339 || text == time.RFC3339Nano
	}
	switch c.op {
	case cue.RegexMatchOp:
		return props{Pattern: text}, true
	case cue.NotRegexMatchOp:
		return not(props{Pattern: text}), true
	case cue.GreaterThanEqualOp, cue.GreaterThanOp:
		return sortsAfter(text, c.op == cue.GreaterThanEqualOp), true
	case cue.LessThanEqualOp, cue.LessThanOp:
		return not(sortsAfter(text, c.op == cue.LessThanOp)), true
	}
	return props{}, false
}

// sortsAfter matches the strings that extend text, or have a greater letter where they first differ.
func sortsAfter(text string, orEqual bool) props {
	branches := []string{regexp.QuoteMeta(text)}
	if !orEqual {
		branches[0] += `[\s\S]`
	}
	for i, r := range text {
		if r < unicode.MaxRune {
			branches = append(branches, fmt.Sprintf(`%s[^\x00-\x{%x}]`, regexp.QuoteMeta(text[:i]), r))
		}
	}
	return props{Pattern: "^(" + strings.Join(branches, "|") + ")"}
}
