package traits

import (
	"regexp"
	"strconv"
)

_#Port:  int & >=1 & <=65535 | error("a port must be a whole number from 1 to 65535")
_#Count: int & >=0 & <=2147483647 | error("this must be a whole number from 0 to 2147483647")

_#PortOrName: int & >=1 & <=65535 | =~_portName & !~"^.{16}" |
	error("a port must be a whole number from 1 to 65535, or a port's name")

_#MountPath: =~"^/[^:]*$" | error("mountPath must be an absolute path with no colon")

_#Duration: =~"^([0-9]+(\\.[0-9]+)?(s|m|h))+$" | error("a duration must be written in h, m and s, such as 720h or 1h30m")

_#Labels: {
	[=~_labelKey]: null | =~"^(\(_labelValue))?$" |
			error("a label's value must be a string of at most 63 letters, digits and inner dashes, dots or underscores")
	[!~_labelKey]: error("a label's key must be a name of at most 63 characters, with or without a DNS prefix and a slash")
}

_#Annotations: {
	[=~_labelKey]: null | string | error("an annotation's value must be a string")
	[!~_labelKey]: error("an annotation's key must be a name of at most 63 characters, with or without a DNS prefix and a slash")
}

// Dropping a null would widen a selector, so it has none. {} selects everything.
_#Selector: {
	matchLabels?: _#Labels & {[=~_labelKey]: !=null | error("a selector's label needs a value; leaving it out would select more")}
}

_size:  "^([0-9]+(?:\\.[0-9]+)?)([KMGTPE]i|[kMGTPE]|)$"
_#Size: =~_size & =~"[1-9]" | error("a size must be a quantity above zero, such as 10Gi")

_bytes: {
	size: string
	let Parts = regexp.FindSubmatch(_size, size)
	let Units = {"": 1, k: 1K, M: 1M, G: 1G, T: 1T, P: 1P, E: 1000P, Ki: 1Ki, Mi: 1Mi, Gi: 1Gi, Ti: 1Ti, Pi: 1Pi, Ei: 1024Pi}
	out: strconv.ParseFloat(Parts[1], 64) * Units[Parts[2]]
}
