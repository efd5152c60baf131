package wireregion

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

const (
	strictRead = `read_terragrunt_config(find_in_parent_folders("region.hcl")).locals.%s`
	// Where the search fails, its second argument names a file in the unit, and the default stands for that.
	readWithDefault = `read_terragrunt_config(
  find_in_parent_folders("region.hcl", "region.hcl"),
  { locals = { %[1]s = %[2]s } },
).locals.%[1]s`
)

// reader is how one Terragrunt file gets the region.
type reader struct {
	// source gives the region to the file's sites.
	source string
	// nullable says that it is null for the flat viewers, so that each site must keep what it said.
	nullable bool

	// definition is the expression of the local that source names, or "" where the file needs none.
	definition, comment string
	// host is the site that becomes that local, or nil where the local is a new one.
	host *site
}

// readerFor gives the plainest reader that keeps each site of a file as it is for every flat viewer. files holds the
// region files that the step writes.
func (s *survey) readerFor(name string, sites []site, files *tree.Tree) reader {
	file := s.parse(name)
	flat, strict := s.flatViewers(name, files)
	keeps := func(source string) bool { return keepsAll(flat, sites, source) }

	for _, source := range s.existingReaders(name) {
		if keeps(source) {
			return reader{source: source}
		}
		if !slices.ContainsFunc(flat, func(v viewer) bool { return !evalText(v.config, source).IsNull() }) {
			return reader{source: source, nullable: true}
		}
	}

	r := reader{source: "local." + s.freeLocal(name), definition: fmt.Sprintf(strictRead, s.local)}
	fallbacks := sites
	hosted := r
	for i, st := range sites {
		if local := localDefinedBy(file, st); local != "" && st.form.isPlain() {
			hosted.source, hosted.host, fallbacks = "local."+local, &sites[i], sites[i:i+1]
			break
		}
	}
	if strict {
		// A unit that only sets one input needs no local for it.
		isAlone := len(sites) == 1 && sites[0].form.isPlain() && isUnitFile(name)
		if isAlone && hosted.host == nil && (sites[0].kind == input || sites[0].kind == expression) {
			return reader{source: r.definition}
		}
		return hosted
	}
	// No default can stand for an input that is left unset.
	if slices.ContainsFunc(sites, func(st site) bool { return st.old == "" }) {
		fallbacks = nil
	}
	for _, st := range fallbacks {
		fallback := st.old
		if st.form.display != "" {
			fallback = spell.Quote(st.form.exact)
		}
		if (hosted.host != nil || fitsInLocals(fallback)) && st.form.suffix == "" && st.form.env == "" && keeps(fallback) {
			hosted.definition = fmt.Sprintf(readWithDefault, s.local, fallback)
			hosted.comment = "# The directory decides the region. The default is for units with no region.hcl above them."
			return hosted
		}
	}
	r.definition, r.nullable = fmt.Sprintf(readWithDefault, s.local, "null"), true
	r.comment = "# The directory decides the region. It is null for units with no region.hcl above them."
	return r
}

// flatViewers lists the viewers of a file that find no region.hcl. strict says that everything which may evaluate
// the file finds one above it.
func (s *survey) flatViewers(name string, files *tree.Tree) (flat []viewer, strict bool) {
	strict = true
	for _, v := range s.viewers[name] {
		// A run of all units also evaluates a root that is called terragrunt.hcl, by itself.
		if v.config.Via != nil && isUnitFile(name) && fileAbove(files, path.Dir(name)) == "" {
			strict = false
		}
		if fileAbove(files, v.config.Dir) != "" {
			continue
		}
		strict = false
		if files.Stat(path.Join(v.config.Dir, region.File)) != tree.File {
			flat = append(flat, v)
		}
	}
	return flat, strict && !s.hasUnseenViewers(name, files)
}

func isUnitFile(name string) bool { return slices.Contains(unit.FileNames, path.Base(name)) }

// hasUnseenViewers reports whether something flat below a file may include it, and cannot be evaluated offline.
func (s *survey) hasUnseenViewers(name string, files *tree.Tree) bool {
	for _, u := range s.graph.Units {
		if !tree.Within(path.Dir(name), u.Dir) {
			continue
		}
		isUnclear := u.Broken != nil || len(u.Own.Includes) < len(u.Own.File.Blocks("include"))
		if isUnclear && fileAbove(files, u.Dir) == "" {
			return true
		}
	}
	return slices.ContainsFunc(files.Files(path.Dir(name)), func(other string) bool {
		// A stack's units are generated below its file.
		return path.Base(other) == unit.StackFile && fileAbove(files, other) == ""
	})
}

