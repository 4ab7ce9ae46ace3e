//! Finds the values of the model that are defined or referenced at the cursor.

use crate::model::Symbolic;
use crate::source::Span;

/// Returns each branch of `value` that is defined or referenced at `cursor`, with the smallest such span. Returns
/// nothing if `value` is sensitive.
///
/// The branches of `var.gpu ? "a" : "b"` are `"a"` and `"b"` if `var.gpu` is unknown. An unconditional value has one
/// branch: the value itself.
pub(super) fn find_branches_at<T>(value: &Symbolic<T>, cursor: Span) -> impl Iterator<Item = (Span, &Symbolic<T>)> {
    let branches = if value.is_sensitive() { Default::default() } else { value.collect_branches() };
    branches.into_iter().filter_map(move |branch| {
        let origins = [&branch.origin, &value.origin].into_iter();
        let spans =
            origins.flat_map(|origin| origin.iter_references().map(|reference| reference.span).chain([origin.span]));
        let smallest_span = spans.filter(|span| span.contains(cursor)).min_by_key(|span| span.to_range().len())?;
        Some((smallest_span, branch))
    })
}
