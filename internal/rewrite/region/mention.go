package region

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
)

// Reason is why a copy still names the first region.
type Reason string

// The reasons, as JSON spells them.
const (
	OfState    Reason = "state"
	OfAlias    Reason = "aliased-provider"
	OfShared   Reason = "shared-unit"
	IsBound    Reason = "bound"
	IsOneOfSet Reason = "several-regions"
	IsCompared Reason = "comparison"
	HasNoTwin  Reason = "no-counterpart"
	IsSealed   Reason = "not-editable"
)

// mention is one place where a file that is copied has the first region's name.
type mention struct {
	// file is the original.
	file string
	edit.Edit
	line int
	// word is the name with what is joined to it, such as us-east-1a or a whole ARN.
	word string
	// kept is empty for a mention that is rewritten.
	kept Reason
	// decides marks the value by which region.hcl gives the region. It is rewritten whatever follows from that.
	decides bool
}

// mentionFinder finds mentions, and keeps those whose text or place says that they must stay.
type mentionFinder struct {
	layout *layout
	// staying holds the names of things that do not go with the copies, where they have the region's name in them.
	staying map[string]Reason
}

func newMentionFinder(g *graph.Graph, l *layout, pairs []pair) *mentionFinder {
	f := &mentionFinder{layout: l, staying: map[string]Reason{}}
	for _, u := range g.Units {
		if regions.PlaceOf(g, u).Global() {
			f.addStaying(namesOf(u), OfShared)
		}
	}
	for _, p := range pairs {
		f.addStaying(backendWithoutKey(g.Unit(p.from).Backend.Settings), OfState)
	}
	return f
}

// namesOf gives what a unit calls its things, as far as its outputs and its resources' names tell.
func namesOf(u *graph.Unit) cty.Value {
	if !u.Inspected() {
		return cty.TupleVal([]cty.Value{eval.Field(u.Inputs, "name"), eval.Field(u.Inputs, "bucket")})
	}
	// Its inputs may name regional things, as those of a policy do.
	var values []cty.Value
	for name := range u.Module.Outputs() {
		if value, err := u.Root.Output(name); err == nil {
			values = append(values, value)
		}
	}
	for _, resource := range u.Module.Resources() {
		instances, _ := u.Root.Expand(resource.Repetition())
		for _, each := range instances {
			for _, name := range []string{"name", "bucket"} {
				values = append(values, u.Root.Eval(resource.Expr(name), each))
			}
		}
	}
	return cty.TupleVal(values)
}

func (f *mentionFinder) addStaying(value cty.Value, reason Reason) {
	for _, text := range eval.StringsIn(value) {
		isBare := regions.Normal(text) == f.layout.name.from || regions.OfZone(text) != ""
		if !isBare && f.layout.name.in(text) {
			f.staying[text] = reason
		}
	}
}

// isCode picks the files whose syntax is HCL's, or JSON that stands for it.
func isCode(name string) bool {
	extension := path.Ext(strings.TrimSuffix(name, ".json"))
	return slices.Contains([]string{".hcl", ".tf", ".tofu", ".tfvars", ".tfbackend"}, extension)
}

// find lists the mentions in a file. Comments are passed over: "certificates must be in us-east-1" stays true.
func (f *mentionFinder) find(name string, src []byte) []mention {
	if bytes.IndexByte(src, 0) >= 0 || !utf8.Valid(src) || path.Base(name) == lockFile {
		return nil
	}
	text := string(src)
	edits := f.edits(text)
	if len(edits) == 0 {
		return nil
	}
	var code *syntax.File
	if isCode(name) {
		code = syntax.Parse(name, src)
	}
	var mentions []mention
	for _, found := range edits {
		m := mention{file: name, Edit: found, line: 1 + strings.Count(text[:found.Start], "\n")}
		m.word = wordAt(text, found)
		isValue := false
		if code != nil && code.Err == nil {
			m.kept, isValue = f.judgeCode(code, found.Start)
		} else {
			m.kept, isValue = f.judgeText(text, found)
		}
		if m.kept == "" {
			m.kept = f.judgeWord(m.word)
		}
		switch {
		case !f.layout.files.Tracked(name) || strings.Contains(text, "ENC[AES256_GCM,"):
			// No commit can edit the first, and an edit would break the checksum of a file that sops encrypted.
			m.kept = IsSealed
		case f.layout.hasCounterpart(name):
			m.kept = IsOneOfSet
		}
		if isValue {
			mentions = append(mentions, m)
		}
	}
	if code != nil && name == path.Join(f.layout.dirOf(name), regions.File) {
		markDeciding(code, mentions)
	}
	return mentions
}

// edits also has the directory's name, where that is not the region's and stands alone or as a part of a path.
func (f *mentionFinder) edits(text string) []edit.Edit {
	edits := f.layout.name.find(text)
	if f.layout.from == f.layout.name.from {
		return edits
	}
	segment := regexp.MustCompile(`["/]` + regexp.QuoteMeta(f.layout.from) + `["/]`)
	for _, span := range segment.FindAllStringIndex(text, -1) {
		edits = append(edits, edit.Edit{Start: span[0] + 1, End: span[1] - 1, Text: f.layout.to})
	}
	slices.SortFunc(edits, func(a, b edit.Edit) int { return a.Start - b.Start })
	return edits
}

