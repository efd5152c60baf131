package mend

import (
	"maps"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// Move is an earlier move of a directory.
type Move struct {
	From, To string
	// Environment is the one that relocate moved it in, or "" if mv did.
	Environment string
}

// Command gives the command whose rerun catches up with the move, from the repository's root.
func (m Move) Command() string {
	if m.Environment != "" {
		return words.Command("tfrewire", "relocate", "--env", m.Environment)
	}
	return words.Command("tfrewire", "mv", m.From, m.To)
}

func (m Move) apply(name string) string { return path.Join(m.To, tree.Rel(m.From, name)) }

// places knows where directories have been.
type places struct {
	// moves lead from each former directory to the present one. The latest of a directory comes first.
	moves  []Move
	wentTo func(dir string) string
}

func readPlaces(g *graph.Graph, options Options) (places, error) {
	records, err := pins.Records(g.Tree)
	if err != nil {
		return places{}, err
	}
	known := places{wentTo: options.WentTo}
	for _, home := range slices.Sorted(maps.Keys(records)) {
		for _, name := range slices.Sorted(maps.Keys(records[home].Units)) {
			moved := records[home].Units[name]
			for _, former := range slices.Backward(moved.Former(home)) {
				move := Move{From: former, To: path.Join(home, name)}
				if !moved.Renamed {
					move.Environment = home
				}
				known.moves = append(known.moves, move)
			}
		}
	}
	known.moves = append(known.moves, options.Moves...)
	return known, nil
}

// into lists the moves that brought a directory to where it is, each as a move of that very directory.
func (p places) into(dir string) []Move {
	var own, above []Move
	for _, move := range p.moves {
		switch {
		case move.To == dir:
			own = append(own, move)
		case tree.Within(move.To, dir):
			move.From, move.To = path.Join(move.From, tree.Rel(move.To, dir)), dir
			above = append(above, move)
		}
	}
	return append(own, above...)
}

// outOf lists the moves that may have taken a path away, the deepest first.
func (p places) outOf(name string) []Move {
	moves := slices.DeleteFunc(slices.Clone(p.moves), func(move Move) bool { return !tree.Within(move.From, name) })
	slices.SortStableFunc(moves, func(a, b Move) int { return len(b.From) - len(a.From) })
	return moves
}

// follow gives the move that took away what a site needs at name.
func (p places) follow(files *tree.Tree, s site, name string) (Move, bool) {
	for _, move := range p.outOf(name) {
		if s.isServedBy(files, move.apply(name)) {
			return move, true
		}
	}
	// No record lists a module, or a file that lies between units.
	if p.wentTo == nil || s.wants == aUnit || s.optional || tree.Outside(name) || tree.IsAbs(name) {
		return Move{}, false
	}
	move := Move{From: name}
	if s.wants == aFile {
		move.From = path.Dir(name)
	}
	move.To = p.wentTo(move.From)
	return move, move.To != "" && s.isServedBy(files, move.apply(name))
}

// meaning works out what a path that leads nowhere led to when it was written.
func (p places) meaning(files *tree.Tree, s site) (Path, bool) {
	found := Path{Owner: s.owner, Subject: s.subject, Where: s.where, Old: s.target(files, s.base), site: s}
	if move, ok := p.follow(files, s, found.Old); ok {
		found.New, found.Move, found.writtenIn = move.apply(found.Old), move, s.base
		return found, true
	}
	if s.optional {
		return Path{}, false
	}
	// Git takes an edit of stage/app/terragrunt.hcl along to stage/us-east-1/app, where "../../x" is a level short.
	for _, own := range p.into(s.base) {
		meant := s.target(files, own.From)
		found.Move, found.writtenIn = own, own.From
		if move, ok := p.follow(files, s, meant); ok {
			found.New = move.apply(meant)
			return found, true
		}
		if !s.isServedBy(files, meant) {
			continue
		}
		found.New = meant
		// The branch has added stage/app/policy.json, which belongs with its unit.
		if s.wants == aFile && tree.Within(own.From, meant) && files.Tracked(meant) && own.apply(meant) == found.Old {
			found.New, found.leftAt = found.Old, meant
		}
		return found, true
	}
	return Path{}, false
}
