package verify

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// resource is a plan with one change, whose JSON uses single quotes.
func resource(actions, change string) string {
	return fmt.Sprintf(`{'resource_changes': [{'address': 'r', 'mode': 'managed', 'change': {'actions': [%s], %s}}]}`, actions, change)
}

func compared(t *testing.T, base, head string) Unit {
	t.Helper()
	var plans []*document
	hidden := secrets{}
	for _, text := range []string{base, head} {
		plan, err := parseDocument([]byte(strings.ReplaceAll(text, "'", `"`)), false)
		if err != nil {
			t.Fatal(err)
		}
		hidden.addMarked(plan)
		plans = append(plans, plan)
	}
	var u Unit
	u.compare(plans[0], plans[1], hidden)
	return u
}

func TestCompare(t *testing.T) {
	const lookup = `{'resource_changes': [{'address': 'd', 'mode': 'data', 'type': 'terraform_remote_state', 'change': {'actions': ['read']}}]}`
	settled := func(value string) string { return resource(`'no-op'`, `'before': `+value+`, 'after': `+value) }
	updated := func(after string) string { return resource(`'update'`, `'before': {'a': 1}, 'after': `+after) }
	for name, c := range map[string][3]string{
		"a lookup that left":      {lookup, `{}`, ""},
		"the same drift":          {updated(`{'a': 2}`), updated(`{'a': 2}`), ""},
		"a refresh a minute late": {settled(`{'id': 'x', 'at': 1}`), settled(`{'id': 'x', 'at': 2}`), ""},
		"a null output":           {`{}`, `{'output_changes': {'o': {'actions': ['no-op']}}}`, ""},

		"other drift":        {updated(`{'a': 2}`), updated(`{'a': 3}`), "r: update at the base, update now|a: 2 -> 3"},
		"more than drift":    {updated(`{'a': 2}`), updated(`{'a': 2, 'b c': [true]}`), `r: update at the base, update now|["b c"][0]: (absent) -> true`},
		"drift that is gone": {updated(`{'a': 2}`), settled(`{'a': 1}`), "r: update at the base, no-op now|a: 2 -> 1"},
		"a number as text":   {updated(`{'a': 7}`), updated(`{'a': '7'}`), `r: update at the base, update now|a: 7 -> "7"`},
		"a long number":      {updated(`{'a': 9007199254740993}`), updated(`{'a': 9007199254740992}`), "r: update at the base, update now|a: 9007199254740993 -> 9007199254740992"},
		"empty or null":      {updated(`{'a': []}`), updated(`{'a': null}`), "r: update at the base, update now|a: [] -> null"},
		"now unknown":        {updated(`{'a': 2}`), updated(`{}, 'after_unknown': {'a': true}`), "r: update at the base, update now|a: 2 -> (known after apply)"},
		"another object":     {settled(`{'id': 'x'}`), settled(`{'id': 'y'}`), `r: no-op at the base, no-op now|id: "x" -> "y"`},
		"another state":      {settled(`{}`), `{}`, "r: no-op at the base, absent now"},
		"another order":      {resource(`'delete', 'create'`, `'after': {}`), resource(`'create', 'delete'`, `'after': {}`), "r: replace at the base, create then delete now"},
		"an import":          {settled(`{}`), settled(`{}, 'importing': {'id': 'i'}`), `r: no-op at the base, no-op now|(import): (absent) -> "i"`},
		"a lost mark":        {updated(`{'a': 2}, 'after_sensitive': {'a': true}`), updated(`{'a': 2}`), "r: update at the base, update now|a: (sensitive) -> (not sensitive)"},

		"a secret marked on one side": {updated(`{'a': 'hunter2'}`), updated(`{'a': 'hunter3'}, 'after_sensitive': {'a': true}`), "r: update at the base, update now|a: (sensitive) -> (sensitive)"},
		"the keys of a secret":        {updated(`{'a': {'hunter2': 1}}, 'after_sensitive': {'a': true}`), updated(`{'a': {'hunter3': 1}}`), "r: update at the base, update now|a: (sensitive) -> (sensitive)"},
		"a copy of a secret": {
			updated(`{'a': 'hunter2', 'b': 'x:hunter2'}, 'after_sensitive': {'a': true}`), updated(`{'a': 'hunter2', 'b': 'y'}, 'after_sensitive': {'a': true}`),
			"r: update at the base, update now|b: (sensitive) -> (sensitive)",
		},
		"a secret variable as a key": {
			updated(`{'a': {}}`), strings.Replace(updated(`{'a': {'hunter2': 1}}`), "{", `{'variables': {'v': {'value': 'hunter2'}}, 'configuration': {'root_module': {'variables': {'v': {'sensitive': true}}}},`, 1),
			"r: update at the base, update now|a: (sensitive) -> (sensitive)",
		},
		"a secret output": {
			`{'output_changes': {'o': {'actions': ['no-op'], 'before': 'hunter2', 'after': 'hunter2', 'after_sensitive': true}}}`,
			`{'output_changes': {'o': {'actions': ['update'], 'before': 'hunter2', 'after': 'hunter3', 'after_sensitive': true}}}`,
			"output.o: no-op at the base, update now|value: (sensitive) -> (sensitive)",
		},
	} {
		u := compared(t, c[0], c[1])
		if got := spelled(u.Differences); got != c[2] || (u.Status == Same) != (c[2] == "") {
			t.Errorf("%s is %s\n got %s\nwant %s", name, u.Status, got, c[2])
		}
	}
}

func TestAnIncompletePlanIsAnError(t *testing.T) {
	for _, text := range []string{`{"errored": true}`, `{"deferred_changes": [{}]}`, `{"resource_changes": "hunter2"}`} {
		if _, err := parseDocument([]byte(text), false); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestTheCacheHoldsRecentPassesOnly(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	for _, status := range []Status{Same, Different, Failed} {
		openCache(dir, now).put(string(status), Unit{Status: status})
		if _, ok := openCache(dir, now.Add(time.Minute)).get(string(status)); ok != (status == Same) {
			t.Errorf("%s: cached is %v", status, ok)
		}
	}
	if _, ok := openCache(dir, now.Add(CacheLife)).get(string(Same)); ok {
		t.Error("a pass outlived its time")
	}
}

// spelled gives differences and their attributes on one line.
func spelled(differences []Difference) string {
	var parts []string
	for _, d := range differences {
		parts = append(parts, fmt.Sprintf("%s: %s at the base, %s now", d.Address, d.Base, d.Head))
		for _, a := range d.Attributes {
			parts = append(parts, fmt.Sprintf("%s: %s -> %s", a.Path, a.Base, a.Head))
		}
	}
	return strings.Join(parts, "|")
}

func TestAPendingChangeIsNamedWithoutItsSecretKey(t *testing.T) {
	plan := `{'resource_changes': [{'address': 'hunter2.r[\'hunter2\']', 'mode': 'managed', 'change':
		{'actions': ['create'], 'after': {'a': 'hunter2'}, 'after_sensitive': {'a': true}}}]}`
	if got := fmt.Sprint(compared(t, plan, plan).PendingChanges); got != `[{hunter2.r["(sensitive)"] create}]` {
		t.Errorf("got %s", got)
	}
}
