package report

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tfrewire/tfrewire/internal/app/check"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// SARIF is a log in the Static Analysis Results Interchange Format, version 2.1.0.
type SARIF struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID       string    `json:"id"`
	Short    sarifText `json:"shortDescription"`
	Full     sarifText `json:"fullDescription"`
	Help     sarifText `json:"help"`
	Defaults struct {
		Level diag.Severity `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    int               `json:"ruleIndex"`
	Level        diag.Severity     `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    [1]sarifLocation  `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI  string `json:"uri"`
			Base string `json:"uriBaseId"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn"`
			EndLine     int `json:"endLine"`
			EndColumn   int `json:"endColumn"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// NewSARIF gives the report as code scanning services take it. version is the program's, and files holds
// the lines that the findings are on.
func NewSARIF(r *check.Report, version string, files *tree.Tree) SARIF {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "tfrewire", Version: version}
	for _, rule := range check.Rules {
		described := sarifRule{ID: rule.ID, Short: sarifText{rule.Summary}}
		described.Full, described.Help = sarifText{fullDescription(rule)}, sarifText{ruleHelp(rule)}
		described.Defaults.Level = diag.Error
		if rule.Advice {
			described.Defaults.Level = diag.Warning
		}
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, described)
	}
	occurrences := map[string]int{}
	for _, finding := range r.Findings {
		result := sarifResultOf(finding, files)
		// GitHub tells alerts apart by this fingerprint alone. Made of the rule, the owner and the subject, it outlasts
		// an edit of the line, and differs for two units that share one.
		hash := result.Fingerprints["tfrewire/v1"][:16]
		occurrences[hash]++
		result.Fingerprints["primaryLocationLineHash"] = fmt.Sprintf("%s:%d", hash, occurrences[hash])
		run.Results = append(run.Results, result)
	}
	return SARIF{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func fullDescription(rule check.Rule) string {
	if rule.Advice {
		return rule.Summary + ". This is a warning, and does not fail tfrewire check."
	}
	return rule.Summary + ". As an error, this fails tfrewire check unless the baseline accepts it."
}

func ruleHelp(rule check.Rule) string {
	return rule.Summary + ". The message of each finding gives its cause and its remedy. " +
		"In tfrewire's manual, check.md describes the rule " + rule.ID + ". " +
		"To accept a finding for now, run tfrewire check --baseline FILE --write-baseline."
}

// lineWidth counts a line's characters as SARIF does, in units of UTF-16.
func lineWidth(files *tree.Tree, name string, line int) int {
	src, _ := files.Read(name)
	lines := strings.Split(strings.TrimPrefix(string(src), "\ufeff"), "\n")
	if line > len(lines) {
		return 0
	}
	return len(utf16.Encode([]rune(strings.TrimSuffix(lines[line-1], "\r"))))
}

// plainMessage keeps a name such as x["a"](b) from reading as an embedded link, and {0} as a placeholder.
var plainMessage = strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}")

func sarifResultOf(f check.Finding, files *tree.Tree) sarifResult {
	index := slices.IndexFunc(check.Rules, func(rule check.Rule) bool { return rule.ID == f.Code })
	result := sarifResult{RuleID: f.Code, RuleIndex: index,
		Level: f.Severity, Message: sarifText{plainMessage.Replace(f.Summary + ". " + explanationOfFinding(f))},
		Fingerprints: map[string]string{
			"tfrewire/v1": fmt.Sprintf("%x", sha256.Sum256([]byte(f.Code+"\x00"+f.Owner+"\x00"+f.Subject))),
		}}
	place := &result.Locations[0].Physical
	place.Artifact.URI, place.Artifact.Base = (&url.URL{Path: f.File}).String(), "%SRCROOT%"
	line := max(f.Line, 1)
	place.Region.StartLine, place.Region.EndLine = line, line
	place.Region.StartColumn, place.Region.EndColumn = 1, lineWidth(files, f.File, line)+1
	return result
}
