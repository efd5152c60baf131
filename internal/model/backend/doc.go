// Package backend says where a state lives, given a backend's settings and the environment that it reads.
//
// Each backend is one file that names the settings which identify a state. Credentials never enter
// a Location, so one can be printed.
//
// Two locations are the same, different, or not known to differ. Ask Compare, since one state has several
// spellings, and use Index where locations go into a map.
package backend
