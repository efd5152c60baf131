package compare

import (
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// Expect is what a step may change. The zero Expect allows only what no tool can see, such as comments.
type Expect struct {
	// Move maps the old paths to the new. Any path may then be respelled, if it leads to the same file.
	Move *paths.Move
	// Accepted are the values that may follow the move. No name lets the place of a state change.
	Accepted Accepted
	// Units holds the changes to units, by their directories before the step.
	Units map[string]Unit
	// NewUnits are the directories that become units. Each must evaluate, and have a state of its own.
	NewUnits []string
	// Adopted holds, by the directory of each unit that is made of a plain root, the run of that root which it must
	// equal, from Graph.Evaluate. Code may then gain the shields of package workcopy.
	Adopted map[string]*graph.Unit
	// Split is the unit that the step makes two of, or nil. The halves are among NewUnits.
	Split *Split
	// Originals gives, for a new unit that is a copy, the unit that it was made from. The copy may have as many
	// problems as that has, as where both read a file of secrets that this checkout lacks.
	Originals map[string]string
	// Code holds the declarations that the step rewrites.
	Code Code
	// Resupplied are the variables that may reach a module another way, such as by an input in place of a default.
	// Each must keep its value there. So must every provider, and the locals and arguments that Code names.
	Resupplied []string
	// Mends says that a merge has broken what the step names. A block that Code names may then be new, and the Inputs
	// of a unit may have been set already.
	Mends bool
	// Rekeyed are the states whose lookups may follow them to another key.
	Rekeyed []Rekey
	// Pruned are the variables that modules lose. A root whose module does not declare one may stop setting it.
	Pruned []string
	// TakenOver gives, by the directory of a root, the address of each bridged block that it starts to feed, and
	// that of the block of its own which reads the same states instead.
	TakenOver map[string]map[string]string
	// Files are the paths, after the step, of the other files that it writes, such as a record. What a unit
	// reads of them is compared all the same.
	Files []string
}

// Rekey is the old place of a state, and that of its copy.
type Rekey struct{ From, To backend.Location }

// Takes reports whether a lookup that goes from one location to another follows the state.
func (r Rekey) Takes(was, now backend.Location) bool { return r.From.Same(was) && r.To.Same(now) }

// Unit is what a step changes in one unit. All of it must happen, apart from StateKey.
type Unit struct {
	// Inputs are the variables that it starts to set.
	Inputs []string
	// Producers are the units whose outputs it starts to read. It may gain a dependency block for each, or have
	// one stop skipping its outputs, and may drop each from its dependencies block.
	Producers []string
	// Dropped are the units whose dependency blocks it may lose.
	Dropped []string
	// Hooks are the labels of the hooks that it loses.
	Hooks []string
	// Mocked are the labels of the dependency blocks whose mocks may change, where no plan can use them.
	Mocked []string
	// Lookups are those that it stops reading from the state.
	Lookups []Wired
	// Ref is the version that its source goes to, or "".
	Ref string
	// StateKey lets the key of its state change, and nothing else about the state.
	StateKey bool
}

// Wired is a block that a unit stops reading.
type Wired struct {
	// Address is the block's address in the unit, without an instance key.
	Address string
	// Variables are those of the block's module that take its place.
	Variables []string
	// Producers are the units whose outputs each variable must be made of, and of nothing else.
	Producers []string
}

// Name is something that a module declares, spelled as a reference to it would be.
type Name string

// Variable names a variable.
func Variable(name string) Name { return Name("var." + name) }

// Local names a local value.
func Local(name string) Name { return Name("local." + name) }

// Output names an output.
func Output(name string) Name { return Name("output." + name) }

// Lookup names a terraform_remote_state block.
func Lookup(name string) Name { return Name("data." + module.RemoteState + "." + name) }

// Argument names one argument of a module call. Where that is the source, only its ref may change.
func Argument(call, name string) Name { return Name("module." + call + "." + name) }

// ProviderArgument names one argument of a provider's blocks. It is only for a step that declares Resupplied.
func ProviderArgument(provider, name string) Name { return Name("provider." + provider + "." + name) }

// Code holds names by the directory of their module. What is named may be added, changed or removed, and a
// reference to one named thing may become a reference to another. The rest of each expression must stay.
type Code map[string]map[Name]bool

// Add names things in the module in dir.
func (c Code) Add(dir string, names ...Name) {
	if c[dir] == nil {
		c[dir] = map[Name]bool{}
	}
	for _, name := range names {
		c[dir][name] = true
	}
}

// NewStateKeys is the Expect of a step that gives units other keys, and changes nothing else about them.
func NewStateKeys(units []*graph.Unit) Expect {
	expect := Expect{Units: map[string]Unit{}}
	for _, u := range units {
		expect.Units[u.Dir] = Unit{StateKey: true}
	}
	return expect
}
