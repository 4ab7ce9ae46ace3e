//! The `concise` format: one `file:line:column: message` line for each finding, which editors can parse.

use std::io::{self, Write};

use super::{Report, escape_control_chars};

impl Report<'_> {
    /// Writes each finding to `out` as one line.
    pub fn write_concise(&self, out: &mut dyn Write) -> io::Result<()> {
        for merged_finding in &self.analysis.findings {
            let finding = &merged_finding.finding;
            let location = self.locate_span(finding.primary.span);
            let severity = finding.severity.as_str();
            writeln!(
                out,
                "{location}: {severity}[{}] {}",
                escape_control_chars(finding.rule.as_str()),
                self.format_headline(merged_finding)
            )?;
        }
        Ok(())
    }
}
