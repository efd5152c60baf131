package check

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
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
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// SARIF gives the report as code scanning services take it. version is the program's.
func (r *Report) SARIF(version string) SARIF {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "tfrewire", Version: version}
	for _, rule := range Rules {
		described := sarifRule{ID: rule.ID, Short: sarifText{rule.Summary}}
		if described.Defaults.Level = diag.Error; rule.Advice {
			described.Defaults.Level = diag.Warning
		}
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, described)
	}
	for _, finding := range r.Findings {
		run.Results = append(run.Results, finding.sarif())
	}
	return SARIF{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// plainMessage keeps a name such as x["a"](b) from reading as an embedded link.
var plainMessage = strings.NewReplacer("](", `\](`)

func (f Finding) sarif() sarifResult {
	result := sarifResult{RuleID: f.Code, RuleIndex: slices.IndexFunc(Rules, func(rule Rule) bool { return rule.ID == f.Code }),
		Level: f.Severity, Message: sarifText{plainMessage.Replace(f.Summary + ". " + f.explanation())},
		Fingerprints: map[string]string{"tfrewire/v1": fmt.Sprintf("%x", sha256.Sum256([]byte(f.Code+"\x00"+f.Owner+"\x00"+f.Subject)))}}
	place := &result.Locations[0].Physical
	place.Artifact.URI, place.Artifact.Base = (&url.URL{Path: f.File}).String(), "%SRCROOT%"
	place.Region.StartLine = max(f.Line, 1)
	return result
}
