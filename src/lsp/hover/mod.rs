//! Builds the hover text: what the value or block at the cursor evaluates to in each environment.

mod cidr_range;
mod markdown;
mod pool;
mod vm_size;

use gen_lsp_types::{Hover, HoverParams, MarkupContent, MarkupKind, Range, TextDocumentPositionParams};
use rustc_hash::FxHashSet;

use super::snapshot::Snapshot;
use crate::analysis::{Analysis, EvaluatedModel};
use crate::report::format_truncated_list;
use crate::source::Span;
use crate::workspace::Environment;
use markdown::format_code_span;

pub(super) use vm_size::{can_show_vm_size_policy_result, format_vm_size_spec};

/// The maximum number of distinct sections, chosen so that the hover text fits on a screen.
const MAX_HOVER_SECTIONS: usize = 8;

/// The hover text for `span` in one environment of one root module.
struct HoverSection<'a> {
    span: Span,
    evaluated_model: &'a EvaluatedModel,
    markdown: String,
}

/// Returns the hover text for the smallest span that contains the position in `params`.
pub(super) fn build_hover(snapshot: Snapshot, analysis: &Analysis, params: HoverParams) -> Option<Hover> {
    let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
    let cursor = snapshot.range_to_span(&text_document.uri, Range::new(position, position))?;
    let mut sections = Vec::new();
    for evaluated_model in &analysis.models {
        let model_sections = [
            vm_size::build_sections(snapshot.session, evaluated_model, cursor),
            cidr_range::build_sections(&evaluated_model.model, cursor),
            pool::build_sections(snapshot.session, evaluated_model, cursor),
        ];
        for (span, markdown) in model_sections.into_iter().flatten() {
            sections.push(HoverSection { span, evaluated_model, markdown });
        }
    }
    let smallest_span = sections.iter().map(|section| section.span).min_by_key(|span| span.to_range().len())?;
    sections.retain(|section| section.span == smallest_span);
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: render_sections(snapshot, analysis, &sections) };
    Some(Hover { contents: contents.into(), range: Some(snapshot.span_to_range(smallest_span)) })
}

/// Renders each distinct text in `sections` once, followed by the root modules and environments that it applies to.
fn render_sections(snapshot: Snapshot, analysis: &Analysis, sections: &[HoverSection]) -> String {
    let mut models_by_text: Vec<(&str, Vec<&EvaluatedModel>)> = Vec::new();
    let mut omitted_texts = FxHashSet::default();
    for section in sections {
        if let Some((_, models)) = models_by_text.iter_mut().find(|(text, _)| *text == section.markdown) {
            models.push(section.evaluated_model);
        } else if models_by_text.len() < MAX_HOVER_SECTIONS {
            models_by_text.push((&section.markdown, vec![section.evaluated_model]));
        } else {
            omitted_texts.insert(&section.markdown);
        }
    }
    let has_multiple_roots = sections.iter().any(|section| {
        section.evaluated_model.root_instance.root_dir != sections[0].evaluated_model.root_instance.root_dir
    });
    let mut rendered_sections = Vec::new();
    for (text, models) in models_by_text {
        let mut names: Vec<_> = models
            .iter()
            .filter_map(|model| format_root_instance(snapshot, analysis, model, has_multiple_roots))
            .collect();
        names.dedup();
        if names.is_empty() {
            rendered_sections.push(text.to_owned());
        } else {
            rendered_sections.push(format!("{text}\n\nIn {}", format_truncated_list(&names)));
        }
    }
    if !omitted_texts.is_empty() {
        rendered_sections.push(format!("And {} more", omitted_texts.len()));
    }
    rendered_sections.join("\n\n---\n\n")
}

/// Returns a code span with the root directory of `evaluated_model`, if `includes_root_dir`, and its environment,
/// unless that is the default. Returns `None` if neither applies.
fn format_root_instance(
    snapshot: Snapshot,
    analysis: &Analysis,
    evaluated_model: &EvaluatedModel,
    includes_root_dir: bool,
) -> Option<String> {
    let root_instance = &evaluated_model.root_instance;
    let mut parts = Vec::new();
    if includes_root_dir {
        parts.push(snapshot.build_report(analysis).format_path(&root_instance.root_dir));
    }
    if let Some(environment) = root_instance.environment.as_deref()
        && environment != Environment::DEFAULT_NAME
    {
        parts.push(environment.into());
    }
    if parts.is_empty() { None } else { Some(format_code_span(&parts.join(" "))) }
}
