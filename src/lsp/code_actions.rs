//! Builds the code actions for the findings at the cursor: fixes and ignore comments.

use gen_lsp_types::{CodeAction, CodeActionKind, CodeActionParams, TextEdit, Uri, WorkspaceEdit};

use super::snapshot::Snapshot;
use crate::analysis::{Analysis, MergedFinding};
use crate::descriptors::RuleId;
use crate::diagnostics::{Edit, Finding, Fix, FixSafety};
use crate::fix::compute_fixes;
use crate::report::escape_control_chars;
use crate::source::{SourceFile, Span};
use crate::syntax::{ParsedFile, TriviaIndex};
use crate::workspace::{UnreadableCause, is_terraform_file};

const REASON_PLACEHOLDER: &str = "TODO: give the reason";
/// Suppressing one of these rules would only conceal that other code is not checked.
const RULES_WITHOUT_IGNORE_ACTION: [RuleId; 2] = [RuleId::SyntaxError, RuleId::IgnoreInvalid];

/// Returns the quick fixes for the findings on the lines of `params.range`, or `None` if `params` excludes quick
/// fixes or names a file that was not analyzed.
pub(super) fn build_code_actions(
    snapshot: Snapshot,
    analysis: &Analysis,
    params: CodeActionParams,
) -> Option<Vec<CodeAction>> {
    if let Some(requested_kinds) = &params.context.only
        && !requested_kinds.iter().any(|kind| matches!(kind, CodeActionKind::Empty | CodeActionKind::QuickFix))
    {
        return None;
    }
    let uri = &params.text_document.uri;
    let file_id = snapshot.range_to_span(uri, params.range)?.file;
    // Editors show diagnostics by line, and the cursor may be in any column of that line.
    let is_on_requested_lines = |span: Span| {
        if span.file != file_id {
            return false;
        }
        let range = snapshot.span_to_range(span);
        range.start.line <= params.range.end.line && params.range.start.line <= range.end.line
    };
    let findings: Vec<_> =
        analysis.findings.iter().filter(|merged| is_on_requested_lines(merged.finding.primary.span)).collect();
    let build_action = |merged: &MergedFinding, title: String, edits: &[Edit]| CodeAction {
        title,
        kind: Some(CodeActionKind::QuickFix),
        diagnostics: Some(vec![snapshot.build_diagnostic(analysis, merged)]),
        edit: build_workspace_edit(snapshot, edits, uri),
        ..CodeAction::default()
    };

    let mut actions = Vec::new();
    let fixes = compute_fixes(&findings, &analysis.cache, snapshot.session.workspace(), snapshot.session.options());
    for (merged, fix) in findings.iter().zip(fixes) {
        let Some(Fix { title, safety, edits }) = fix else { continue };
        let is_safe = safety == FixSafety::Safe;
        let warning = if is_safe { "" } else { " (unsafe: changes infrastructure)" };
        let title = format!("Fix {}: {}{warning}", merged.finding.rule, escape_control_chars(&title));
        actions.push(CodeAction { is_preferred: Some(is_safe), ..build_action(merged, title, &edits) });
    }
    for merged in &findings {
        let finding = &merged.finding;
        let Some(edit) = build_ignore_comment_edit(snapshot, finding) else { continue };
        let constraint_suffix = finding.get_constraint_id().map(|id| format!(" ({id})")).unwrap_or_default();
        actions.push(build_action(
            merged,
            format!("Ignore {}{constraint_suffix} with a comment", finding.rule),
            &[edit],
        ));
    }
    actions.dedup_by(|action, previous| action.edit == previous.edit);
    Some(actions)
}

/// Converts `edits`, which are all in one file. If that file is open under several URIs, `request_uri` is preferred.
fn build_workspace_edit(snapshot: Snapshot, edits: &[Edit], request_uri: &Uri) -> Option<WorkspaceEdit> {
    let uri = snapshot.span_to_uris(edits.first()?.span).into_iter().min_by_key(|uri| uri != request_uri)?;
    let text_edits = edits.iter().map(|edit| TextEdit::new(snapshot.span_to_range(edit.span), edit.text.clone()));
    Some(WorkspaceEdit { changes: Some([(uri, text_edits.collect())].into()), ..WorkspaceEdit::default() })
}

/// Returns an edit that inserts an ignore comment for `finding`. Such a comment applies at several locations, and the
/// edit uses the first location whose file supports comments.
fn build_ignore_comment_edit(snapshot: Snapshot, finding: &Finding) -> Option<Edit> {
    if RULES_WITHOUT_IGNORE_ACTION.contains(&finding.rule) {
        return None;
    }
    let sources = snapshot.get_source_map();
    // The finding says that some code was not checked, and may be about a whole file that could not be parsed.
    if finding.is_coverage_finding() {
        // A comment would corrupt an encrypted file or a Git LFS pointer, and the finding has no other location.
        let cause = UnreadableCause::from_parsed_file(&ParsedFile::parse_hcl(sources.get(finding.primary.span.file)));
        if matches!(cause, Some(UnreadableCause::Encrypted(_) | UnreadableCause::LfsPointer)) {
            return None;
        }
    }
    let resource = &finding.resource;
    let mut candidate_spans =
        finding.suppression_spans.iter().chain([&resource.span]).chain(&resource.declaration_spans);
    let span = candidate_spans.find(|span| span.is_user_code() && supports_comments(&sources.get(span.file)))?;
    let file = sources.get(span.file);
    let line_start =
        TriviaIndex::from_file(&file).find_line_start_outside_heredocs_and_comments(&file, span.to_range().start);
    let line = file.get_line_range(file.get_position(line_start as u32).line);
    let indent_length = file.bytes[line.clone()].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let indent = file.get_text(line.start..line.start + indent_length);
    let text =
        format!("{indent}# poolint: ignore[{}] {REASON_PLACEHOLDER}{}", finding.check_id, file.detect_line_ending());
    Some(Edit { span: file.make_span(line.start..line.start), text })
}

fn supports_comments(file: &SourceFile) -> bool {
    let extension = file.path.extension().unwrap_or_default();
    (is_terraform_file(&file.path) || extension == "hcl") && extension != "json"
}
