// Package browser drives headless Chromium and Firefox, with one protocol: WebDriver BiDi. Firefox speaks it by
// itself, and Chromium through ChromeDriver.
//
// These always hold:
//
//   - A browser has a new profile, and resolves no host name, so it reaches nothing beyond this machine.
//   - Clicks and keys are those of a real mouse and keyboard, so they hit only what a user could.
//   - An uncaught exception, an error in the console or a breach of the content security policy fails the test.
package browser
