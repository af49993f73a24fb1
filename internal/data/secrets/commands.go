package secrets

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A long flag says by its name that it takes a credential. A short one, such as -p, does so only by
// the words before it: the program, or a flag that names a user. With neither, the look of its value decides.

// shortFlag is how a program takes a password.
type shortFlag struct {
	// word matches the program's name, or the part of a command that logs in.
	word *regexp.Regexp
	name string
	// attachedOnly is set where `-p word` prompts for the password, and word is something else.
	attachedOnly bool
}

// shortFlags are tried in order.
var shortFlags = []shortFlag{
	{regexp.MustCompile(`^(mysql\w*|mariadb[\w-]*|7z[ar]?)$`), "-p", true},
	{regexp.MustCompile(`^(login|sshpass|mongo\w*|cqlsh|cypher-shell|rabbitmqadmin)$`), "-p", false},
	{regexp.MustCompile(`^(redis|valkey|keydb)-(cli|benchmark)$`), "-a", false},
	{regexp.MustCompile(`^ldap\w+$`), "-w", false},
	{regexp.MustCompile(`^(sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|zip|unzip)$`), "-P", false},
	{regexp.MustCompile(`^curl$`), "-u", false},
	{regexp.MustCompile(`^curl$`), "--user", false},
}

var (
	flag      = regexp.MustCompile(`(?:^|[\s"'\[,=])(--?[A-Za-z][\w.-]*)`)
	wholeFlag = regexp.MustCompile(`^--?[A-Za-z][\w.-]*$`)
	// argument matches what follows a flag, in a command line or in a list that is written on one line.
	argument = regexp.MustCompile(`^(?:["']?,[ \t]*|(?:[ \t]|\\\r?\n)+)\\?("[^"\n]*"|'[^'\n]*'|[^\s"']+)`)
	attached = regexp.MustCompile(`^=?\\?("[^"\s,][^"\n]*"|'[^'\s,][^'\n]*'|[^\s"']+)`)
	// noArgument matches another flag, a shell's operator, or a placeholder such as $(PASSWORD).
	noArgument = regexp.MustCompile(`^(--|-[A-Za-z]$|[|&<>]*$|\$[({$]|\$[A-Z_]+$|\{\{|%[sv]$|true$|false$)`)
	// switches start or end the name of a flag that takes no value.
	switches = setOf("no ask skip use enable disable allow with without show generate stdin prompt")

	// commandEnd matches up to the last operator of a shell, or line that is not continued.
	commandEnd  = regexp.MustCompile(`(?s)^.*(?:[;|&]\s|[^\\\r]\r?\n)`)
	commandWord = regexp.MustCompile(`[^\s"'\[\](),\\]+`)
	userFlag    = regexp.MustCompile(`^(-[uU]|--user(name)?$|--user(name)?=)`)
	// notPassword matches what else -p stands for: a port, a path or a patch.
	notPassword = regexp.MustCompile(`^([\d.:]*\d(/tcp|/udp)?$|[./~{\[])`)
	// passwordMark matches a letter beside a digit or a sign, which a word does not have.
	passwordMark = regexp.MustCompile(`[A-Za-z][\d!#%&*+?@^]|[\d!#%&*+?@^][A-Za-z]`)
	// nameOrSetting matches what has that mark all the same, such as s3-cache, SIZE=2Gi or $HOME/k8s.
	nameOrSetting = regexp.MustCompile(`^[a-z\d]+([-_./:,@]+[a-z\d]+)+/?$|^[\w.-]+=[^=]|^\$`)
	// longerFlag matches flags with one dash, as Go programs have them.
	longerFlag = regexp.MustCompile(`^-p(ort|ath|id|ass(word|wd|phrase)?|wd|lugin|ro[fjtx]\w+|ub\w+|refix|arallel\w*)(=|$)`)
)

// These keep the reading of a long script or list linear.
const (
	maxCommand = 1000
	maxWords   = 50
)

// flagUse says whether a word is a flag that passes a credential.
type flagUse struct {
	// name is the flag without a value that is attached to it. It is "" for any other word.
	name         string
	attachedOnly bool
	// guessed is set where the program is not known, so that -p may be a port.
	guessed bool
	// byLook is set where no user is named either. Only a value that looks like a password counts then.
	byLook bool
}

// useOf reads a word of a command line, given the text before it.
func useOf(before, word string) flagUse {
	if !strings.HasPrefix(word, "-") {
		return flagUse{}
	}
	// In mysql -pMyPassword, the name is the value's. In -pg-password, it is the flag's.
	short := shortUseOf(before, word)
	isLong := short.name == "" || short.guessed && strings.Contains(word[1:], "-")
	if isLong && isCredentialFlag(word) {
		return flagUse{name: word}
	}
	return short
}

