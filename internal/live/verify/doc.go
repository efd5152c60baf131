// Package verify plans the units that a change affects, at a base commit and in the work tree, and compares
// the two plans.
//
// These always hold:
//
//   - Nothing is applied and no state is locked. Both plans run in copies, at one path, so the checkout,
//     its index and its refs are only read.
//   - The base is the work tree with the changed files put back. It sees the same ignored files and state.
//   - A unit that was adopted is held to its plain root, which the engine alone plans at the base.
//   - A unit that was split is held to the plans of its parts together.
//   - When in doubt, a unit is affected.
//   - Only two complete plans that agree are a pass. A unit that appeared, disappeared or could not be planned is not.
//     The one exception is a unit that `region add` made, and recorded.
//   - The two sides share no working directory, backend, module or lock file. They share packages of providers only.
//   - Plans that did not refresh pass only if they started from one state, with providers that are known to be alike.
//   - A Report holds no value that either plan marks sensitive.
//   - The cache holds passes only, and no value but the keys in an address. Its key covers every state that the
//     plans read.
package verify
