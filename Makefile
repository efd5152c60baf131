# `make build` and `make test` need only Go, make and git. The other targets use the tools on PATH, and
# otherwise install pinned ones from conda-forge into TFREWIRE_TOOLS with micromamba.
TFREWIRE_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tfrewire-toolchain
export TFREWIRE_TOOLS

# Extra arguments for `go test`, as in TESTFLAGS=-race or TESTFLAGS='-run TestCases/convert-cycle/tofu'.
TESTFLAGS ?=

new_packages       := terragrunt=1.0.6 opentofu=1.11.5 terraform=1.15.5
old_packages       := terragrunt=0.67.16 terraform=1.15.5
moto_packages      := moto flask flask-cors boto3
providers_packages := terraform-provider-aws=6.46.0
archive_packages   := terraform-provider-archive=2.8.0
kube_packages      := kubernetes-server=1.34.3 etcd terraform-provider-kubernetes=3.1.0
lint_packages      := golangci-lint=2.12.2
script_packages    := typescript=5.9.3 biome=2.4.10
tflint_packages    := tflint=0.62.1
release_packages   := goreleaser=2.11.2

# $(call provide,PROGRAMS,SET) installs a set of packages, unless PATH or an earlier run has all its programs.
provide = for program in $(1); do \
	  command -v $$program >/dev/null || [ -x "$(TFREWIRE_TOOLS)/$(2)/bin/$$program" ] || { $(call fetch,$(2)); break; }; \
	done
fetch = command -v micromamba >/dev/null || { echo "Install micromamba, which fetches $($(1)_packages)." >&2; exit 1; }; \
	echo "Installing $($(1)_packages) into $(TFREWIRE_TOOLS)/$(1)" >&2; \
	micromamba create -y -q -p "$(TFREWIRE_TOOLS)/$(1)" -c conda-forge $($(1)_packages) || exit 1
with = PATH="$$PATH:$(TFREWIRE_TOOLS)/$(1)/bin"

# The packages that have tests under the e2e tag.
e2e_packages = $(sort $(dir $(shell grep -rlE --include='*_test.go' '^//go:build.*e2e' ./cmd ./internal ./pkg ./docs ./fixtures 2>/dev/null)))

.PHONY: build install test expected cover race lint lint-page api e2e matrix tools providers demo bench dist generate clean

build:
	go build -o bin/tfrewire ./cmd/tfrewire

install:
	go install ./cmd/tfrewire

test:
	go test -timeout 30m $(TESTFLAGS) ./...

# The race detector, on the tests and on the program that they run. It is slow, so it gets one family of cases
# for each verb, and none of the other tests of package e2e.
race:
	go test -race -timeout 30m $$(go list ./... | grep -v /testkit/e2e)
	go test -race -timeout 30m ./internal/testkit/e2e -run 'TestOffline$$/^(convert|relocate|repos|rollout)-'

# Rewrites what the fixtures expect. Read the diff before you commit it.
expected:
	go test -count=1 ./internal/testkit/e2e -run 'TestOffline|TestPatterns' -update

# What the cases reach in the program, by package. bin/cover.html shows it by line.
cover:
	rm -rf bin/cover && mkdir -p bin/cover
	GOCOVERDIR="$(CURDIR)/bin/cover" go test -count=1 $(TESTFLAGS) ./internal/testkit/e2e
	go tool covdata percent -i bin/cover
	go tool covdata textfmt -i bin/cover -o bin/cover.out
	go tool cover -html bin/cover.out -o bin/cover.html
	@go tool cover -func bin/cover.out | tail -n 1

lint: lint-page
	@$(call provide,golangci-lint,lint)
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "Run gofmt -w on:" $$unformatted >&2; exit 1; }
	go vet -tags e2e ./...
	GOOS=windows go build ./...
	$(call with,lint) golangci-lint run

# The types, the lint and the format of the graph page's scripts. Another version of these tools would judge them
# differently, so they never come from PATH. `make lint-page BIOMEFLAGS=--write` formats them.
lint-page: export CONDA_PREFIX = $(TFREWIRE_TOOLS)/script
lint-page:
	@[ -x "$$CONDA_PREFIX/bin/biome" ] || { $(call fetch,script); }
	PATH="$$CONDA_PREFIX/bin:$$PATH" tsc --project internal/ui/picture/page
	cd internal/ui/picture/page && "$$CONDA_PREFIX/bin/biome" check --error-on-warnings $(BIOMEFLAGS)

# Fails where pkg/ would break a program that was written for the first release. Each record in .ci/api is what
# `apidiff -w` wrote for a package at 0b2033a, and is never rewritten. apidiff exits 0 whatever it finds.
api:
	go -C .ci/api build -o "$(CURDIR)/bin/apidiff" golang.org/x/exp/cmd/apidiff
	@for record in .ci/api/*.export; do \
	  package=./pkg/$$(basename $$record .export); \
	  breaks=$$(bin/apidiff -incompatible $$record $$package) || exit 1; \
	  [ -z "$$breaks" ] || { printf '%s breaks the first release:\n%s\n' $$package "$$breaks" >&2; exit 1; }; \
	done

# The test cache cannot see the real tools or the built program, hence -count=1.
e2e: tools $(if $(shell grep -rl '^provider: ' fixtures),providers)
	go test -tags e2e -count=1 -timeout 90m $(TESTFLAGS) $(e2e_packages)

# Every case in every saved style, on every toolchain, and planned at every commit. It takes hours.
matrix:
	TFREWIRE_MATRIX=1 $(MAKE) e2e TESTFLAGS='-timeout 0 $(TESTFLAGS)'

# Two Terragrunts cannot share PATH, so the old one always comes from TFREWIRE_TOOLS.
tools:
	@$(call provide,terragrunt tofu terraform,new)
	@$(call provide,tflint,tflint)
	@[ -x "$(TFREWIRE_TOOLS)/old/bin/terragrunt" ] || { $(call fetch,old); }

# What a case with a `provider:` step needs. OpenTofu looks for a provider under its own registry's name.
providers:
	@[ -x "$(TFREWIRE_TOOLS)/moto/bin/moto_server" ] || { $(call fetch,moto); }
	@[ -d "$(TFREWIRE_TOOLS)/providers/plugins" ] || { $(call fetch,providers); }
	@[ -d "$(TFREWIRE_TOOLS)/archive/plugins" ] || { $(call fetch,archive); }
	@[ -d "$(TFREWIRE_TOOLS)/kube/plugins" ] || { $(call fetch,kube); }
	@for set in providers archive kube; do \
	  cd "$(TFREWIRE_TOOLS)/$$set/plugins" && { [ -e registry.opentofu.org ] || cp -Rl registry.terraform.io registry.opentofu.org; } || exit 1; \
	done

# Runs the commands of docs/tutorial.md.
demo: build
	@$(call provide,terragrunt tofu,new)
	$(call with,new) fixtures/demo.sh

bench: build tools providers
	$(call with,new) go run ./internal/testkit/bench $(BENCHFLAGS)

dist:
	@$(call provide,goreleaser,release)
	$(call with,release) goreleaser release --snapshot --clean

generate:
	@$(call provide,tofu,new)
	$(call with,new) go generate ./...

clean:
	rm -rf bin dist
