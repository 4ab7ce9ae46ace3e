//! Completes VM sizes inside a string literal that sets the VM size of a node pool.

use gen_lsp_types::{CompletionItem, CompletionItemKind, Range, TextEdit};

use super::hover::{can_show_vm_size_policy_result, format_vm_size_spec};
use super::snapshot::Snapshot;
use crate::analysis::{Analysis, AnalysisSession, EvaluatedModel};
use crate::model::{NodeSize, Pool, Symbolic};
use crate::source::{SourceFile, Span, Str};
use crate::value::Marks;

/// Inserted into an empty string literal, so that its node pool has a VM size at that location.
const SIZE_PLACEHOLDER: &[u8] = b"x";

/// The contents of the string literal at the cursor, which may be empty or unterminated.
pub(super) struct CompletionTarget {
    pub span: Span,
    /// The file's contents with the literal made non-empty and terminated, or `None` if it already is both.
    pub patched_source: Option<Vec<u8>>,
}

impl CompletionTarget {
    /// Returns the target at the byte offset `cursor` in `file`, or `None` if the text there is not the start of a
    /// string literal that could be a VM size.
    pub(crate) fn find_at(file: &SourceFile, cursor: usize) -> Option<Self> {
        let bytes = &file.bytes;
        let line = file.get_line_range(file.get_position(cursor as u32).line);
        let is_size_char = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        let start = cursor - bytes.get(line.start..cursor)?.iter().rev().take_while(is_size_char).count();
        let end = cursor + bytes.get(cursor..line.end)?.iter().take_while(is_size_char).count();
        let line_prefix = bytes[line.start..start]
            .strip_suffix(b"\"")
            .filter(|line_prefix| count_byte(line_prefix, b'"').is_multiple_of(2))?;
        let placeholder = if start == end { SIZE_PLACEHOLDER } else { b"" };
        let is_terminated = bytes.get(end) == Some(&b'"');
        let closing_delimiters =
            if is_terminated { b"" } else { get_closing_delimiters(line_prefix, &bytes[end..line.end]) };
        let patched_source = if placeholder.is_empty() && is_terminated {
            None
        } else {
            Some([&bytes[..end], placeholder, closing_delimiters, &bytes[end..]].concat())
        };
        Some(Self { span: file.make_span(start..end), patched_source })
    }
}

fn count_byte(text: &[u8], byte: u8) -> usize {
    memchr::memchr_iter(byte, text).count()
}

/// Returns a closing quote, followed by `]` if the text around the literal leaves a list unclosed on its line.
fn get_closing_delimiters(line_prefix: &[u8], line_suffix: &[u8]) -> &'static [u8] {
    let is_list_unclosed =
        count_byte(line_prefix, b'[') > count_byte(line_prefix, b']') + count_byte(line_suffix, b']');
    if is_list_unclosed { b"\"]" } else { b"\"" }
}

/// Returns a completion item for each VM size that is not retired. A VM size is omitted if the policy rejects it for
/// any node pool, in any environment, that takes its VM size from the literal at `literal_span`. Each item replaces
/// `replacement_range`.
pub(super) fn build_vm_size_completions(
    snapshot: Snapshot,
    analysis: &Analysis,
    literal_span: Span,
    replacement_range: Range,
) -> Vec<CompletionItem> {
    let session = snapshot.session;
    let pools_by_model: Vec<_> = analysis
        .models
        .iter()
        .map(|evaluated_model| (evaluated_model, find_pools_with_vm_size_at(evaluated_model, literal_span)))
        .filter(|(_, pools)| !pools.is_empty())
        .collect();
    let Some((first_model, first_pools)) = pools_by_model.first() else { return Vec::new() };
    let mut sizes = list_candidate_sizes(session, first_model, first_pools[0]).unwrap_or_default();
    for (evaluated_model, pools) in &pools_by_model {
        let Some((policy_evaluator, _)) = session.build_policy_evaluator(evaluated_model) else { continue };
        for pool in pools.iter().filter(|pool| can_show_vm_size_policy_result(pool)) {
            sizes.retain(|size| !matches!(policy_evaluator.find_rejecting_scope(pool, size), Ok(Some(_))));
        }
    }
    sizes.iter().filter_map(|size| build_completion_item(size, replacement_range)).collect()
}

fn build_completion_item(size: &NodeSize, replacement_range: Range) -> Option<CompletionItem> {
    let name = size.name.as_known()?.to_string();
    Some(CompletionItem {
        kind: Some(CompletionItemKind::EnumMember),
        detail: Some(format_vm_size_spec(size.spec.as_known()?)),
        text_edit: Some(TextEdit::new(replacement_range, name.clone()).into()),
        label: name,
        ..CompletionItem::default()
    })
}

/// Returns the node pools whose VM size is the literal at `literal_span` itself, and not a value computed from it.
fn find_pools_with_vm_size_at(evaluated_model: &EvaluatedModel, literal_span: Span) -> Vec<&Pool> {
    let is_literal =
        |name: &Symbolic<Str>| name.origin.span.contains(literal_span) && !name.origin.has_any_mark(Marks::COMPUTED);
    let uses_literal =
        |pool: &&Pool| pool.vm_sizes.iter().flat_map(|size| size.name.collect_branches()).any(is_literal);
    evaluated_model.model.pools.iter().filter(uses_literal).collect()
}

/// Returns the catalog's unretired VM sizes for the cloud of `pool`, then those that only `vm_size` blocks define.
fn list_candidate_sizes(
    session: &AnalysisSession,
    evaluated_model: &EvaluatedModel,
    pool: &Pool,
) -> Option<Vec<NodeSize>> {
    let (_, config) = session.build_policy_evaluator(evaluated_model)?;
    let today = session.options().today;
    let catalog = pool.cloud.catalog;
    let catalog_names = catalog
        .iter()
        .flat_map(|catalog| catalog.iter_vm_sizes())
        .filter(|size| size.retired_on.is_none_or(|date| date > today))
        .map(|size| Str::from(size.name));
    let custom_names = config
        .custom_vm_sizes
        .iter()
        .map(|(name, _)| name.clone())
        .filter(|name| catalog.and_then(|catalog| catalog.find_vm_size(name)).is_none());
    let names = catalog_names.chain(custom_names);
    Some(names.map(|name| config.resolve_vm_size(Symbolic::known_without_origin(name), pool.cloud)).collect())
}
