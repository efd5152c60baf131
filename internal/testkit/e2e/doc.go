// Package e2e takes the cases in fixtures/ through the program. It has only tests. Those that need the real
// tools have the build tag e2e. One case without them, and on one toolchain (tofu, terraform or legacy), is
//
//	go test ./internal/testkit/e2e -run 'TestOffline/convert-cycle$'
//	go test -tags e2e ./internal/testkit/e2e -run 'TestCases/convert-cycle$/tofu'
//
// # Steps
//
// The steps of a case's header run from top to bottom. These set the case up:
//
//	s3: BUCKET...      these buckets exist on the sandbox's server
//	provider: aws      the code uses the real AWS provider, from a local mirror, against moto on loopback
//	provider: archive  the code uses the real archive provider, from a local mirror
//	provider: kubernetes
//	                   the code uses the real Kubernetes provider, against a real API server on loopback
//	root: DIR [| INIT ARGS [| PLAN ARGS [| WORKSPACE]]]
//	                   a plain root, which is applied without Terragrunt before the units
//	not-unit: GLOB     these terragrunt.hcl files are included, not run
//	pending: GLOB      these units are new, and are not planned until an apply step
//	unknown: UNIT: KEY this setting comes from a command, so the evaluator may not know what Terragrunt renders
//
// These act:
//
//	run: ARGS [=> N]   run tfrewire, and expect exit code N, by default 0
//	try: ARGS          the same, where a refusal and exit code 2 are right too
//	edit: PATH A => B  commit a change of the text A to B; with no A, append B
//	add: NAME          commit the archive's files under +NAME/
//	apply: UNIT...     apply these units
//	sh: COMMAND        run a line of sh, which must exit 0; tfrewire and tflint are on its PATH
//
// These check:
//
//	says: REGEX        the last run printed the pattern, to stdout or stderr
//	left: N            N terraform_remote_state blocks remain
//	units: N           there are N units
//	kept: REASON       scan reports a kept lookup with this reason
//	row: REGEX         scan has a row, as "UNIT ADDRESS PRODUCER STATUS REASON inexact undeclared", that matches
//	has: GLOB REGEX    some tracked file that matches the glob holds the pattern
//	lacks: GLOB REGEX  none does, and the glob matches a file
//	same: GLOB         these files are as they were at the start
//	becomes: NAME      the archive's files under +NAME/ are in the repository, byte for byte
//	exists: PATH       the file is there; s3://BUCKET/KEY names an object
//	commits: N         at least N commits were added
//	oneshot: ARGS      this command, run on the start, gives the same tree
//	output: UNIT REGEX the JSON of the unit's outputs holds the pattern
//	fails: UNIT        its plan is an error
//	plain: yes         every plain root still plans clean without Terragrunt
//	rebuild: yes       with all state wiped, applying in dependency order gives the first outputs
//
// In a glob, * also matches a slash. In a command, $WORK is the directory that holds the repositories.
// Files under ../NAME/ make another repository, tagged v1.0.0, which git also finds at https://git.test/NAME.
//
// # The expected section
//
// A case ends with a section named [expected]. For each run that needs no real tool, it holds the command, what
// that printed, its exit code, the message of each commit, and the diff of the dry run:
//
//	-- [expected] --
//	$ tfrewire convert
//	Changed 3 files in 3 commits on tfrewire/convert. Switched to it.
//	[exit 0]
//
//	[commit] Bridge 1 remote state block
//
//	diff --git a/modules/app/main.tf b/modules/app/main.tf
//
// A commit's id is spelled <ID>, a carriage return <CR>, and a byte order mark <BOM>. `make expected` writes the
// sections. It touches nothing above them, so the steps still hold a case to what it is for.
//
// # Invariants
//
// No case can opt out of these.
//
//  1. After a run, main has not moved, the work tree is clean, and git finds no fault in the objects.
//  2. A refusal changes nothing: no ref, index, file or directory, ignored or not, in any repository of the case,
//     and no object on the server.
//  3. Where a command writes without reading state, its dry run changes nothing and predicts both the exit code
//     and the tree. A second run changes nothing, and exits as the first did.
//  4. Whenever a run prints JSON, that follows its schema.
//
// With no real tool, TestOffline runs fixtures/cases, fixtures/offline and fixtures/release. A case stops at the
// first action that needs a tool, and passes over a check or a verify that does.
//
//  5. The runs give the expected section.
//  6. At each commit, a file parses if it did, and is formatted if it was, wherever it has moved.
//
// TestOtherFormsGiveTheSame, in `make e2e`, runs them twice more.
//
//  7. A second copy of the case, run with --format json, gives the same exit codes and the same trees.
//  8. The result is the same when the code has CRLF line ends, a BOM and no final newline. This is not asked of
//     a case with edit, add or sh steps, which are written for one text.
//
// With the tools, TestCases runs fixtures/cases, and the cases in fixtures/release that need them. A case is first
// applied, unit by unit in the archive's order.
//
//  9. Every unit plans clean after each run, alone and from a cold cache.
//
// # The matrix
//
// Every case runs on Terragrunt 1.0 with OpenTofu. cases_test.go lists a few that are also planned at the start
// and at each commit of a run, and a few that also run on Terraform and on Terragrunt 0.67. Every
// adopt-trap-* case runs on both versions of Terragrunt.
//
// With TFREWIRE_MATRIX=1, as in `make matrix`, every case is planned at each commit and is also saved in each style
// alone, and every convert-* and shapes-* case on local state runs on all three toolchains.
//
// # What the release stored
//
// The files of a case in fixtures/release were written or accepted by the first release. They stand for the
// repositories of its users, so they are never edited or regenerated: a new form gets a new case. Only their
// expected sections follow the program.
package e2e
