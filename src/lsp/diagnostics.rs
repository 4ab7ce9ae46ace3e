//! Converts findings to LSP diagnostics, and publishes those that changed.

use std::collections::BTreeMap;

use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsNotification,
    PublishDiagnosticsParams, Uri,
};

use super::document_store::DocumentStore;
use super::snapshot::Snapshot;
use super::transport::send_notification;
use crate::analysis::{Analysis, MergedFinding, drop_in_background};
use crate::descriptors::Severity;
use crate::report::{Report, escape_control_chars};
use crate::source::Span;

/// The diagnostics of each file that has any, by URI.
#[derive(Default)]
pub(super) struct DiagnosticsByUri(BTreeMap<String, PublishDiagnosticsParams>);

impl Snapshot<'_> {
    fn build_error_diagnostic(&self, span: Span, code: &str, message: String) -> Diagnostic {
        Diagnostic {
            range: self.span_to_range(span),
            severity: Some(DiagnosticSeverity::Error),
            code: Some(Code::String(code.into())),
            source: Some("poolint".into()),
            message: message.into(),
            ..Diagnostic::default()
        }
    }

    /// Returns a report of `analysis`, which formats messages and paths as the command line does.
    pub(crate) fn build_report<'a>(&'a self, analysis: &'a Analysis) -> Report<'a> {
        Report::new(analysis, self.get_source_map(), &self.session.options().working_dir)
    }

    /// Returns the LSP diagnostic for `merged`, a finding of `analysis`.
    pub(crate) fn build_diagnostic(&self, analysis: &Analysis, merged: &MergedFinding) -> Diagnostic {
        let finding = &merged.finding;
        let mut message = self.build_report(analysis).format_headline(merged);
        if !finding.help.is_empty() {
            message.push_str("\nhelp: ");
            message.push_str(&escape_control_chars(&finding.help));
        }
        let related_information = finding.related.iter().filter_map(|label| {
            let location = self.span_to_location(label.span)?;
            Some(DiagnosticRelatedInformation { location, message: escape_control_chars(&label.text).into() })
        });
        let severity = match finding.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Information,
        };
        Diagnostic {
            severity: Some(severity),
            related_information: Some(related_information.collect()),
            ..self.build_error_diagnostic(finding.primary.span, finding.rule.as_str(), message)
        }
    }
}

impl DiagnosticsByUri {
    /// Returns the diagnostics for the findings of `analysis` and for the config errors in `snapshot`.
    pub(crate) fn from_analysis(snapshot: Snapshot, analysis: &Analysis) -> Self {
        let mut diagnostics = Self::default();
        for merged in &analysis.findings {
            diagnostics.add_diagnostic(
                snapshot.span_to_uris(merged.finding.primary.span),
                snapshot.build_diagnostic(analysis, merged),
            );
        }
        let mut errors: Vec<_> = snapshot.session.config_errors().iter().collect();
        // Several projects may share one config file, and each reports its error.
        errors.dedup_by_key(|error| error.span);
        for error in errors {
            diagnostics.add_diagnostic(
                snapshot.span_to_uris(error.span),
                snapshot.build_error_diagnostic(error.span, "config", escape_control_chars(&error.message).into()),
            );
        }
        diagnostics
    }

    fn add_diagnostic(&mut self, uris: Vec<Uri>, diagnostic: Diagnostic) {
        let copies = std::iter::repeat_n(diagnostic, uris.len());
        for (uri, diagnostic) in uris.into_iter().zip(copies) {
            let params = self.0.entry(uri.0.clone()).or_insert(PublishDiagnosticsParams {
                uri,
                version: None,
                diagnostics: Vec::new(),
            });
            params.diagnostics.push(diagnostic);
        }
    }

    /// Causes the diagnostics of `uri` to be published again. An editor may discard them when it closes a document.
    pub(crate) fn invalidate_uri(&mut self, uri: &Uri) {
        self.0.entry(uri.0.clone()).and_modify(|published| published.diagnostics.clear());
    }

    /// Publishes the differences between `self`, which the client has, and `next`, then replaces `self` with `next`.
    pub(crate) fn publish_changes(&mut self, mut next: Self, documents: &DocumentStore) {
        let publish = |params: &mut PublishDiagnosticsParams| {
            params.version = documents.get_document(&params.uri).map(|document| document.version);
            send_notification::<PublishDiagnosticsNotification>(params);
        };
        // Clear first, because the client may treat an old URI and a new one as the same file.
        for (_, obsolete) in self.0.iter_mut().filter(|(key, _)| !next.0.contains_key(*key)) {
            obsolete.diagnostics.clear();
            publish(obsolete);
        }
        for (key, params) in &mut next.0 {
            if self.0.get(key).is_none_or(|published| published.diagnostics != params.diagnostics) {
                publish(params);
            }
        }
        drop_in_background(std::mem::replace(self, next));
    }
}
