// Package sandbox gives an end-to-end test a repository on which the real tools can run.
//
// A sandbox needs no credentials, and sees none of the user's. Every AWS endpoint, and the proxy for every
// other address, is one server on loopback: it serves S3 and refuses to forward anything. So the HCL of a
// case holds no test settings. Only the OpenTofu toolchain is given S3: Terragrunt 0.67 ignores the
// endpoints, and the proxy refused the requests of Terraform 1.11.
//
// Whenever a test asks tfrewire for JSON, the output is held against its schema in docs/schemas.
//
// Sandboxes share nothing, so their tests can be parallel. A missing tool fails the test, and never skips it.
// Tests that use this package carry the build tag e2e.
package sandbox
