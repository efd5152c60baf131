package backend

import (
	"net/url"
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// Relation is what is known of two locations. Only Same wires a producer, and only Different clears a reader.
type Relation uint8

// The relations, in an order where that of a whole is the greatest of those of its parts.
const (
	Same Relation = iota
	// Undecided locations are not known to differ: an unknown value, or a name server, would settle it.
	Undecided
	Different
)

func (r Relation) String() string {
	return [...]string{"the same", "not known to differ", "different"}[r]
}

// Compare says whether two locations hold one state.
func (l Location) Compare(other Location) Relation {
	kind := compareText(l.Backend, other.Backend)
	if kind == Different {
		return Different
	}
	store := l.compareStore(other)
	if store == Different {
		return Different
	}
	return max(kind, store, l.compareKey(other), l.compareServer(other))
}

// Same reports whether two locations are certainly one.
func (l Location) Same(other Location) bool { return l.Compare(other) == Same }

// CouldBe reports whether two locations are not known to differ.
func (l Location) CouldBe(other Location) bool { return l.Compare(other) != Different }

// Index is the key with its spelling taken out. Two locations whose keys are known are Different unless it is equal.
func (l Location) Index() string {
	switch l.Backend {
	case "s3":
		// Terraform 1.5 cleans a//k and a/b/../k to a/k. What an unknown holds decides where .. leads.
		if eval.KnownText(l.Key) || !strings.Contains(l.Key, "../") {
			return path.Clean("/" + l.Key)[1:]
		}
	case "http":
		if parsed, err := url.Parse(l.Key); err == nil && eval.KnownText(l.Key) {
			return path.Clean("/" + parsed.Path)
		}
	case "remote":
		return lower(l.Key)
	}
	return l.Key
}

// Group is equal for any two locations that are Same, and for few others.
func (l Location) Group() [2]string {
	if l.storeIsAddress() {
		return [2]string{"", l.Index()}
	}
	return [2]string{l.Store, l.Index()}
}

// storeIsAddress reports whether the store is a server, which has many spellings.
func (l Location) storeIsAddress() bool { return l.Backend == "pg" || l.Backend == "consul" }

func (l Location) compareKey(other Location) Relation {
	a, b := l.Index(), other.Index()
	switch {
	case l.Key == other.Key:
		return Same
	case l.Backend == "local" && (mayStartAtRoot(a, b) || mayStartAtRoot(b, a)):
		return Undecided
	case l.Backend == "s3" && (climbsFromUnknown(a) || climbsFromUnknown(b)):
		return max(Undecided, compareText(path.Base(a), path.Base(b)))
	case l.Backend == "http" && eval.KnownText(l.Key+other.Key):
		// Whether http and https, or a slash at the end, lead to one state is up to the server.
		return max(Undecided, compareText(a, b), compareAddresses(address(l.Key), address(other.Key)))
	case l.Backend == "http":
		return compareText(l.Key, other.Key)
	case l.Backend == "remote":
		return max(Undecided, compareText(a, b))
	}
	return compareText(a, b)
}

// mayStartAtRoot reports whether a path that starts with an unknown could be the absolute form of one that starts at
// the repository's root:
//
//	path = "${run_cmd("git", "rev-parse", "--show-toplevel")}/.state/app.tfstate"
func mayStartAtRoot(absolute, fromRoot string) bool {
	rest, startsUnknown := eval.CutSymbol(absolute)
	return startsUnknown && (eval.CouldEqual(absolute, "/"+fromRoot) || strings.HasSuffix(rest, "/"+fromRoot))
}

func climbsFromUnknown(key string) bool { return !eval.KnownText(key) && strings.Contains(key, "../") }

func (l Location) compareStore(other Location) Relation {
	switch {
	case l.Store == other.Store:
		return Same
	case l.Backend == "remote":
		return max(Undecided, compareAddresses(lower(l.Store), lower(other.Store)))
	case l.storeIsAddress():
		return compareAddresses(l.Store, other.Store)
	}
	return compareText(l.Store, other.Store)
}

// compareServer looks at the parts that both sides state. A part that one leaves out comes from the machine that
// runs both, as a kubeconfig's current context does, and is taken to agree.
func (l Location) compareServer(other Location) Relation {
	a, b := l.Server, other.Server
	if a == b || a == (Server{}) || b == (Server{}) {
		return Same
	}
	switch {
	case a.Address != "" && b.Address != "":
		return compareAddresses(a.Address, b.Address)
	case l.Backend != "kubernetes":
		return compareStated(a.Name, b.Name)
	case a.Address != "" || b.Address != "":
		// host = "..." on one side, and on the other a kubeconfig that may name that host.
		return Undecided
	case a.Cluster != "" && b.Cluster != "":
		return max(compareStated(a.File, b.File), compareText(a.Cluster, b.Cluster))
	case a.Cluster != b.Cluster || (a.File == "" || b.File == "") && (a.Name == "" || b.Name == ""):
		// A cluster against a context, or a file against a context.
		return max(compareStated(a.File, b.File), Undecided)
	}
	return max(compareStated(a.File, b.File), compareStated(a.Name, b.Name))
}

func compareStated(a, b string) Relation {
	if a == "" || b == "" {
		return Same
	}
	return compareText(a, b)
}

func compareText(a, b string) Relation {
	switch {
	case a == b:
		return Same
	case eval.CouldEqual(a, b):
		return Undecided
	}
	return Different
}
