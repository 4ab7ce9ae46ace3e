//! The `pretty` format: findings with labeled source snippets, rendered by miette.

use std::fmt::{self, Display};
use std::io::{self, Write};

use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::redaction::Redactor;
use super::snippet::{Snippet, SnippetBuilder};
use super::{Report, escape_control_chars};
use crate::analysis::MergedFinding;
use crate::descriptors::Severity;

/// The maximum number of labels in a snippet, including the primary label. More would make it hard to read.
const MAX_LABELS: usize = 5;

/// A finding in the form that miette renders.
#[derive(Debug)]
struct PrettyDiagnostic {
    /// The heading: the severity, the rule and, for a cloud constraint, the check id.
    code: String,
    severity: Severity,
    message: String,
    help: String,
    snippet: Snippet,
    labels: Vec<LabeledSpan>,
}

impl Report<'_> {
    /// Writes each finding to `out` with its snippet, wrapped at `width` columns and in color if `has_color`.
    pub fn write_pretty(&self, out: &mut dyn Write, has_color: bool, width: usize) -> io::Result<()> {
        let theme = if has_color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_context_lines(0)
            .with_links(false)
            .with_width(width)
            .with_break_words(false)
            .with_word_separator(textwrap::WordSeparator::AsciiSpace)
            .with_word_splitter(textwrap::WordSplitter::NoHyphenation);
        let redactor = Redactor::new(self.analysis);
        let mut snippet_builder = SnippetBuilder::new(self, &redactor);
        for merged_finding in &self.analysis.findings {
            let mut text = String::new();
            handler
                .render_report(&mut text, &self.build_pretty_diagnostic(merged_finding, &mut snippet_builder))
                .map_err(io::Error::other)?;
            writeln!(out, "{text}")?;
        }
        Ok(())
    }

    fn build_pretty_diagnostic(
        &self,
        merged_finding: &MergedFinding,
        snippet_builder: &mut SnippetBuilder,
    ) -> PrettyDiagnostic {
        let finding = &merged_finding.finding;
        let explanatory_labels = finding.related.iter().filter(|label| label.is_shown_in_snippet);
        let labels: Vec<_> = std::iter::once(&finding.primary).chain(explanatory_labels).take(MAX_LABELS).collect();
        // `fingerprint_key` is the value that the finding reports.
        let (snippet, labels) = snippet_builder.build_snippet(&labels, &finding.fingerprint_key);
        // `scope` lists the root modules and environments in which the finding occurs.
        let scope = self.format_scope(merged_finding).map(|scope| format!("\n{scope}")).unwrap_or_default();
        let check_id = finding.get_constraint_id().map(|id| format!(" {id}")).unwrap_or_default();
        PrettyDiagnostic {
            code: format!("{}[{}]{check_id}", finding.severity.as_str(), escape_control_chars(finding.rule.as_str())),
            severity: finding.severity,
            message: escape_control_chars(&finding.message).into_owned() + &scope,
            help: escape_control_chars(&finding.help).into(),
            snippet,
            labels,
        }
    }
}

impl Display for PrettyDiagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for PrettyDiagnostic {}

impl Diagnostic for PrettyDiagnostic {
    fn code<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(&self.code))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        if self.help.is_empty() { None } else { Some(Box::new(&self.help)) }
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.snippet)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
