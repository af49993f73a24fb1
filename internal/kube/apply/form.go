package apply

import "strings"

// Type is a JSON type, by its name in OpenAPI.
type Type string

// The types of a value.
const (
	Null    Type = "null"
	String  Type = "string"
	Boolean Type = "boolean"
	Integer Type = "integer"
	Number  Type = "number"
	Array   Type = "array"
	Map     Type = "object"
)

// TypeOf returns the type of a normalized value.
func TypeOf(value any) Type {
	switch value.(type) {
	case nil:
		return Null
	case string:
		return String
	case bool:
		return Boolean
	case int64:
		return Integer
	case []any:
		return Array
	case map[string]any:
		return Map
	}
	return Number
}

// Form is a syntax that Kubernetes requires of some text.
type Form string

// The forms that a Problem can ask for.
const (
	// ServiceName is an RFC 1035 label: a DNSLabel that starts with a letter.
	ServiceName Form = "DNS-1035 label"
	DNSLabel    Form = "DNS label"
	Subdomain   Form = "DNS subdomain"
	// LabelText is a label's value. QualifiedName is the key of a label or an annotation.
	LabelText     Form = "label text"
	QualifiedName Form = "qualified name"
	ConfigKey     Form = "config key"
	Quantity      Form = "quantity"
	CIDR          Form = "CIDR"
	IPAddress     Form = "IP address"
)

// formWords has the words in which Kubernetes' validators ask for each form. They return only text.
var formWords = []struct {
	words string
	form  Form
}{
	{"name part", QualifiedName},
	{"prefix part", QualifiedName},
	{"DNS-1035 label", ServiceName},
	{"RFC 1123 label", DNSLabel},
	{"subdomain", Subdomain},
	{"valid label", LabelText},
	{"config key", ConfigKey},
	{"quantit", Quantity},
	{"CIDR", CIDR},
	{"IP address", IPAddress},
}

func formOf(detail string) Form {
	for _, known := range formWords {
		if strings.Contains(detail, known.words) {
			return known.form
		}
	}
	return ""
}
