//! The `github` format: workflow commands, which GitHub Actions displays as annotations on a pull request.

use std::io::{self, Write};

use super::{Report, escape_control_chars};
use crate::descriptors::Severity;

impl Report<'_> {
    /// Writes an `::error`, `::warning` or `::notice` command for each finding to `out`.
    pub fn write_github(&self, out: &mut dyn Write) -> io::Result<()> {
        for annotation in self.build_annotations() {
            let finding = &annotation.merged_finding.finding;
            let location = &annotation.location;
            let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.as_str() };
            let title = escape_command_property(&format!("poolint ({})", finding.rule));
            let file = escape_command_property(&location.file);
            write!(out, "::{level} title={title},file={file},line={},endLine={}", location.line, location.end_line)?;
            // GitHub accepts columns only for an annotation on a single line.
            if location.line == location.end_line {
                write!(out, ",col={},endColumn={}", location.column, location.end_column)?;
            }
            // The job log shows only the message, so the message includes the location.
            writeln!(out, "::{}", escape_command_data(&format!("{location}: {}", annotation.format_with_help())))?;
        }
        Ok(())
    }
}

/// Inserts a backslash into each `::command::` and `##[command]` in `text`, which a runner would otherwise execute.
pub(crate) fn escape_workflow_commands(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive(['\r', '\n']) {
        let (indentation, content) = line.split_at(line.len() - line.trim_start().len());
        let is_command = content.strip_prefix("::").is_some_and(|rest| rest.contains("::"));
        escaped.extend([indentation, if is_command { "\\" } else { "" }, content]);
    }
    escape_legacy_commands(&escaped)
}

/// Escapes each `##[command]` in `text`. Unlike `::command::`, the runner accepts that form anywhere in a line.
fn escape_legacy_commands(text: &str) -> String {
    text.replace("##[", "##\\[")
}

fn escape_command_data(text: &str) -> String {
    escape_legacy_commands(&escape_control_chars(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")))
}

fn escape_command_property(text: &str) -> String {
    escape_command_data(text).replace(':', "%3A").replace(',', "%2C")
}
