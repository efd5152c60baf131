//go:build unix

package main

import (
	"strings"

	"github.com/tfrewire/tfrewire/internal/testkit/estate"
)

func init() { benchmarks["verbs"] = (*bench).verbs }

// verbs sets each verb against Terragrunt's own listing of the units, on an estate of 1,400.
func (b *bench) verbs() {
	dir := b.repository("estate", estate.Large(1))
	plain := b.repository("plain", estate.Plain())
	regional := b.repository("regional", estate.WithProviders())
	b.merge(regional, "convert")
	b.merge(regional, "relocate --env stage --region eu-west-1")

	measures := []struct {
		name    string
		command command
		target  string
	}{
		{"`convert --dry-run`", b.verb(dir, "convert --dry-run"), "0.5"},
		{"`convert`", b.verb(dir, "convert"), "0.6"},
		{"`adopt` of 1,400 plain roots", b.verb(plain, "adopt"), "1.0"},
		{"`mv` of a unit", b.verb(dir, "mv environments/stage/base/core0 environments/stage/base/network"), "1.0"},
		{"`mv` of a module", b.verb(dir, "mv modules/base/core0 modules/base/network"), "1.0"},
		{"`relocate` of one environment", b.verb(dir, "relocate --env stage --region eu-west-1"), "1.0"},
		{
			"`region add` with 55 copies",
			b.verb(regional, "region add --env stage --region us-west-2 --copy services/*"), "1.0",
		},
		{"`scan`", b.verb(dir, "scan"), ""},
		// The lookups that are left are findings.
		{"`check`", command{dir: dir, argv: b.tfrewire("check")}, ""},
	}
	commands := []command{{dir: dir, argv: strings.Fields("terragrunt find --dependencies --json")}}
	for _, measure := range measures {
		commands = append(commands, measure.command)
	}
	got := b.measure(b.runs, commands...)
	find, verbs := got[0], got[1:]
	row("`terragrunt find --dependencies --json`", find, "", "")
	for i, measure := range measures {
		row(measure.name, verbs[i], verbs[i].of(find, "`find`"), measure.target)
	}
}

// verb is a run of tfrewire that must do all of its work, since one that keeps a lookup would be quick for nothing.
func (b *bench) verb(dir, args string) command {
	return command{dir: dir, argv: b.tfrewire(strings.Fields(args)...), mustFinish: true}
}

// merge runs a verb, and makes its branch the main one.
func (b *bench) merge(dir, args string) {
	b.time(b.verb(dir, args))
	b.git(dir, "branch -M main")
}
