// Package adopt gives plain roots the smallest terragrunt.hcl that plans as before, on Terragrunt 0.67 and 1.0.
//
// A root keeps its backend, its state and its files, so Terraform alone goes on working in it. The unit includes
// nothing: a shared file that generates a backend would clash with the root's own, or replace it in silence.
//
// # Hazards
//
// Terragrunt runs a copy of the code. Package workcopy says what that must hold, and what the code would see of it.
// A fileset or an archive that would find Terragrunt's files is edited to leave them out.
//
// A local state is copied with the code. The first plan is clean, and an apply is lost with the cache. So the unit
// names the state by its absolute path:
//
//	remote_state {
//	  backend = "local"
//	  config  = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
//	}
//
// Such a unit always has a source. Without one, Terragrunt 0.67 runs in place, and init empties the file as it
// migrates it onto itself.
//
// Terragrunt prefers OpenTofu where both engines are installed, and would rewrite a lock file of Terraform's. So the
// unit names the engine, where the repository tells it.
//
// # Roots that are left
//
// What cannot be repaired leaves that root alone, with all its runs, and the others are adopted. That holds for what
// the proof finds too: the root to blame is taken out, and the step is made again.
package adopt
