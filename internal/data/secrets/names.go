package secrets

import (
	"regexp"
	"slices"
	"strings"
)

type wordSet map[string]bool

func setOf(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var (
	// stems are in every name that Named takes, and spare most names the splitting.
	stems = []string{"pass", "pwd", "token", "key", "secret", "cred", "dsn", "pin", "connection", "masterauth"}
	// credentials make a name secret wherever they stand in it.
	credentials = setOf("password passwords passwd passphrase passcode pwd token tokens credential credentials creds apikey dsn masterauth")
	// aboutCredentials end the name of a field that points to a credential, or sets something about it.
	aboutCredentials = setOf(`ref refs name names namespace selector file files path dir id ids arn url uri endpoint from source type
		length size policy enabled mode method ttl seconds days expiry expiration lifetime validity rotation version
		provider audience issuer header field label annotation encryption authentication template secret secrets key keys max min`)
	// secretKinds stand before "secret" where it is a value, and not a Secret's name.
	secretKinds = setOf("client app api application consumer jwt shared session cookie webhook signing auth oauth hmac key")
	// secretObjects stand before "secret" where even a variable holds a Secret's name.
	secretObjects = setOf("pull tls ssl cert certificate ca")
	// notPasswords end in "pass" by chance.
	notPasswords = setOf("bypass compass surpass overpass multipass lowpass highpass proxypass")
	// openKeys stand before "key" where it names an entry, or is meant to be seen.
	openKeys = setOf(`topology partition hash range sort routing public pub label annotation tag map config cache kms object
		password token username user host port database url uri ca cert group field data value path source target
		remote taint toleration selector match index shard foreign row project idempotency resource lookup`)
	// keyHolders end the name of a struct whose field "key" names an entry.
	keyHolders = setOf("ref reference selector extract secret map toleration taint tag label annotation expression from object s3")
	// connectionFacts are kept in Secrets beside the password. A plain word there is not followed.
	connectionFacts = setOf("host hostname port user username database db dbname name namespace type provider region scheme protocol sslmode engine")
)

// Named reports whether a field's name says that it holds a password, a token or a key.
// The parent is the name of the field around it, and inList is set where that holds a list.
func Named(parent, name string, inList bool) bool {
	if !hasStem(name) {
		return false
	}
	words := nameWords(name)
	last, before := lastWord(words), lastWord(words[:max(len(words)-1, 0)])
	switch {
	case slices.Contains(words, "existing"):
		return false
	case last == "key" && before == "":
		return !inList && parent != "" && !keyHolders[lastWord(nameWords(parent))]
	case last == "key":
		// An ExternalSecret's data[].secretKey names an entry, as does passwordSecretKey.
		namesEntry := before == "secret" && (inList && parent == "data" || slices.ContainsFunc(words, credentials.has))
		return !openKeys[before] && !namesEntry
	case last == "secret":
		// A field such as dbSecret names a Secret. A variable such as DB_SECRET holds a value.
		isVariable := strings.Contains(name, "_") || name == strings.ToUpper(name)
		return before == "" || secretKinds[before] || isVariable && !secretObjects[before]
	case strings.HasSuffix(last, "secret"):
		return secretKinds[strings.TrimSuffix(last, "secret")]
	case last == "pass" || last == "pin":
		return before != "proxy" && before != "version"
	case strings.HasSuffix(last, "pass") && !notPasswords[last] || strings.HasSuffix(last, "token"):
		return true
	case last == "string":
		return before == "connection"
	case last == "data" || last == "pem" || last == "base":
		return before == "key"
	case aboutCredentials[last]:
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool { return credentials[word] || strings.HasSuffix(word, "password") })
}

func hasStem(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(lower, stem) })
}

func (s wordSet) has(word string) bool { return s[word] }

var nameWord = regexp.MustCompile(`[A-Z]?[a-z]+[0-9]*|[A-Z]+[0-9]*`)

// nameWords splits adminPassword, DB_PASSWORD, APIKey and tls.key into lower-case words.
func nameWords(name string) []string {
	var words []string
	for _, word := range nameWord.FindAllString(acronymEnd.ReplaceAllString(name, "$1 $2"), -1) {
		word = strings.ToLower(word)
		if bare := strings.TrimRight(word, "0123456789"); len(bare) > 1 {
			word = bare
		}
		words = append(words, word)
	}
	return words
}

var acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)

func lastWord(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
