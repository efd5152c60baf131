package eval_test

import (
	"errors"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// scope has some names, and no functions of its own.
type scope struct {
	names    map[string]cty.Value
	problems diag.List
}

func (s *scope) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	if value, ok := s.names[traversal.RootName()]; ok {
		return value, 1, nil
	}
	return eval.Null, 0, errors.New("no such name")
}

func (*scope) Function(*hclsyntax.FunctionCallExpr, []cty.Value) (cty.Value, error) {
	return eval.Null, eval.ErrNoFunction
}

func (s *scope) Failed(problem diag.Diagnostic) { s.problems = append(s.problems, problem) }

func parse(t testing.TB, text string) hclsyntax.Expression {
	t.Helper()
	expr, err := syntax.ParseExpression("test.hcl", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return expr
}

func unknown(name string) cty.Value {
	return eval.Unknown(eval.Origin{Kind: eval.Resource, Name: name})
}

// symbolic evaluates text, in which u and v are unknown.
func symbolic(t testing.TB, text string) (cty.Value, diag.List) {
	t.Helper()
	s := &scope{names: map[string]cty.Value{"u": unknown("u"), "v": unknown("v")}}
	return eval.Expr(s, parse(t, text)), s.problems
}

func TestAnUnknownBlocksOnlyWhatDependsOnIt(t *testing.T) {
	for text, want := range map[string]string{
		`{ a = u, b = "x" }.b`:                          `"x"`,
		`[u, 2][1]`:                                     `2`,
		`length([u, v])`:                                `2`,
		`keys({ a = u })`:                               `["a"]`,
		`merge(u, { a = 1 }).a`:                         `1`,
		`merge({ a = 1 }, { b = u }).a`:                 `1`,
		`{ Name = "x", "cluster/${u}" = "owned" }.Name`: `"x"`,
		`lookup({ a = u }, "b", "default")`:             `"default"`,
		`try({ a = u }.b, "fallback")`:                  `"fallback"`,
		`try("first", u)`:                               `"first"`,
		`coalesce("first", u)`:                          `"first"`,
		`can({ a = u }.a)`:                              `true`,
		`true ? "a" : u.b`:                              `"a"`,
		`u ? "same" : "same"`:                           `"same"`,
		`false && u`:                                    `false`,
		`u || true`:                                     `true`,
		`"state-${u}" == ""`:                            `false`,
		`[u] != null`:                                   `true`,
		`[for k, x in { a = u, b = v } : k]`:            `["a", "b"]`,
		`concat([u], ["x"])[1]`:                         `"x"`,
		`jsondecode(jsonencode({ a = u, b = 1 })).b`:    `1`,
		`[{ a = 1, b = u }][*].a`:                       `[1]`,
	} {
		got, problems := symbolic(t, text)
		if wanted, _ := symbolic(t, want); eval.Fingerprint(got) != eval.Fingerprint(wanted) || len(problems) > 0 {
			t.Errorf("%s = %s %v, want %s", text, eval.Show(eval.Fingerprint(got)), problems, want)
		}
	}
}

func TestAnUnknownNeverGivesAKnownValue(t *testing.T) {
	for _, text := range []string{
		`u == "a"`, `u == null`, `u == v`, `"a${u}" == "ab"`, `u != ""`, `!u`, `u + 1`, `true && u`, `u ? 1 : 2`,
		`length(u)`, `length("a${u}")`, `length(toset([u, "a"]))`, `length(distinct([u, "a"]))`, `length(compact([u]))`,
		`length(flatten([u]))`, `length(concat(u, [1]))`, `length(split("/", "a/${u}"))`, `length(merge(u, { a = 1 }))`,
		`length({ (u) = 1, a = 2 })`, `length([for x in [1, 2] : x if u])`, `length([for x in u : 1])`, `length(u[*])`,
		`merge({ a = 1 }, u).a`, `{ a = 1, (u) = 2 }.a`, `{ a = 1 }[u]`, `[1, 2][u]`, `tolist([u, 1])[1]`, `tomap({ a = u, b = true }).b`,
		`lookup(u, "a", 1)`, `lookup({ a = 1 }, u, 2)`, `lookup(merge(u, {}), "a", 1)`, `try(u.a, 1)`, `can(u.a)`, `can(regex("a", u))`,
		`try(tonumber(u), 1)`, `try(merge(u, {}).a, 1)`, `coalesce(u, "a")`, `coalesce("", u)`, `coalescelist(u, [1])`, `contains([u], "a")`,
		`contains(keys(merge(u, {})), "a")`, `startswith("${u}a", "a")`, `upper("a${u}")`, `replace("a${u}", "0", "")`, `substr(u, 0, 1)`,
		`sort([u, "a"])[0]`, `md5(u)`, `format("%.1s", u)`, `element(["a", "b"], u)`, `max(u...)`, `timestamp()`, `nonesuch("a")`,
		`"%{for x in u}a%{endfor}"`, `"%{if u}a%{endif}"`, `{ for x in [u, "a"] : x => 1... }.a`,
	} {
		if got, problems := symbolic(t, text); eval.Known(got) || len(problems) > 0 {
			t.Errorf("%s = %s %v, want an unknown", text, eval.Fingerprint(got), problems)
		}
	}
}

func TestSymbolsAreEqualOnlyForTheSameComputation(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`"${u}/vpc"`, `format("%s/%s", u, "vpc")`, true},
		{`"${u}/vpc"`, `join("/", [u, "vpc"])`, true},
		{`u.a`, `u["a"]`, true},
		{`lower(u)`, `lower("${u}")`, true},
		{`u`, `v`, false},
		{`u.a`, `u.b`, false},
		{`lower(u)`, `upper(u)`, false},
		{`u - v`, `v - u`, false},
		{`u ? "a" : "b"`, `u ? "b" : "a"`, false},
		{`try(u.a, "x")`, `try(u.a, "y")`, false},
		{`lookup(u, "a", "x")`, `lookup(u, "a", "y")`, false},
		{`[for x in u : x.a]`, `[for x in u : x.b]`, false},
		{`u[*].a`, `u[*].b`, false},
		{`merge({ a = 1 }, u).a`, `merge({ a = 2 }, u).a`, false},
	} {
		a, _ := symbolic(t, c.a)
		if b, _ := symbolic(t, c.b); a.RawEquals(b) != c.same {
			t.Errorf("%s and %s: the same is %v, want %v", c.a, c.b, !c.same, c.same)
		}
	}
}

