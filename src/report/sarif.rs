//! The `sarif` format: SARIF 2.1.0, for GitHub code scanning and other viewers.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::ci::Annotation;
use super::json::write_json;
use super::{Location, Report, escape_control_chars};
use crate::descriptors::{RuleId, Severity};
use crate::diagnostics::{Edit, Fix};

const SCHEMA_URI: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const URI_PATH_ENCODE_SET: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct SarifLog<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    runs: [R; 1],
    version: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun<'a> {
    column_kind: &'static str,
    invocations: Json,
    results: LazySarifResults<'a>,
    tool: Json,
}

/// The `results` array. Each result is built during serialization, because all of them together can take more memory
/// than the analysis itself.
struct LazySarifResults<'a> {
    annotations: &'a [Annotation<'a>],
    build_result: &'a dyn Fn(&'a Annotation<'a>) -> SarifResult<'a>,
}

impl Serialize for LazySarifResults<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.annotations.iter().map(self.build_result))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    fixes: Option<[Json; 1]>,
    level: Severity,
    locations: [SarifLocation; 1],
    message: SarifMessage,
    partial_fingerprints: Json,
    properties: Json,
    related_locations: Vec<SarifLocation>,
    rule_id: &'a str,
    rule_index: usize,
}

#[derive(Serialize)]
struct SarifMessage {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifLocation {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<SarifMessage>,
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: SarifRegion,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactLocation {
    uri: String,
    uri_base_id: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRegion {
    end_column: u32,
    end_line: u32,
    start_column: u32,
    start_line: u32,
}

impl Report<'_> {
    /// Writes a SARIF log with a single run to `out`. The summary is a tool execution notification.
    pub fn write_sarif(&self, out: &mut dyn Write) -> io::Result<()> {
        let repository_root = self.find_repository_root();
        let annotations = self.build_annotations();
        let rule_names: BTreeSet<_> =
            annotations.iter().map(|annotation| annotation.merged_finding.finding.rule.as_str()).collect();
        let rule_names = Vec::from_iter(rule_names);
        let run = SarifRun {
            column_kind: "unicodeCodePoints",
            invocations: json!([{
                "executionSuccessful": true,
                "toolExecutionNotifications": [{ "level": "note", "message": build_message(&self.format_summary()?) }],
            }]),
            results: LazySarifResults {
                annotations: &annotations,
                build_result: &|annotation| self.build_sarif_result(annotation, &rule_names, &repository_root),
            },
            tool: json!({ "driver": {
                "name": "poolint",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rule_names.iter().copied().map(build_rule_descriptor).collect::<Json>(),
            } }),
        };
        write_json(out, &SarifLog { schema: SCHEMA_URI, runs: [run], version: "2.1.0" })
    }

    /// Returns the result for `annotation`. `rule_names` is sorted, in the order of the run's rule descriptors.
    fn build_sarif_result<'a>(
        &self,
        annotation: &'a Annotation,
        rule_names: &[&str],
        repository_root: &Path,
    ) -> SarifResult<'a> {
        let merged_finding = annotation.merged_finding;
        let finding = &merged_finding.finding;
        let related_locations = (1..).zip(&finding.related).map(|(id, label)| SarifLocation {
            id: Some(id),
            message: Some(build_message(&escape_control_chars(&label.text))),
            physical_location: build_physical_location(&Location::from_span(label.span, self.sources, repository_root)),
        });
        SarifResult {
            fixes: merged_finding.fix.as_ref().map(|fix| [self.build_sarif_fix(fix, repository_root)]),
            level: finding.severity,
            locations: [SarifLocation {
                id: None,
                message: None,
                physical_location: build_physical_location(&annotation.location),
            }],
            message: build_message(&annotation.format_with_help()),
            partial_fingerprints: json!({ "poolint/v1": annotation.fingerprint }),
            properties: json!({
                "addresses": merged_finding.list_addresses(),
                "check": finding.check_id,
                "environments": merged_finding.list_environments(),
            }),
            related_locations: related_locations.collect(),
            rule_id: finding.rule.as_str(),
            rule_index: rule_names.partition_point(|name| *name < finding.rule.as_str()),
        }
    }

    fn build_sarif_fix(&self, fix: &Fix, repository_root: &Path) -> Json {
        let locate_span = |span| Location::from_span(span, self.sources, repository_root);
        let build_replacement = |edit: &Edit| json!({ "deletedRegion": build_region(&locate_span(edit.span)), "insertedContent": { "text": edit.text } });
        let changes = fix.edits.chunk_by(|left, right| left.span.file == right.span.file).map(|edits| {
            let replacements: Json = edits.iter().map(build_replacement).collect();
            let artifact_location = build_artifact_location(&locate_span(edits[0].span));
            json!({ "artifactLocation": artifact_location, "replacements": replacements })
        });
        json!({
            "description": build_message(&escape_control_chars(&fix.title)),
            "artifactChanges": changes.collect::<Json>(),
            "properties": { "safety": fix.safety },
        })
    }
}

fn build_rule_descriptor(rule_name: &str) -> Json {
    let rule = RuleId::from_name(rule_name);
    let summary = rule.get_summary().unwrap_or("A custom check that is defined in `.poolint.hcl`.");
    let documentation = rule.get_documentation().unwrap_or(summary);
    json!({
        "id": rule_name,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": summary },
        "help": { "text": documentation, "markdown": documentation },
        "defaultConfiguration": { "level": rule.get_default_severity().unwrap_or(Severity::Warning) },
    })
}

/// Returns `text` as a SARIF message, escaped so that `{0}` is not a placeholder and `[text](target)` is not a link.
fn build_message(text: &str) -> SarifMessage {
    let text = text.replace('{', "{{").replace('}', "}}");
    let has_link = text.contains("](");
    SarifMessage {
        text: if has_link { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text },
    }
}

fn build_physical_location(location: &Location) -> PhysicalLocation {
    PhysicalLocation { artifact_location: build_artifact_location(location), region: build_region(location) }
}

fn build_artifact_location(location: &Location) -> ArtifactLocation {
    ArtifactLocation {
        uri: utf8_percent_encode(&location.file, URI_PATH_ENCODE_SET).to_string(),
        uri_base_id: "%SRCROOT%",
    }
}

fn build_region(location: &Location) -> SarifRegion {
    SarifRegion {
        start_line: location.line,
        start_column: location.column,
        end_line: location.end_line,
        end_column: location.end_column,
    }
}
