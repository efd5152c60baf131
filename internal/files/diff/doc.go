// Package diff prints changes to files as a patch in git's format.
//
// Applied to the old files, a patch gives the new ones byte for byte, with their modes. Nothing is
// normalised: a carriage return or a byte order mark is content like any other.
package diff
