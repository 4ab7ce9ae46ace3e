//! Indexes the ignore comments of an analysis, and matches them with findings.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::civil::Date;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::interval_index::IntervalIndex;
use crate::config::Suppression;
use crate::diagnostics::Finding;
use crate::model::ResourceInfo;
use crate::source::{FileId, SourceFile, Span};
use crate::syntax::TriviaIndex;

/// The ignore comments by file. A file without any has no entry.
#[derive(Default)]
pub(in crate::analysis) struct SuppressionIndex(FxHashMap<FileId, FileSuppressions>);

struct FileSuppressions {
    file: Arc<SourceFile>,
    trivia: TriviaIndex,
    /// In source order.
    suppressions: Vec<TrackedSuppression>,
    /// The source range that each of `suppressions` applies to.
    covered_ranges: IntervalIndex,
}

/// An ignore comment, and whether it has matched a finding.
type TrackedSuppression = (Suppression, AtomicBool);

impl SuppressionIndex {
    /// Parses the ignore comments in `files`. They may name `known_rules`, and expire relative to `today`.
    pub(crate) fn from_files(files: Vec<&Arc<SourceFile>>, known_rules: &[&str], today: Date) -> Self {
        let entries = files.into_par_iter().filter(|file| Suppression::may_occur_in_file(file)).filter_map(|file| {
            let trivia = TriviaIndex::from_file(file);
            let suppressions = Suppression::collect_from_file(file, &trivia, known_rules, today);
            if suppressions.is_empty() {
                return None;
            }
            let covered_ranges =
                IntervalIndex::from_ranges(suppressions.iter().map(|suppression| suppression.covered_span.to_range()));
            let suppressions =
                suppressions.into_iter().map(|suppression| (suppression, AtomicBool::new(false))).collect();
            Some((file.id, FileSuppressions { file: Arc::clone(file), trivia, suppressions, covered_ranges }))
        });
        Self(entries.collect())
    }

    /// Returns `true` if no file has an ignore comment.
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns each ignore comment in the file `file_id`, and whether it has matched a finding.
    pub(crate) fn iter_in_file(&self, file_id: FileId) -> impl Iterator<Item = (&Suppression, bool)> {
        let suppressions = self.0.get(&file_id).into_iter().flat_map(|entry| &entry.suppressions);
        suppressions.map(|(suppression, has_matched)| (suppression, has_matched.load(Ordering::Relaxed)))
    }

    /// Returns `true` if an ignore comment on a value or the resource of `finding` suppresses it.
    ///
    /// Marks each such comment as used. `pool_resources` are the node pools of the finding's root instance.
    pub(crate) fn match_finding(&self, finding: &Finding, pool_resources: &[Arc<ResourceInfo>]) -> bool {
        if self.is_empty() {
            return false;
        }
        let resource = &finding.resource;
        let iter_matches = |span| {
            self.iter_covering(span).filter(|(suppression, _)| {
                suppression.error.is_none()
                    && suppression.rules.iter().any(|name| name == finding.rule.as_str() || *name == finding.check_id)
            })
        };
        let spans = finding.suppression_spans.iter().chain(&resource.declaration_spans).chain([&resource.span]);
        let mut matches: Vec<&TrackedSuppression> = spans.copied().flat_map(iter_matches).collect();
        for span in finding.related.iter().map(|label| label.span) {
            // `is_within_resource` scans every node pool, so it runs only if it can add a match.
            let has_new_match =
                iter_matches(span).any(|candidate| matches.iter().all(|existing| !std::ptr::eq(*existing, candidate)));
            if has_new_match && self.is_within_resource(resource, span, pool_resources) {
                matches.extend(iter_matches(span));
            }
        }
        for (_, has_matched) in &matches {
            has_matched.store(true, Ordering::Relaxed);
        }
        !matches.is_empty()
    }

    /// Returns the spans of the ignore comments on, above or inside the declaration of `resource`.
    pub(crate) fn iter_comment_spans_at_resource(&self, resource: &ResourceInfo) -> impl Iterator<Item = Span> {
        let spans = resource.declaration_spans.iter().chain([&resource.span]);
        spans
            .flat_map(|&span| self.iter_covering(span).chain(self.find_in_item(span)))
            .map(|(suppression, _)| suppression.comment_span)
    }

    /// Returns the ignore comments that apply to the start of `span`.
    fn iter_covering(&self, span: Span) -> impl Iterator<Item = &TrackedSuppression> {
        self.0.get(&span.file).into_iter().flat_map(move |entry| {
            entry.covered_ranges.iter_containing(span.to_range().start).map(|index| &entry.suppressions[index])
        })
    }

    /// Returns the ignore comments inside the block or object entry that starts at `span`.
    fn find_in_item(&self, span: Span) -> &[TrackedSuppression] {
        let (Some(entry), Some(item_span)) = (self.0.get(&span.file), self.find_item_span(span)) else { return &[] };
        let start_index =
            entry.suppressions.partition_point(|(suppression, _)| suppression.comment_span.start < item_span.start);
        let remaining = &entry.suppressions[start_index..];
        &remaining[..remaining.partition_point(|(suppression, _)| item_span.contains(suppression.comment_span))]
    }

    /// Returns the full span of the block or object entry that starts at `span`, if its file has ignore comments.
    fn find_item_span(&self, span: Span) -> Option<Span> {
        let entry = self.0.get(&span.file)?;
        Some(span.with_range(entry.trivia.find_extended_line_range(&entry.file, span.to_range().start)))
    }

    /// Returns `true` if `span` is in the block or object entry of `resource`, and not in one of `pool_resources`
    /// nested in it.
    fn is_within_resource(&self, resource: &ResourceInfo, span: Span, pool_resources: &[Arc<ResourceInfo>]) -> bool {
        let find_enclosing_item =
            |resource: &ResourceInfo| self.find_item_span(resource.span).filter(|item_span| item_span.contains(span));
        let Some(resource_span) = find_enclosing_item(resource) else { return false };
        let mut nested_pools =
            pool_resources.iter().filter(|pool| pool.span != resource.span && resource_span.contains(pool.span));
        !nested_pools.any(|pool| find_enclosing_item(pool).is_some())
    }
}