func shortUseOf(before, word string) flagUse {
	starts := func(short shortFlag) bool { return startsWithFlag(word, short.name) }
	if !slices.ContainsFunc(shortFlags, starts) || longerFlag.MatchString(word) {
		return flagUse{}
	}
	before = before[max(0, len(before)-maxCommand):]
	words := commandWord.FindAllString(commandEnd.ReplaceAllString(before, ""), -1)
	for _, short := range shortFlags {
		i := slices.IndexFunc(words, func(word string) bool { return short.word.MatchString(path.Base(word)) })
		// A second -p is that of the program which sshpass starts.
		isGiven := func(earlier string) bool { return !short.attachedOnly && startsWithFlag(earlier, short.name) }
		if i >= 0 && starts(short) && !slices.ContainsFunc(words[i:], isGiven) {
			return flagUse{name: short.name, attachedOnly: short.attachedOnly}
		}
	}
	if strings.HasPrefix(word, "-p") && slices.ContainsFunc(words, userFlag.MatchString) {
		return flagUse{name: "-p", guessed: true}
	}
	if word == "-p" || strings.HasPrefix(word, "-p=") {
		return flagUse{name: "-p", guessed: true, byLook: true}
	}
	return flagUse{}
}

func startsWithFlag(word, name string) bool {
	if strings.HasPrefix(name, "--") {
		return word == name
	}
	return strings.HasPrefix(word, name)
}

func isCredentialFlag(word string) bool {
	if !wholeFlag.MatchString(word) || !Named("", word, false) {
		return false
	}
	words := nameWords(word)
	return !switches[words[0]] && !switches[lastWord(words)]
}

// takesNext reports whether the word after a flag is its value.
func (u flagUse) takesNext(word string) bool { return u.name == word && word != "" && !u.attachedOnly }

// credential returns what is secret of a flag's value, or "".
func (u flagUse) credential(value string) string {
	if u.name == "-u" || u.name == "--user" {
		_, value, _ = strings.Cut(value, ":")
	}
	if noArgument.MatchString(value) || u.guessed && notPassword.MatchString(value) {
		return ""
	}
	if u.byLook && !looksLikePassword(value) {
		return ""
	}
	return value
}

func looksLikePassword(value string) bool {
	const shortest = 6
	return len(value) >= shortest && passwordMark.MatchString(value) && !nameOrSetting.MatchString(value)
}

// spellings returns a credential, if there is one, and the word that it makes with a flag that it
// is joined to, since secrets are found by words. A guess such as -print is more likely a flag.
func (u flagUse) spellings(credential, written string) []string {
	joined := u.name + credential
	switch {
	case credential == "":
		return nil
	case !strings.HasPrefix(written, joined), u.guessed && IsPlain(credential):
		return []string{credential}
	}
	return []string{credential, joined}
}

// flagValues returns the credentials that flags pass in a text. before is the start of its command.
func flagValues(before, text string) []string {
	if !strings.Contains(text, "-") {
		return nil
	}
	var found []string
	for _, at := range flag.FindAllStringSubmatchIndex(text, -1) {
		word := text[at[2]:at[3]]
		use := useOf(before+text[max(0, at[2]-maxCommand):at[2]], word)
		if use.name == "" {
			continue
		}
		rest := text[at[2]+len(use.name):]
		match := attached.FindStringSubmatch(rest)
		if match == nil && use.takesNext(word) {
			match = argument.FindStringSubmatch(rest)
		}
		if match == nil {
			continue
		}
		value := use.credential(strings.Trim(match[1], `"'\,;]`))
		found = append(found, use.spellings(value, text[at[2]:])...)
	}
	return found
}

// Argument returns the spellings of a credential in the last of a command's words, as in `--password WORD` or `mysql -pWORD`.
func Argument(words []string) []string {
	words = words[max(0, len(words)-maxWords):]
	last := len(words) - 1
	if last > 0 {
		use := useOf(strings.Join(words[:last-1], " "), words[last-1])
		if use.takesNext(words[last-1]) {
			return use.spellings(use.credential(words[last]), words[last])
		}
	}
	use := useOf(strings.Join(words[:last], " "), words[last])
	if use.name == "" {
		return nil
	}
	value := strings.TrimPrefix(words[last][len(use.name):], "=")
	return use.spellings(use.credential(value), words[last])
}

// wordsOf returns the items of a list as the words of a command.
func wordsOf(list []any) []string {
	words := make([]string, len(list))
	for i, item := range list {
		words[i], _ = scalar(item)
	}
	return words
}
