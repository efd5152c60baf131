package planfile

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Plan is what a saved plan says of itself. It holds secrets: compare its texts, and never print them.
type Plan struct {
	// Changes holds an entry for each resource and output. Equal entries are equal changes.
	Changes map[string]string
	// Idle says that the plan changes, moves and imports nothing.
	Idle bool
	// State stands for the managed resources of the state that the plan started from.
	State string
	// Engine is the version of the engine.
	Engine string
	// Locked gives the version of each provider, by its address.
	Locked map[string]string
	// ProviderOf gives the provider configuration of each resource, with its alias.
	ProviderOf map[string]string

	// variables holds the encoded value of each root variable that was given one.
	variables map[string]string
	// modules holds the files of each module by its key: "" for the root, and "a.b" for module.a.module.b.
	modules map[string][]*syntax.File
}

var errUnknownForm = errors.New("the saved plan has a form that tfrewire does not know")

// Read opens a saved plan.
func Read(name string) (*Plan, error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	p := &Plan{
		Changes:    map[string]string{},
		ProviderOf: map[string]string{},
		variables:  map[string]string{},
		modules:    map[string][]*syntax.File{},
	}
	for _, read := range []func(fs.FS) error{p.readChanges, p.readState, p.readLocks, p.readCode} {
		if err := read(archive); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// storedResource is the part of a state's resource that a refresh starts from.
type storedResource struct {
	Module, Mode, Type, Name, Provider string
	Instances                          []struct {
		Key             json.RawMessage `json:"index_key"`
		Deposed, Status string
		Attributes      json.RawMessage
		FlatAttributes  json.RawMessage `json:"attributes_flat"`
	}
}

func (p *Plan) readState(archive fs.FS) error {
	text, err := fs.ReadFile(archive, "tfstate-prev")
	if err != nil {
		return err
	}
	var state struct {
		Version   int
		Resources []storedResource
	}
	if json.Unmarshal(text, &state) != nil || state.Version != 4 {
		return errUnknownForm
	}
	// Every plan reads its data sources anew, and forgets those that the code no longer has.
	managed := slices.DeleteFunc(state.Resources, func(r storedResource) bool { return r.Mode == "data" })
	text, err = json.Marshal(managed)
	p.State = string(text)
	return err
}

// LockFile is the name of the file that records which providers were chosen.
const LockFile = ".terraform.lock.hcl"

// Locked gives the version of each provider in a lock file, by its address.
func Locked(src []byte) map[string]string {
	versions := map[string]string{}
	for _, block := range syntax.Parse(LockFile, src).Blocks("provider") {
		versions[syntax.Label(block)] = syntax.LiteralAttribute(block.Body, "version")
	}
	return versions
}

func (p *Plan) readLocks(archive fs.FS) error {
	src, err := fs.ReadFile(archive, LockFile)
	p.Locked = Locked(src)
	return err
}

func (p *Plan) readCode(archive fs.FS) error {
	text, err := fs.ReadFile(archive, "tfconfig/modules.json")
	if err != nil {
		return err
	}
	var manifest []struct{ Key string }
	if json.Unmarshal(text, &manifest) != nil || len(manifest) == 0 {
		return errUnknownForm
	}
	for _, module := range manifest {
		dir := "tfconfig/m-" + module.Key
		entries, err := fs.ReadDir(archive, dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			src, err := fs.ReadFile(archive, dir+"/"+entry.Name())
			if err != nil {
				return err
			}
			file := syntax.Parse(entry.Name(), src)
			if file.Err != nil {
				return errUnknownForm
			}
			p.modules[module.Key] = append(p.modules[module.Key], file)
		}
	}
	return nil
}
