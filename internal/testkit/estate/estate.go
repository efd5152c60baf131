// Package estate writes synthetic repositories for benchmarks and tests. They use AWS resources, and are
// for reading and rewriting, never for applying.
package estate

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
)

// Files holds a repository's files by path.
type Files map[string]string

// Write puts the files below dir.
func (f Files) Write(dir string) error {
	for name, text := range f {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Environments are the 25 environments of a large estate.
func Environments() []string {
	names := []string{"prod", "stage"}
	for n := 1; n <= 23; n++ {
		names = append(names, fmt.Sprint("qa", n))
	}
	return names
}

type builder struct {
	files  Files
	random *rand.Rand
	// reads lists the producers that each module reaches.
	reads map[string][]string
}

func newBuilder() *builder {
	return &builder{Files{".gitignore": ".terraform/\n.terragrunt-cache/\n"}, rand.New(rand.NewPCG(1, 2)), map[string][]string{}}
}

func (b *builder) pick(choices []string) string { return choices[b.random.IntN(len(choices))] }

// Large has, at scale 1, 550 modules, 1,400 units and 150 blocks, a tenth of them up to three calls down.
func Large(scale int) Files {
	b := newBuilder()
	tier := func(prefix string, count int, add func(dir string, n int)) []string {
		dirs := make([]string, count*scale)
		for n := range dirs {
			dirs[n] = fmt.Sprint(prefix, n)
			add(dirs[n], n)
		}
		return dirs
	}
	base := tier("base/core", 12, func(dir string, _ int) { b.module(dir, "") })
	leaves := tier("shared/lib", 15, func(dir string, _ int) { b.module(dir, b.pick(base)) })
	middle := tier("shared/mid", 15, func(dir string, _ int) { b.module(dir, "", b.pick(leaves)) })
	shared := slices.Concat(leaves, middle, tier("shared/top", 8, func(dir string, _ int) { b.module(dir, "", b.pick(middle)) }))
	services := tier("services/svc", 500, func(dir string, n int) {
		producer, calls := "", []string{}
		if n < 135*scale {
			producer = b.pick(base)
		}
		if n >= 100*scale && n < 250*scale {
			calls = []string{shared[n%len(shared)]}
		}
		b.module(dir, producer, calls...)
	})
	b.random.Shuffle(len(services), func(i, j int) { services[i], services[j] = services[j], services[i] })
	for i, environment := range Environments() {
		units := slices.Clone(base)
		for n := range 44 * scale {
			units = append(units, services[(i*44*scale+n)%len(services)])
		}
		b.environment(environment, units)
	}
	return b.files
}

// WithProviders is Large at scale 1, where each environment generates a provider for the region in its common.yaml.
func WithProviders() Files {
	files := Large(1)
	for _, name := range Environments() {
		files["environments/"+name+"/common.yaml"] += "aws_region: eu-west-1\n"
		files["environments/"+name+"/root.hcl"] += generatedProvider
	}
	return files
}

// Plain is Large at scale 1 as it was before Terragrunt: each unit is a plain root with a backend, a provider and a
// call of its module.
func Plain() Files {
	files := Files{}
	for name, text := range Large(1) {
		// environments/stage/base/core0/terragrunt.hcl
		parts := strings.Split(name, "/")
		switch {
		case parts[0] != "environments":
			files[name] = text
		case path.Base(name) == "terragrunt.hcl":
			files[path.Dir(name)+"/main.tf"] = fmt.Sprintf(plainRoot, parts[1], path.Join(parts[2], parts[3]))
		}
	}
	return files
}

func (b *builder) module(dir, producer string, calls ...string) {
	name, at := path.Base(dir), "modules/"+dir+"/"
	var resources, extra []string
	for n := range 4 + b.random.IntN(13) {
		resources = append(resources, fmt.Sprintf(topic, name, n))
	}
	for i, called := range calls {
		extra = append(extra, fmt.Sprintf(call, i, called))
		b.reads[dir] = append(b.reads[dir], b.reads[called]...)
	}
	if len(calls) == 0 {
		extra = append(extra, fmt.Sprintf(topic, name, 99))
	}
	if producer != "" {
		b.files[at+"data.tf"], b.reads[dir] = fmt.Sprintf(lookup, path.Base(producer), producer), append(b.reads[dir], producer)
	}
	slices.Sort(b.reads[dir])
	b.reads[dir] = slices.Compact(b.reads[dir])
	b.files[at+"main.tf"], b.files[at+"extra.tf"] = strings.Join(resources, "\n"), strings.Join(extra, "\n")
	b.files[at+"variables.tf"], b.files[at+"outputs.tf"], b.files[at+"versions.tf"] = variables, fmt.Sprintf(outputs, name), versions
}

func (b *builder) environment(name string, modules []string) {
	at := "environments/" + name + "/"
	b.files[at+"common.yaml"], b.files[at+"root.hcl"] = "env: "+name+"\n", root
	for _, dir := range modules {
		text := fmt.Sprintf(unit, dir)
		if reads := b.reads[dir]; len(reads) > 0 && b.random.IntN(10) < 7 {
			text += "dependencies {\n  paths = " + strings.ReplaceAll(spell.List(reads), `"base/`, `"../../base/`) + "\n}\n\n"
		}
		b.files[at+dir+"/terragrunt.hcl"] = text + "inputs = {\n  tags = { Owner = \"platform\" }\n}\n"
	}
}
