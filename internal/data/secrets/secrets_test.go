package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

type object = map[string]any

var wrapped = object{"kind": "Object", "manifest": object{
	"kind": "Secret", "type": "Opaque", "metadata": object{"name": "orders-db"},
	"stringData": object{
		"password": `sword"fish`, "database": "orders", "pem": "first line of it\nsecond line of it\n", "port": "5432",
		"url": "pg://app:t0pS3cr@db/x", "code": int64(80412277), "long": "Zq81-kk27-Vb90-xx4e",
	},
	"data": object{"token": "bWFybGluMQ=="},
}}

func TestScrubFindsEveryForm(t *testing.T) {
	var set Set
	set.Collect(wrapped)
	b64 := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, value := range []string{
		`sword"fish`, `sword\"fish`, `SWORD"FISH`, "sword%22fish", "marlin1", "t0pS3cr", "80412277", "kk27-Vb90",
		b64(`sword"fish`), b64("marlin1"), b64("u:marlin1"), b64(b64("x Zq81-kk27-Vb90")), hex.EncodeToString([]byte("marlin1")),
	} {
		if got := set.Scrub("is " + value + " here"); got != "is "+Hidden+" here" {
			t.Errorf("%s gives %s", value, got)
		}
	}
	if got := set.Scrub(`"second line of it"`); got != `"`+Hidden+`"` {
		t.Errorf("a line gives %s", got)
	}
	if text := `Opaque "orders-db" 5432`; set.Scrub(text) != text {
		t.Errorf("got %s", set.Scrub(text))
	}
}

func TestScrubLeavesKindsPathsAndRuleWords(t *testing.T) {
	var set Set
	set.Collect(object{"kind": "Secret", "stringData": object{"a": "postgres", "b": "required", "c": "selector", "d": "backups"}})
	set.Collect(object{"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster"})
	set.AddProse("A field is required.")
	set.AddName("backups")
	for _, text := range []string{
		`Cluster.postgresql.cnpg.io "demo": spec.postgres.size is required`, `spec.selector: no match`, `resource "backups"`,
	} {
		if got := set.Scrub(text); got != text {
			t.Errorf("got %s", got)
		}
	}
	if got := set.Scrub(`"postgres" and "required", or postgres`); got != `"(hidden)" and "(hidden)", or (hidden)` {
		t.Errorf("got %s", got)
	}
}

func TestOpenTextThatIsASecretStaysHidden(t *testing.T) {
	var set Set
	for _, text := range []string{"swordfish", "piece-77-of-it", "postgres:17"} {
		set.AddOpen(text)
	}
	for _, value := range []string{"swordfish", "a/piece-77-of-it/b", "postgres"} {
		set.Add(value)
	}
	if got := set.Scrub(`"swordfish" "piece-77-of-it" "postgres:17"`); got != `"(hidden)" "(hidden)" "postgres:17"` {
		t.Errorf("got %s", got)
	}
}

func TestOnlyOpenHidesWhatWasComputed(t *testing.T) {
	var set Set
	set.AddOpen("web 10")
	set.AddName("demo")
	if got := set.OnlyOpenValues(`"demo-web" and "9f86d081" are not 10 or 12`); got != `"demo-web" and (hidden) are not 10 or (hidden)` {
		t.Errorf("got %s", got)
	}
}

func TestNamed(t *testing.T) {
	check := func(want bool, paths string) {
		for path := range strings.FieldsSeq(paths) {
			parent, name, _ := strings.Cut(path, "/")
			parent, inList := strings.CutSuffix(parent, "[]")
			if Named(parent, name, inList) != want {
				t.Errorf("%s: want %v", path, want)
			}
		}
	}
	check(true, `auth/password auth/postgresPassword env/DB_PASSWORD a/rootpassword a/passwordHash a/adminPass a/token a/GITHUB_TOKEN
		a/apiKey a/APIKey a/api_key a/secretAccessKey minio/secretKey a/tls.key auth/key a/clientSecret a/licenseKey a/connectionString
		/NEXTAUTH_SECRET /DB_SECRET /HASURA_GRAPHQL_ADMIN_SECRET a/stripe_secret /requirepass /storepass a/authtoken a/clientsecret`)
	check(false, `secretKeyRef/key passwordSecretRef/key remoteRef/key tolerations[]/key matchExpressions[]/key items[]/key tags[]/key
		a/kmsKeyId a/kmsKey a/topologyKey a/hashKey a/sshPublicKey a/keyName data[]/secretKey a/secretName a/existingSecret a/tlsSecret
		a/existingSecretPasswordKey a/adminPasswordKey a/passwordSecretRef a/PASSWORD_FILE a/tokenTTL a/passwordLength a/keycloak a/mapping a/bypass
		a/imagePullSecret /IMAGE_PULL_SECRET /TLS_SECRET_NAME /TLS_SECRET /EXISTING_SECRET a/dbSecret a/compass`)
}

