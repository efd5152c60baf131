// Package wireregion makes the directory decide the region: the provider of a unit below stage/us-east-1, and the
// inputs that carry its region, come to read stage/us-east-1/region.hcl. It is one step, which any verb may take.
//
// # Words
//
//   - a home is a region's directory, with its region.hcl;
//   - a carrier is something that gives a unit its region: an argument of a default provider, or a variable;
//   - a site is one edit, and a way is the sites that together make one carrier follow the directory;
//   - a need is a carrier that does not follow yet;
//   - a viewer is a file as one unit evaluates it. It is flat if it finds no region.hcl.
//
// # The probe
//
// Whether a carrier follows is never judged from its text. The home is copied, in memory, to a region that does not
// exist, and the copy is evaluated. That finds the work, leaves alone what people have wired in their own way, and
// shows afterwards that the edits took effect.
//
// # Edit the use, not the origin
//
// One value often serves two purposes:
//
//	remote_state { config = { region = local.common.aws_region } }
//	inputs = local.common
//
// So the edit goes where the provider or the input takes the value, and the state bucket keeps its region. Only a
// local that serves nothing else is changed itself.
//
// # No fallback for a mistake
//
// With try(read_terragrunt_config(...).locals.region, "us-east-1"), a misspelt local gives the old region in silence.
// Where a file has flat viewers, the old value is the default of the read instead. That applies only if there is no
// file.
//
// # Shared files first
//
// The first way of each carrier edits the file that most units share. If the proof shows that this would change some
// unit, the site is barred, and the next way edits the unit's own file. A carrier with no way left is reported.
package wireregion
