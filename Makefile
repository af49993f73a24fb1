# One set of build flags for every target, so that one build cache serves them all.
export CGO_ENABLED := 0

# The Go modules that hold code. e2e/tools only names the versions of Crossplane and of its functions.
MODULES := . component e2e
TOOLS := $(CURDIR)/.tools
export PATH := $(PATH):$(TOOLS)/bin

.PHONY: build test lint e2e race fuzz docs bench bench-pipelines dist tools

build:
	go build -ldflags '-s -w' -o bin/ ./cmd/...

test:
	for module in $(filter-out e2e,$(MODULES)); do (cd $$module && go test ./...) || exit; done

lint:
	@command -v golangci-lint >/dev/null || $(MAKE) tools
	@files=$$(gofmt -l */) && test -z "$$files" || { echo "run gofmt on: $$files"; exit 1; }
	for module in $(MODULES); do (cd $$module && go vet ./... && golangci-lint run ./...) || exit; done

# ARGS goes to go test, as in: make e2e ARGS='-run Function -v'
e2e: build bin/crossplane bin/function-go-templating
	@for tool in act actionlint pre-commit cue "$${KUBEBUILDER_ASSETS:-$(TOOLS)/bin}/kube-apiserver"; do command -v "$$tool" >/dev/null || { $(MAKE) tools; exit; }; done
	KUBEBUILDER_ASSETS="$${KUBEBUILDER_ASSETS:-$(TOOLS)/bin}" scripts/e2e.sh $(ARGS)

# The skipped tests work close to a worker's memory cap, which the detector's own memory passes.
race:
	CGO_ENABLED=1 go test -race -skip 'TestARunawayModuleFailsOnlyItsOwnCall|TestAWornWorkerIsReplacedUnnoticed|TestAWorkerEvictsModulesAndLivesOn' ./engine ./fixtures ./function ./function/server
	CGO_ENABLED=1 go test -race -run 'Cache|Dependents|TwoKubernetes|BaseHas' ./internal/cli

# SECONDS_EACH is how long each target runs, as in: make fuzz SECONDS_EACH=600
fuzz:
	scripts/fuzz.sh $(SECONDS_EACH)

# Rewrites what is generated from the code: the rules' examples and reference, the configuration's schema, and the output in the manual.
docs:
	go test ./lint/rules -run TestTheExamplesAreCurrent -update
	$(MAKE) build
	bin/cuegate rules --format markdown >docs/rules.md
	go test ./internal/project/config -run TestSchemaIsCurrent -update
	go test ./internal/cli -run 'TestTheManualsS(essions|nippets)' -update-manual

bench: build
	cd e2e && go run ./bench $(if $(PEER),-peer "$(abspath $(PEER))") $(ARGS)

# A render of a Composition, beside the same one by Crossplane and the real functions.
bench-pipelines: build bin/crossplane bin/function-go-templating
	scripts/e2e.sh -run '^$$' -bench 'Render|Check' -benchtime 50x

dist:
	scripts/dist.sh

tools:
	@command -v micromamba >/dev/null || { echo "install micromamba, or put these on the PATH: $$(grep -v '^#' scripts/tools.txt | xargs)"; exit 1; }
	micromamba create --yes --quiet --prefix "$(TOOLS)" --override-channels --channel conda-forge --file scripts/tools.txt

# Crossplane refuses packages unless it knows its own version.
bin/crossplane: e2e/tools/go.mod
	cd e2e/tools && go build -o ../../$@ \
		-ldflags "-s -w -X github.com/crossplane/crossplane-runtime/v2/pkg/version.version=$$(go list -m -f '{{.Version}}' github.com/crossplane/crossplane/v2)" \
		github.com/crossplane/crossplane/v2/cmd/crossplane

# One build gives all the real functions. Go fetches the newer toolchain that they need.
bin/function-go-templating: e2e/tools/functions/go.mod
	cd e2e/tools/functions && GOTOOLCHAIN=auto go build -ldflags '-s -w' -o ../../../bin/ tool