// keepsAll reports whether each site would say what it does, for each viewer, if source gave it the region.
func keepsAll(viewers []viewer, sites []site, source string) bool {
	for _, v := range viewers {
		for _, st := range sites {
			was := evalText(v.config, st.old)
			if was.IsNull() || fails(was) || !was.RawEquals(evalText(v.config, st.form.spell(source))) {
				return false
			}
		}
	}
	return true
}

func fails(value cty.Value) bool { return eval.Cause(eval.Text(value)) != "" }

// fitsInLocals reports whether source is a constant or a reference that a local may hold. Terragrunt evaluates locals
// in more places than inputs, and before any dependency.
func fitsInLocals(source string) bool {
	expr, _ := syntax.ParseExpression("", []byte(source))
	if ref, isReference := expr.(*hclsyntax.ScopeTraversalExpr); isReference {
		return ref.Traversal.RootName() == "local"
	}
	_, isLiteral := syntax.Literal(expr)
	return isLiteral
}

// existingReaders lists the references by which a file has the directory's region already.
func (s *survey) existingReaders(name string) []string {
	for _, v := range s.viewers[name] {
		m := member{Unit: v.unit, home: s.homeOf(v.unit)}
		if m.home == nil {
			continue
		}
		twin := s.before.twin(m)
		i := slices.Index(m.Own.Layers(), v.config)
		if i < 0 || twin == nil || len(twin.Own.Layers()) != len(m.Own.Layers()) {
			continue
		}
		var sources []string
		for _, source := range localSources(m.Own.Layers()[i].File, s.local) {
			follows := knownText(evalText(twin.Own.Layers()[i], source)) == s.before.region(m.home)
			if follows && knownText(evalText(m.Own.Layers()[i], source)) == m.home.value {
				sources = append(sources, source)
			}
		}
		return sources
	}
	return nil
}

// localSources lists the references that may give the region: each local, and then each as a region.hcl that is read.
func localSources(file *syntax.File, regionLocal string) []string {
	var plain, read []string
	for _, block := range file.Blocks("locals") {
		for _, attr := range syntax.Attributes(block.Body) {
			plain = append(plain, "local."+attr.Name)
			read = append(read, "local."+attr.Name+".locals"+spell.Selector(regionLocal))
		}
	}
	return append(plain, read...)
}

// freeLocal names a file's new local.
func (s *survey) freeLocal(fileName string) string {
	file, name := s.parse(fileName), "region"
	// With inputs = include.root.locals, it would fill a module's variable of that name.
	isHandedOn := slices.ContainsFunc(s.viewers[fileName], func(v viewer) bool {
		via := v.config.Via
		return via != nil && slices.ContainsFunc(via.From.File.RefsTo("include"), func(ref *syntax.Ref) bool {
			return mayRead(ref, via.Label, name)
		})
	})
	if isHandedOn || file.Local(name) != nil {
		return spell.FreeName(func(other string) bool { return file.Local(other) != nil }, "unit_region")
	}
	return name
}

// localDefinedBy gives the local whose whole expression is a site, or "".
func localDefinedBy(file *syntax.File, st site) string {
	for _, block := range file.Blocks("locals") {
		for _, attr := range syntax.Attributes(block.Body) {
			where := attr.Expr.Range()
			if st.kind == expression && where.Start.Byte == st.start && where.End.Byte == st.end {
				return attr.Name
			}
		}
	}
	return ""
}

// value gives the source that replaces a site's.
func (r reader) value(st site) string {
	source := st.form.spell(r.source)
	if !r.nullable {
		return source
	}
	old, _ := syntax.ParseExpression("", []byte(st.old))
	if text, _ := syntax.Literal(old); text != "" && st.form.isPlain() {
		return fmt.Sprintf("coalesce(%s, %s)", source, st.old)
	}
	return fmt.Sprintf("%s == null ? %s : %s", r.source, operand(st.old), operand(source))
}

// operand puts a conditional in parentheses.
func operand(source string) string {
	if strings.Contains(source, " ? ") {
		return "(" + source + ")"
	}
	return source
}
