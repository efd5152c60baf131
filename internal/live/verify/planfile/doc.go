// Package planfile reads what `plan -out` saves, without the engine. `show -json` starts every provider again, and
// so takes as long as the plan did.
//
// A saved plan is a zip archive. It holds the changes, the state that the plan started from, the lock file, and the
// code of every module as the engine read it, generated and downloaded files included. Neither engine promises that
// form, so this package only ever finds that two plans are alike. Whatever it cannot read, such as an encrypted plan,
// is an error, and the caller then asks the engine.
package planfile
