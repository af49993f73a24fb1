package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// What GitHub's code scanning accepts.
const (
	maxSARIFResults     = 25000
	maxSARIFDescription = 1024
)

// The part of SARIF 2.1.0 that we write.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations,omitempty"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifInvocation struct {
		Successful bool `json:"executionSuccessful"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
		HelpURI          string    `json:"helpUri"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID           string            `json:"ruleId"`
		RuleIndex        int               `json:"ruleIndex"`
		Level            string            `json:"level"`
		Message          sarifText         `json:"message"`
		Locations        []sarifLocation   `json:"locations,omitempty"`
		RelatedLocations []sarifLocation   `json:"relatedLocations,omitempty"`
		Fixes            []sarifFix        `json:"fixes,omitempty"`
		Fingerprints     sarifFingerprints `json:"partialFingerprints"`
	}
	// GitHub reads no other key.
	sarifFingerprints struct {
		Line string `json:"primaryLocationLineHash"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifFix struct {
		Changes []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

var sarifLevels = map[lint.Severity]string{lint.Error: "error", lint.Warning: "warning", lint.Notice: "note"}

// sarifLinks escapes the brackets with which SARIF embeds a link in a message.
var sarifLinks = strings.NewReplacer("](", `\](`)

func sarif(r *lint.Report, opts Options) sarifLog {
	driver := sarifDriver{Name: "cuegate", Version: opts.Version, Rules: []sarifRule{}}
	indexes := map[string]int{}
	ruleIndex := func(rule Rule) int {
		if _, known := indexes[rule.ID]; !known {
			indexes[rule.ID] = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRuleOf(rule, opts.Version))
		}
		return indexes[rule.ID]
	}
	for _, rule := range opts.Rules {
		ruleIndex(rule)
	}
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	occurrences := map[string]int{}
	for _, f := range GravestFirst(r.Findings)[:min(len(r.Findings), maxSARIFResults)] {
		result := sarifResultOf(f, ruleIndex(Rule{ID: f.Rule}))
		sum := fingerprint(f)
		occurrences[sum]++
		result.Fingerprints.Line = fmt.Sprintf("%s:%d", sum, occurrences[sum])
		run.Results = append(run.Results, result)
	}
	if opts.Incomplete {
		run.Invocations = []sarifInvocation{{Successful: false}}
	}
	run.Tool.Driver = driver
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// fingerprint stays the same when lines move or a message is reworded. A line that may hold a secret has no part in it.
func fingerprint(f lint.Finding) string {
	line := strings.Join(strings.Fields(f.Excerpt), " ")
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{f.Rule, f.File, f.Resource, f.Path, line}))
	return hex.EncodeToString(sum[:8])
}

func sarifRuleOf(rule Rule, version string) sarifRule {
	summary := cmp.Or(rule.Summary, rule.ID)
	doc := cmp.Or(rule.Doc, summary)
	return sarifRule{
		ID:               rule.ID,
		ShortDescription: sarifText{Clip(summary, maxSARIFDescription)},
		FullDescription:  sarifText{Clip(doc, maxSARIFDescription)},
		Help:             sarifText{doc},
		HelpURI:          RuleURL(rule.ID, version),
	}
}

func sarifResultOf(f lint.Finding, ruleIndex int) sarifResult {
	result := sarifResult{
		RuleID:    f.Rule,
		RuleIndex: ruleIndex,
		Level:     sarifLevels[f.Severity],
		Message:   sarifText{sarifLinks.Replace(Describe(f))},
	}
	if f.IsZero() {
		return result
	}
	result.Locations = []sarifLocation{sarifLocationOf(Region(f))}
	for i, related := range f.Related {
		if !related.IsZero() {
			location := sarifLocationOf(Region(lint.Finding{Place: related.Place}))
			location.ID, location.Message = i+1, sarifText{sarifLinks.Replace(Plain(related.Message))}
			result.RelatedLocations = append(result.RelatedLocations, location)
		}
	}
	if f.Fix != nil {
		lines := sarifRegion{StartLine: f.Fix.Line, StartColumn: 1, EndLine: f.Fix.EndLine + 1, EndColumn: 1}
		result.Fixes = []sarifFix{{Changes: []sarifChange{{
			Artifact:     sarifArtifact{URI: fileURI(f.File)},
			Replacements: []sarifReplacement{{Deleted: lines, Inserted: sarifText{f.Fix.Text}}},
		}}}}
	}
	return result
}

func sarifLocationOf(p lint.Place) sarifLocation {
	var location sarifLocation
	location.Physical.Artifact.URI = fileURI(p.File)
	location.Physical.Region = sarifRegion{StartLine: p.Line, StartColumn: p.Column, EndLine: p.EndLine, EndColumn: p.EndColumn}
	return location
}

// fileURI returns a slash-separated path as a relative URI reference.
func fileURI(file string) string { return (&url.URL{Path: file}).String() }
