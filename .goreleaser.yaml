version: 2
project_name: tfrewire

builds:
  - main: ./cmd/tfrewire
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - docs
      - src: internal/ui/picture/page/cytoscape/LICENSE
        dst: docs/cytoscape.LICENSE
      - src: cmd/tfrewire/completions/bash
        dst: completions/tfrewire.bash
      - src: cmd/tfrewire/completions/zsh
        dst: completions/_tfrewire
      - src: cmd/tfrewire/completions/fish
        dst: completions/tfrewire.fish

checksum:
  name_template: checksums.txt

# `make dist` writes archives to dist/, and publishes nothing.
release:
  disable: true