func TestShowHidesByPlace(t *testing.T) {
	release := object{
		"values": object{"auth": object{"password": "marlin", "pin": int64(5432)}},
		"env":    []any{object{"name": "API_TOKEN", "value": "marlin"}},
	}
	for _, doc := range []object{wrapped, release} {
		fieldpath.Walk(doc, func(at fieldpath.Path, value any) bool {
			shown := Show(doc, at, value)
			if slices.ContainsFunc([]string{"fish", "marlin", "5432", "bWFy"}, func(part string) bool { return strings.Contains(shown, part) }) {
				t.Errorf("%s shows %s", at, shown)
			}
			return true
		})
	}
	open := object{"secretKeyRef": object{"key": "password"}, "tolerations": []any{object{"key": "gpu"}}, "automountServiceAccountToken": true}
	if got := Show(open, nil, open); strings.Contains(got, Hidden) {
		t.Errorf("got %s", got)
	}
}

// The lines of template that may hold a secret end in a blank.
var template = strings.ReplaceAll(`{{ $xr := .observed.composite.resource }}
{{ $word := "first-literal" }}~
{{ $both := printf "%s" $word }}~
kind: ConfigMap
data:
  colour: turquoise
---
data:~
  a: {{ $both | b64enc }}~
  {{- if true }}~
  b: {{ $xr.spec.phrase | default "second-literal" }}~
kind: Secret
---
tolerations:
- key: dedicated
env:
- name: MODE
  value: quick
- name: DB_PASSWORD
  value: third-literal~
auth:
  adminToken: "fourth-literal"~
secretKeyRef:
  key: entry`, "~", " ")

func TestAPasswordThatIsJoinedToItsFlagIsFoundInSource(t *testing.T) {
	for _, password := range []string{"Zq81kk27", "Zq81k", "marlin"} {
		for _, line := range []string{"run: mysql -p" + password + " orders", `command: ["mysql", "-p` + password + `"]`, "command: [mysql, -p" + password + "]"} {
			var set Set
			ScanText(line).teach(&set)
			if !set.Holds(line) {
				t.Errorf("%s would be shown", line)
			}
		}
	}
}

func TestAnUnknownProgramsPasswordIsFoundInSourceByItsLook(t *testing.T) {
	for text, isSecret := range map[string]bool{
		"run: backup -p hunter2":            true,
		`args: ["-p", "hunter2"]`:           true,
		"run: backup -p orders # hunter2":   false,
		"run: mkdir -p {{ .spec.hunter2 }}": false,
	} {
		var set Set
		ScanText(text).teach(&set)
		if set.Holds(text) != isSecret {
			t.Errorf("%q holds a secret: %v", text, !isSecret)
		}
	}
}

func TestCredentialsInCommandsAndHeaders(t *testing.T) {
	const value = "Zq81kk27"
	for _, doc := range []any{
		[]any{"--verbose", "--password", value}, "run -v --db-password " + value + " --port 1", `sh -c "x --token '` + value + `'"`,
		"--requirepass=" + value, "redis-server --requirepass " + value, `["--tls", "--password", "` + value + `"]`,
		"Authorization: Bearer " + value, "authorization: basic " + value, "Bearer " + value, "X-Api-Key: " + value,
		"args:\n- --password\n- " + value,
		"mysql -h db -p" + value + " orders", "/usr/bin/mysqldump -p'" + value + "'", "docker login -p " + value + " example.com",
		"sshpass -p " + value + " ssh -p 2222 host", "redis-cli -a " + value, "curl -u admin:" + value, "tool --user admin -p " + value,
		"set -e\nmysql \\\n  -p" + value, []any{"mysql", "-p" + value}, []any{"-u", "root", "-p" + value}, []any{"login", "-p", value},
		[]any{"-u", "root", "-pg-password", value},
		"backup --host db -p " + value, []any{"backup", "-p", value}, []any{"-p=" + value}, "args:\n- -p\n- " + value,
		"command:\n- redis-cli\n- -a\n- " + value,
		object{"command": []any{"mongosh"}, "args": []any{"-p", value}},
	} {
		var set Set
		set.Collect(object{"args": doc})
		if !set.Has(value) {
			t.Errorf("%q is not followed", doc)
		}
	}
	for _, doc := range []any{
		[]any{"--password", "--verbose"}, []any{"--password", "$(PASSWORD)"}, []any{"--secret-name", "orders"},
		"login --password-stdin registry", "psql --no-password orders", "--password-file /etc/orders", "--token $TOKEN",
		"Basic plan, with Bearer tokens", "--tls-secret orders",
		"serve -p 8080", "mkdir -p data", "mysql -u root -p orders", "docker run -u app -p 8080:80 image", "psql -U app -p 5432",
		"mysql -e x && mkdir -pv data", "docker login\nmkdir -p data", "mysql -p$MYSQL_PASSWORD", "serve -u app -port http", "curl -u admin",
		"sshpass -p$PASSWORD ssh -p 2222 host", "mkdir -p s3-cache", "mkdir -p data/k8s/", "mkdir -p $HOME/k8s", "oc process -p SIZE=2Gi",
		"find . -print0", "compose -p backend up", "docker run -p 127.0.0.1:8080:80/tcp image",
		[]any{"serve", "-p", "http"}, []any{"-u", "app", "-p", int64(8080)},
	} {
		var set Set
		set.Collect(object{"args": doc})
		if !set.Empty() {
			t.Errorf("%q counts as secret", doc)
		}
	}
	doc := object{"args": []any{"--password", "abc", "serve"}}
	if got := Show(doc, nil, doc); got != `{"args":["--password","(hidden)","serve"]}` {
		t.Errorf("got %s", got)
	}
}

