# A change to one file can break a unit elsewhere, so both hooks check the whole repository.
# They run on every commit, since pre-commit does not match a deleted file against `files`.
- id: tfrewire-check
  name: tfrewire check
  description: Fail on new remote state lookups, missing inputs, dangling paths, cycles and shared states.
  entry: tfrewire check
  language: golang
  pass_filenames: false
  always_run: true

- id: tfrewire-check-system
  name: tfrewire check
  description: The same, with the tfrewire that is on PATH.
  entry: tfrewire check
  language: system
  pass_filenames: false
  always_run: true
