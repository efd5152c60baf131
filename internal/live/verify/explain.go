package verify

import (
	"cmp"
	"slices"
	"strings"
)

// explain lists the attributes behind a difference, with secrets masked.
func (s secrets) explain(base, head planned, paths []string) []Attribute {
	if base.action != head.action && (base.wholly() || head.wholly()) {
		return nil
	}
	// An empty collection on one side says nothing that its elements on the other do not.
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		empty := []string{"{}", "[]"}
		return (slices.Contains(empty, base.after[path]) || slices.Contains(empty, head.after[path])) &&
			slices.ContainsFunc(paths, func(other string) bool { return other != path && below(path, other) })
	})
	// A replacement makes every computed attribute unknown, which would bury the cause.
	causes := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return base.isUnknown(path) || head.isUnknown(path)
	})
	if len(causes) == 0 {
		causes = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			forcing := slices.Concat(base.forcing, head.forcing)
			isForcing := slices.ContainsFunc(forcing, func(top string) bool { return below(top, path) })
			return base.action != head.action && len(forcing) > 0 && !isForcing
		})
	}
	marks := slices.Concat(base.sensitive, base.wasSensitive, head.sensitive, head.wasSensitive)
	slices.Sort(marks)
	var attributes []Attribute
	for _, path := range causes {
		attributes = append(attributes, s.attribute(base, head, path, marks))
	}
	attributes = slices.Compact(attributes)
	if len(attributes) == 0 {
		attributes = unseen(base, head, marks)
	}
	for _, name := range union(base.facts, head.facts) {
		// The type of a sensitive object would show its keys.
		was, is := base.facts.at(name), head.facts.at(name)
		if was != is && (name != factType || len(paths)+len(marks) == 0) {
			attributes = append(attributes, Attribute{Path: name, Base: was, Head: is})
		}
	}
	return attributes
}

// wholly reports whether the action concerns the object rather than some attributes.
func (p planned) wholly() bool {
	return slices.Contains([]string{actionAbsent, "create", "delete", "forget"}, p.action)
}

func (p planned) isUnknown(path string) bool {
	return slices.ContainsFunc(p.unknown, func(top string) bool { return below(top, path) })
}

func (s secrets) attribute(base, head planned, path string, marks []string) Attribute {
	// The outermost mark comes first, and the keys below it are part of the secret.
	if i := slices.IndexFunc(marks, func(top string) bool { return below(top, path) }); i >= 0 {
		return masked(marks[i])
	}
	was, is := base.shown(path), head.shown(path)
	if was == is {
		was, is = base.before.at(path), head.before.at(path)
	}
	switch {
	case s.leak(path):
		return masked(path[:1+max(0, strings.IndexAny(path[1:], ".["))])
	case s.leak(was) || s.leak(is):
		return masked(path)
	}
	return Attribute{Path: label(path), Base: was, Head: is}
}

func (p planned) shown(path string) string {
	if p.isUnknown(path) {
		return noteUnknown
	}
	return p.after.at(path)
}

func masked(path string) Attribute {
	return Attribute{Path: label(path), Base: noteSensitive, Head: noteSensitive, Sensitive: true}
}

func label(path string) string { return cmp.Or(strings.TrimPrefix(path, "."), "value") }

// unseen explains a difference between values whose JSON is the same.
func unseen(base, head planned, marks []string) []Attribute {
	var attributes []Attribute
	note := func(paths, others []string, yes, no string, isHead bool) {
		for _, path := range paths {
			if slices.Contains(others, path) {
				continue
			}
			if i := slices.IndexFunc(marks, func(top string) bool { return below(top, path) }); i >= 0 {
				path = marks[i]
			}
			attribute := Attribute{Path: label(path), Base: yes, Head: no}
			if isHead {
				attribute.Base, attribute.Head = no, yes
			}
			attributes = append(attributes, attribute)
		}
	}
	const retyped, kept = "(the same content as another type, which forces replacement)", "(unchanged)"
	note(base.forcing, head.forcing, retyped, kept, false)
	note(head.forcing, base.forcing, retyped, kept, true)
	if len(attributes) == 0 {
		note(base.sensitive, head.sensitive, noteSensitive, "(not sensitive)", false)
		note(head.sensitive, base.sensitive, noteSensitive, "(not sensitive)", true)
	}
	return attributes
}