// The lines that may hold a secret end in a tilde. Each secret starts with "planted".
const indirect = `{{ $xr := .observed.composite.resource }}
{{ $seen := getComposedResource . "bucket" }}
{{ $db := dict "name" "orders-db" "phrase" "planted1" }}~
{{ $alias := $db }}
{{ $_ := set $db "phrase" "planted2" }}~
{{ $long := dict~
  "word" "other" }}~
{{ $flag := "planted3" }}~
stringData:~
  a: {{ $alias.phrase }}{{ $long.word }}{{ $xr.spec.a }}{{ $seen.status.b }}~
args:
- --token {{ $flag }}
- --password
- planted4~
- serve
{{ $short := "planted8" }}~
command:
- mysql
args:
- -p{{ $short }}
- -pplanted9
run:
- sshpass
- -p
- planted0~
- ssh
- -p
- "2222"
resources:
- base:
    kind: ConfigMap
  patches:
  - toFieldPath: data.level
    transforms:
    - map: {development: debug}
- base:
    kind: Secret
  patches:
  - transforms:~
    - type: map~
      map:~
        development: planted5~
    - string: {type: Format, fmt: "planted6"}~
    toFieldPath: data.a
  - toFieldPath: stringData.b
    combine:~
      strategy: string~
      string:~
        fmt: planted7~`

func TestTextFlowFollowsVariablesFlagsAndPatches(t *testing.T) {
	flow := ReadText(map[string]string{"a.yaml": strings.ReplaceAll(indirect, "~", "")})
	for i, line := range strings.Split(indirect, "\n") {
		if hides, _ := flow.Hides("a.yaml", i+1); hides != strings.HasSuffix(line, "~") {
			t.Errorf("%q: hidden is %v", line, hides)
		}
	}
	for _, digit := range "0123456789" {
		if !flow.Known().Has("planted" + string(digit)) {
			t.Errorf("planted%c is not known", digit)
		}
	}
	for _, open := range strings.Fields("orders-db bucket phrase debug development Format string map serve") {
		if flow.Known().Has(open) {
			t.Errorf("%s counts as secret", open)
		}
	}
}

func TestTextFlow(t *testing.T) {
	flow := ReadText(map[string]string{"a.yaml": template})
	for i, line := range strings.Split(template, "\n") {
		if hides, _ := flow.Hides("a.yaml", i+1); hides != strings.HasSuffix(line, " ") {
			t.Errorf("%q: hidden is %v", line, hides)
		}
	}
	for _, value := range []string{"first-literal", "second-literal", "third-literal", "fourth-literal"} {
		if !flow.Known().Has(value) {
			t.Errorf("%s is not known", value)
		}
	}
	if flow.Known().Holds("turquoise dedicated quick entry") {
		t.Error("an open value is hidden")
	}
	if flow.Input([]string{"spec", "phrase"}) != ToSecret || flow.Input([]string{"spec", "size"}) != ToOpen {
		t.Error("the spec's fields are not told apart")
	}
}

func FuzzScrub(f *testing.F) {
	f.Add(template, "a: {{ \"x")
	f.Add("Zq81-kk27-Vb90", `value "é%2`)
	f.Fuzz(func(t *testing.T, secret, text string) {
		set := ReadText(map[string]string{"a.yaml": secret, "b.cue": text}).Known()
		set.Collect(object{"password": secret, "other": text})
		set.Scrub(text + secret)
		set.OnlyOpenValues(text)
	})
}
