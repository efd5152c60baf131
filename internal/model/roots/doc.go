// Package roots says how plain roots are run.
//
// A root with a complete backend block is run as it stands. Any other is run by a script or by CI, which pass backend
// files, var files, variables or a workspace, often once for each environment. Scripts are never read: the config's
// adopt blocks describe those runs. A root that shows a sign of needing more than the config says is unexplained. It
// has no runs, since its defaults would plan something else, and would choose the wrong producers.
//
// The names of files are only ever used to propose a block, which a person reads and pastes.
package roots
