package patch

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/adler32"
	"regexp"
	"strings"
)

type stringTransform struct {
	Type    string  `json:"type"`
	Format  *string `json:"fmt"`
	Convert *string `json:"convert"`
	Trim    *string `json:"trim"`
	Regexp  *struct {
		Match string `json:"match"`
		Group int    `json:"group"`
	} `json:"regexp"`
	Join *struct {
		Separator string `json:"separator"`
	} `json:"join"`
	Replace *struct {
		Search  string `json:"search"`
		Replace string `json:"replace"`
	} `json:"replace"`

	compiled *regexp.Regexp
}

// stringFields names the field that each type of string transform requires.
var stringFields = map[string]string{
	"Format": "fmt", "Convert": "convert", "TrimPrefix": "trim", "TrimSuffix": "trim", "Regexp": "regexp", "Join": "join", "Replace": "replace",
}

func (s *stringTransform) apply(value any) (string, error) {
	text := fmt.Sprint(value)
	switch s.Type {
	case "Format":
		return fmt.Sprintf(*s.Format, value), nil
	case "TrimPrefix":
		return strings.TrimPrefix(text, *s.Trim), nil
	case "TrimSuffix":
		return strings.TrimSuffix(text, *s.Trim), nil
	case "Replace":
		return strings.ReplaceAll(text, s.Replace.Search, s.Replace.Replace), nil
	case "Join":
		return join(value, s.Join.Separator)
	case "Regexp":
		groups := s.compiled.FindStringSubmatch(text)
		if s.Regexp.Group < 0 || s.Regexp.Group >= len(groups) {
			return "", fmt.Errorf("%q has no match for group %d", s.Regexp.Match, s.Regexp.Group)
		}
		return groups[s.Regexp.Group], nil
	}
	return convertText(*s.Convert, value)
}

// join leaves all but the last byte of a separator behind the last item, as the function does.
func join(value any, separator string) (string, error) {
	items, isList := value.([]any)
	if !isList {
		return "", wrongType("a list", value)
	}
	var joined []byte
	for _, item := range items {
		joined = fmt.Appendf(joined, "%v%s", item, separator)
	}
	if len(items) > 0 && separator != "" {
		joined = joined[:len(joined)-1]
	}
	return string(joined), nil
}

func convertText(conversion string, value any) (string, error) {
	text := fmt.Sprint(value)
	asJSON, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	hashed := asJSON
	if _, isText := value.(string); isText {
		hashed = []byte(text)
	}
	switch conversion {
	case "ToUpper":
		return strings.ToUpper(text), nil
	case "ToLower":
		return strings.ToLower(text), nil
	case "ToJson":
		return string(asJSON), nil
	case "ToBase64":
		return base64.StdEncoding.EncodeToString([]byte(text)), nil
	case "FromBase64":
		decoded, err := base64.StdEncoding.DecodeString(text)
		return string(decoded), err
	case "ToSha1":
		return fmt.Sprintf("%x", sha1.Sum(hashed)), nil
	case "ToSha256":
		return fmt.Sprintf("%x", sha256.Sum256(hashed)), nil
	case "ToSha512":
		return fmt.Sprintf("%x", sha512.Sum512(hashed)), nil
	case "ToAdler32":
		return fmt.Sprint(adler32.Checksum(hashed)), nil
	}
	return "", fmt.Errorf("there is no conversion %q", conversion)
}
