// Package backend says where a state lives, given a backend's settings.
//
// Each backend is one file that names the settings which identify a state. Credentials never enter
// a Location, so one can be printed.
package backend