func TestASymbolRemembersItsOrigins(t *testing.T) {
	if got, _ := symbolic(t, `"s3://${lower(u.name)}/${v ? u : "x"}"`); eval.Show(got.AsString()) != "s3://${u}/${u, v}" {
		t.Errorf("got %s", eval.Show(got.AsString()))
	}
}

func TestAFailureIsReportedOnceAndSparesItsNeighbours(t *testing.T) {
	got, problems := symbolic(t, "{\n  a = 1\n  b = upper([][0])\n}")
	if len(problems) != 1 || problems[0].Line != 3 || !eval.Field(got, "a").RawEquals(cty.NumberIntVal(1)) || eval.Known(eval.Field(got, "b")) {
		t.Errorf("got %s, %v", eval.Show(eval.Fingerprint(got)), problems)
	}
}

func TestEndlessWorkIsCutShortAndNotTriedAgain(t *testing.T) {
	expr := parse(t, `{ a = 1, b = [for a in r : [for b in r : [for c in r : 1 if false]]] }`)
	many, _ := eval.Call("range", cty.NumberIntVal(1000))
	// The second scope lacks the name, which evaluation would report.
	first, second := &scope{names: map[string]cty.Value{"r": many}}, &scope{}
	if was, again := eval.Expr(first, expr), eval.Expr(second, expr); !eval.IsSymbol(was) || !was.RawEquals(again) {
		t.Errorf("got %#v, and then %#v", was, again)
	}
	for _, s := range []*scope{first, second} {
		if text := s.problems.Error(); !strings.Contains(text, "limit of 2000000 steps") || strings.Contains(text, "no such name") {
			t.Errorf("got %s", text)
		}
	}
}

var samples = map[string]cty.Value{
	"s": cty.StringVal("a"), "n": cty.NumberIntVal(1), "b": cty.True, "z": eval.Null,
	"l": eval.Strings("a", "b"), "e": cty.SetVal([]cty.Value{cty.StringVal("a")}),
	"o": cty.ObjectVal(map[string]cty.Value{"a": cty.NumberIntVal(2), "l": cty.TupleVal([]cty.Value{cty.False, cty.StringVal("1")})}),
	"m": cty.MapVal(map[string]cty.Value{"a": cty.StringVal("x")}),
}

// FuzzAgainstHCL requires HCL's own value wherever HCL has one, and the same value or a symbol once a name is unknown.
func FuzzAgainstHCL(f *testing.F) {
	for _, seed := range []string{
		`"${s}-${n}"`, `b ? n : s`, `b ? [] : l`, `!b ? l : []`, `b ? z : s`, `o.l[n]`, `l.0`, `l[*]`, `o[*].l[0]`, `o.*.a`, `z[*]`, `e[*]`, `m[s]`,
		`[for k, x in o : k if x != n]`, `{ for x in l : s => x... }`, `{ (s) = n, a = 2 }`, `-n * o.a % 3 >= 1 || !b`, `l == ["a", "b"]`, `z == null`,
		`"%{for x in e ~} ${x}%{if b}!%{else}?%{endif}%{endfor}"`, `concat(l, [n])`, `merge(o, m).a`, `join(s, l)`, `format("%s%v", s, n)`, `keys(o)[0]`, `element(l, n)`,
	} {
		f.Add(seed, "s")
		f.Add(seed, "o")
	}
	theirs := &hcl.EvalContext{Variables: samples, Functions: map[string]function.Function{"concat": stdlib.ConcatFunc, "merge": stdlib.MergeFunc,
		"join": stdlib.JoinFunc, "keys": stdlib.KeysFunc, "element": stdlib.ElementFunc, "format": stdlib.FormatFunc}}
	f.Fuzz(func(t *testing.T, text, hidden string) {
		expr, err := syntax.ParseExpression("fuzz.hcl", []byte(text))
		if err != nil || len(text) > 200 || !eval.KnownText(text) || slow.MatchString(text) {
			return
		}
		got := eval.Expr(&scope{names: samples}, expr)
		want, problems := expr.Value(theirs)
		if problems.HasErrors() || !want.IsWhollyKnown() {
			return
		}
		if eval.Fingerprint(got) != eval.Fingerprint(want) {
			t.Fatalf("%s = %#v, and HCL gives %#v", text, got, want)
		}
		names := maps.Clone(samples)
		names[hidden] = unknown(hidden)
		// The type that an unknown branch would force on the other is lost, and with it only the quotes.
		unquoted := func(value cty.Value) string { return strings.ReplaceAll(eval.Fingerprint(value), `"`, "") }
		if got = eval.Expr(&scope{names: names}, expr); samples[hidden] != cty.NilVal && eval.Known(got) && unquoted(got) != unquoted(want) {
			t.Fatalf("%s = %#v with %s unknown, and is really %#v", text, got, hidden, want)
		}
	})
}

// slow matches the numbers whose digits take long to print.
var slow = regexp.MustCompile(`[0-9][eE]|[0-9]{5}`)
