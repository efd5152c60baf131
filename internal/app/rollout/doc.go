// Package rollout takes a repository's environments through adopt, convert, relocate and verify, in the
// config's order.
//
// These always hold:
//
//   - Progress is read from the repository. There is no file of its own to lose or to fall behind.
//   - Every environment is planned, and then verified, before the checkout is written to. So a refusal or an
//     interruption leaves it as it was, and a dry run plans what the real run does.
//   - An environment's steps are those of `convert --env` followed by `relocate --env`, after those of `adopt` if
//     it is still plain.
//   - Nothing is built on an environment that did not pass: not in this run, and not in a later one, which
//     first verifies the rollout's unmerged commits below HEAD.
package rollout
