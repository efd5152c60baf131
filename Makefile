# `make build` and `make test` need only Go, make and git. The other targets use the tools on PATH, and
# otherwise install pinned ones from conda-forge into TFREWIRE_TOOLS with micromamba.
TFREWIRE_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tfrewire-toolchain
export TFREWIRE_TOOLS

# Extra arguments for `go test`, as in TESTFLAGS=-race or TESTFLAGS='-run TestCases/convert-cycle/tofu'.
TESTFLAGS ?=

new_packages     := terragrunt=1.0.6 opentofu=1.11.5 terraform=1.15.5
old_packages     := terragrunt=0.67.16 terraform=1.15.5
lint_packages    := golangci-lint=2.12.2
release_packages := goreleaser=2.11.2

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

.PHONY: build install test lint e2e tools demo bench dist generate clean

build:
	go build -o bin/tfrewire ./cmd/tfrewire

install:
	go install ./cmd/tfrewire

test:
	go test $(TESTFLAGS) ./...

lint:
	@$(call provide,golangci-lint,lint)
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "Run gofmt -w on:" $$unformatted >&2; exit 1; }
	go vet -tags e2e ./...
	GOOS=windows go build ./...
	$(call with,lint) golangci-lint run

# The test cache cannot see the real tools or the built program, hence -count=1.
e2e: tools
	go test -tags e2e -count=1 -timeout 90m $(TESTFLAGS) $(e2e_packages)

# Two Terragrunts cannot share PATH, so the old one always comes from TFREWIRE_TOOLS.
tools:
	@$(call provide,terragrunt tofu terraform,new)
	@[ -x "$(TFREWIRE_TOOLS)/old/bin/terragrunt" ] || { $(call fetch,old); }

demo: build
	fixtures/demo.sh

bench: build tools
	$(call with,new) go run ./internal/bench $(BENCHFLAGS)

dist:
	@$(call provide,goreleaser,release)
	$(call with,release) goreleaser release --snapshot --clean

generate:
	@$(call provide,tofu,new)
	$(call with,new) go generate ./...

clean:
	rm -rf bin dist
