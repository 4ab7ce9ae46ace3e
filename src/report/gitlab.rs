//! The `gitlab` format: a GitLab Code Quality report.

use std::io::{self, Write};

use serde_json::json;

use super::Report;
use super::json::write_json;
use crate::descriptors::Severity;

impl Report<'_> {
    /// Writes the findings to `out` as a JSON array of Code Quality issues.
    pub fn write_gitlab(&self, out: &mut dyn Write) -> io::Result<()> {
        let issues = self.build_annotations().into_iter().map(|annotation| {
            let finding = &annotation.merged_finding.finding;
            let location = &annotation.location;
            let severity = match finding.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Note => "info",
            };
            json!({
                "check_name": finding.rule,
                "description": annotation.headline,
                "fingerprint": annotation.fingerprint,
                "severity": severity,
                "location": { "path": location.file, "lines": { "begin": location.line, "end": location.end_line } },
            })
        });
        write_json(out, &issues.collect::<Vec<_>>())
    }
}
