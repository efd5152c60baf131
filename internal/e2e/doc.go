// Package e2e runs every case in fixtures/cases against the real tools. It has only tests. Those
// that need the tools have the build tag e2e. One case on one toolchain (tofu, terraform or legacy) is
//
//	go test -tags e2e ./internal/e2e -run 'TestCases/convert-cycle$/tofu'
//
// A case is applied for real, unit by unit in the archive's order, and must plan clean. Then the steps of its
// header run from top to bottom:
//
//	run: ARGS [=> N]   run tfrewire, and expect exit code N, by default 0
//	try: ARGS          the same, where a refusal and exit code 2 are right too
//	left: N            N terraform_remote_state blocks remain
//	kept: REASON       scan reports a kept lookup with this reason
//	has: GLOB REGEX    some tracked file that matches the glob holds the pattern
//	lacks: GLOB REGEX  none does, and the glob matches a file
//	same: GLOB         these files are as they were at the start
//	exists: PATH       the file is there; s3://BUCKET/KEY names an object
//	commits: N         at least N commits were added
//	oneshot: ARGS      this command, run on the start, gives the same tree
//	rebuild: yes       with all state wiped, applying in dependency order gives the first outputs
//	says: REGEX        the last run wrote the pattern to stderr
//	row: REGEX         scan has a row, as "UNIT ADDRESS PRODUCER STATUS REASON inexact undeclared", that matches
//	edit: PATH A => B  commit a change of the text A to B; with no A, append B
//	s3: BUCKET...      these buckets exist on the sandbox's server
//	not-unit: PATH     this terragrunt.hcl is included, not run
//	unknown: UNIT: KEY this setting comes from a command, so the evaluator may not know what Terragrunt renders
//
// In a glob, * also matches a slash. In a command, $WORK is the directory that holds the repositories.
// Files under ../NAME/ make another repository, tagged v1.0.0, which git also finds at https://git.test/NAME.
//
// No case can opt out of these invariants. After a run, main has not moved, the work tree is clean, git finds
// no fault in the objects, and every unit plans clean. A refusal changes nothing. For convert, relocate and
// rollout --through, every unit plans clean at every commit, the dry run changes nothing and predicts both the
// exit code and the tree, and a second run adds no commit.
//
// Every case runs on Terragrunt 1.0 with OpenTofu. The convert-* and shapes-* cases on local state also run
// on Terraform, and on Terragrunt 0.67.
//
// Without the tag, the same cases and those in fixtures/offline run with no real tool, up to the first step
// that needs one. In place of a plan, every file must still parse, and stay formatted if it was. Each case
// must also give the same result when its files have CRLF line ends, a BOM, or no final newline.
package e2e
