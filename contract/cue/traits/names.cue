package traits

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

_label:       "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
_serviceName: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
_subdomain:   "[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
_portName:    "^([a-z0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$"
_labelValue:  "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_labelKey:    "^(\(_subdomain)/)?\(_labelValue)$"
_objectName:  "^\(_subdomain)$"
_hostName:    "^(\\*\\.)?\(_subdomain)$"

_#Label: =~_label |
		error("this must be a DNS label: at most 63 lower-case letters, digits and inner dashes")
_#ServiceName: =~_serviceName |
		error("this must be fit to name a Service: at most 63 lower-case letters, digits and inner dashes, a letter first")
_#Subdomain: =~_objectName & strings.MaxRunes(253) |
	error("this must be fit to name an object: at most 253 lower-case letters, digits, inner dashes and dots")
_#Host: =~_hostName & strings.MaxRunes(253) & !~"^[0-9.]+$" |
	error("a host must be a lower-case DNS name, with no scheme, port or path")

// _shorten fits `stem` and `suffix` into `limit` characters. The digest keeps long stems apart.
_shorten: {
	stem:   string
	suffix: string
	limit:  int
	out: [
		if len(stem)+len(suffix) <= limit {stem + suffix},
		(_digested & {of: stem, text: stem, room: limit - len(suffix)}).out + suffix,
	][0]
}

// _dnsName is `wanted` if a Service can have that name. A composite's may hold dots or start with a digit.
_dnsName: {
	wanted: string
	limit:  int
	out: [
		if wanted =~ _serviceName && len(wanted) <= limit {wanted},
		(_digested & {
			of: wanted
			text: [if wanted !~ "^[a-z]" {"app-"}, ""][0] + strings.Replace(wanted, ".", "-", -1)
			room: limit
		}).out,
	][0]
}

// _digested is as much of `text` as leaves room for a dash and 10 hex digits of the SHA-256 of `of`.
_digested: {
	of:   string
	text: string
	room: int
	let Kept = [if len(text) > room-11 {strings.SliceRunes(text, 0, room-11)}, text][0]
	out: strings.TrimRight(Kept, "-.") + "-" + strings.SliceRunes(hex.Encode(sha256.Sum256(of)), 0, 10)
}
