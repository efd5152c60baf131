package module

import (
	"regexp"
	"slices"
)

var (
	fileCall = regexp.MustCompile(`file\w*\(`)
	// placeWord matches path.cwd, path.module and the end of abspath(.
	placeWord = regexp.MustCompile(`path(\.cwd|\.module|\()`)
)

// MayReadFile reports whether the module's own code may call a file function. It parses nothing.
func (m *Module) MayReadFile() bool {
	return m.readsFile.Get(func() bool { return slices.ContainsFunc(m.Files, (*File).MayReadFile) })
}

// MayTellPlace reports whether the module's own code may depend on the directory that it runs in.
func (m *Module) MayTellPlace() bool {
	return m.tellsPlace.Get(func() bool {
		return slices.ContainsFunc(m.Files, func(file *File) bool { return placeWord.Match(file.Src) })
	})
}

// MayReadFile reports whether the file may call a file function.
func (f *File) MayReadFile() bool { return fileCall.Match(f.Src) }