// wordAt widens a match to the nearest spaces, quotes or brackets. An interpolation is a part of the word.
func wordAt(text string, found edit.Edit) string {
	const ends = " \t\r\n\"'`,;=()[]<>\\"
	start := strings.LastIndexAny(text[:found.Start], ends) + 1
	length := strings.IndexAny(text[found.End:]+" ", ends)
	return text[start : found.End+length]
}

var (
	// isBound matches the id of one thing, which no change of its text moves to another region.
	isBound = regexp.MustCompile(strings.Join([]string{
		`\barn:`,
		// Hosts of a registry, a database or a queue. logs.us-east-1.amazonaws.com, a service, has one name less.
		`[\w}-]+\.[\w-]+\.[\w-]+\.amazonaws\.com`, `\.amazonaws\.com/.`, `\.on\.aws\b`, `\.amazoncognito\.com`,
		// Cognito's pools, and a local zone.
		`-\d_[A-Za-z0-9]*[A-Z0-9][A-Za-z0-9]*$`, `-\d:[0-9a-f]{8}-`, `-\d-[a-z]{3}-\d[a-z]$`,
		// Google's resource names, registries, services and Cloud SQL instances.
		`\bprojects/[^/]+/(regions|zones|locations)/[^/]+/.`, `\.pkg\.dev/`, `\.run\.app\b`, `\.cloudfunctions\.net`,
		`^[^:/]+:[a-z]+-[a-z]+\d+:[^:/]+$`,
		`(?i:/subscriptions/)`, `\.cloudapp\.azure\.com`, `\.azmk8s\.io`, `\.(core\.windows|vault\.azure)\.net`,
	}, "|")).MatchString

	// namesState matches a name such as tfstate_region or remote_state_bucket.
	namesState = regexp.MustCompile(
		`(?i)(^|[_-])((tf)?state|backend)[_-](\w+[_-])?(region|bucket|location)$`).MatchString
)

func (f *mentionFinder) judgeWord(word string) Reason {
	if isBound(word) {
		return IsBound
	}
	// In s3://acme-state-us-east-1/app, the bucket's name is one part.
	parts := strings.FieldsFunc(word, func(r rune) bool { return r == '/' || r == ':' })
	for _, part := range append(parts, word) {
		if reason := f.staying[part]; reason != "" {
			return reason
		}
	}
	return ""
}

var (
	lineKey    = regexp.MustCompile(`^\W*([\w-]+)["']?\s*[:=]`)
	isComment  = regexp.MustCompile(`(^|\s)(#|//)`).MatchString
	isListItem = regexp.MustCompile(`^\s*(-\s+)?["']?[\w -]+["']?,?\s*$`).MatchString
	otherName  = regexp.MustCompile(`[a-z][a-z0-9-]+`)
)

// judgeText judges a mention in YAML, JSON, a script or a template by the lines around it.
func (f *mentionFinder) judgeText(text string, found edit.Edit) (kept Reason, isValue bool) {
	lines := strings.Split(text, "\n")
	at := strings.Count(text[:found.Start], "\n")
	before := text[strings.LastIndexByte(text[:found.Start], '\n')+1 : found.Start]
	keyOf := func(line string) string {
		if match := lineKey.FindStringSubmatch(line); match != nil {
			return match[1]
		}
		return ""
	}
	// A table by region: the keys stay, and so does all that is below them.
	isTable := slices.ContainsFunc(lines, func(line string) bool { return keyOf(line) == f.layout.name.from }) &&
		slices.ContainsFunc(lines, func(line string) bool { return f.isOther(keyOf(line)) })
	switch {
	case isComment(before):
		return "", false
	case namesState(keyOf(lines[at])):
		return OfState, true
	case isTable && (keyOf(lines[at]) == f.layout.name.from || strings.HasPrefix(before, " ")):
		return IsOneOfSet, true
	case strings.Contains(lines[at], "=="), strings.Contains(lines[at], "!="):
		return IsCompared, true
	}
	first, last := at, at
	for isListItem(lines[at]) && first > 0 && isListItem(lines[first-1]) {
		first--
	}
	for isListItem(lines[at]) && last+1 < len(lines) && isListItem(lines[last+1]) {
		last++
	}
	if slices.ContainsFunc(otherName.FindAllString(strings.Join(lines[first:last+1], "\n"), -1), f.isOther) {
		return IsOneOfSet, true
	}
	return "", true
}

// isOther reports whether a text is the name of a region other than the first.
func (f *mentionFinder) isOther(text string) bool {
	name := regions.Normal(text)
	return name != f.layout.name.from && (regions.IsName(name) || name == f.layout.to)
}

// shown is the word for a report. A file that git ignores or that sops encrypted may hold secrets, so it gives none.
func (m mention) shown() string {
	if m.kept == IsSealed {
		return ""
	}
	return m.word
}
