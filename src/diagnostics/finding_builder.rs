//! Builds a [`Finding`], and derives its source locations from the origins of the values involved.

use std::sync::Arc;

use super::{Finding, FixSuggestion, SpanLabel};
use crate::descriptors::{Constraint, RuleId, Severity};
use crate::model::{Pool, ResourceInfo};
use crate::source::{Span, Str};
use crate::value::{Marks, Origin, REDACTED, ReferenceKind};

/// The maximum number of related locations that one value's dataflow path contributes.
const MAX_DATAFLOW_STEP_COUNT: usize = 24;

/// The label of a value that the finding depends on, but that is not drawn in the source snippet.
const RELATED_VALUE_LABEL: &str = "the finding also depends on this value";
/// A finding whose rule, resource and locations are not yet resolved.
#[derive(Default)]
pub(crate) struct FindingBuilder {
    message: String,
    help: String,
    severity: Option<Severity>,
    fingerprint_key: Str,
    violation_size: Option<i64>,
    constraint: Option<&'static Constraint>,
    /// The candidates for the primary location: the origin of each value, and its label text.
    primary_labels: Vec<(Origin, Str)>,
    /// An empty label text marks a value that is only listed as a related location, and is not drawn.
    secondary_labels: Vec<(Origin, Str)>,
    related_resources: Vec<Arc<ResourceInfo>>,
    paired_address: Option<Str>,
    fix_suggestion: Option<FixSuggestion>,
    /// See [`Self::with_dedup_key`].
    pub dedup_key: Option<Str>,
    /// Whether the check read a sensitive value, so that the message and labels must be redacted.
    pub is_sensitive: bool,
    policy_labels: Vec<(Span, Str)>,
}

impl FindingBuilder {
    /// Starts a finding. `message` states the problem and begins in lower case.
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Adds a value that is a candidate for the primary location.
    ///
    /// The primary location is the first candidate that the user set explicitly. If there is none, it is the first
    /// candidate that is a default in the user's code, or else the resource itself.
    pub(crate) fn add_primary_label(mut self, origin: &Origin, label: impl Into<Str>) -> Self {
        self.primary_labels.push((origin.clone(), label.into()));
        self
    }

    /// Adds a value that explains the finding, and is drawn with `label` in the source snippet.
    pub(crate) fn add_secondary_label(mut self, origin: &Origin, label: impl Into<Str>) -> Self {
        self.secondary_labels.push((origin.clone(), label.into()));
        self
    }

    /// Adds a value that the finding depends on. It is listed as a related location, and is not drawn.
    pub(crate) fn add_related_location(self, origin: &Origin) -> Self {
        self.add_secondary_label(origin, Str::new())
    }

    /// Adds the label and taint arguments of `pool` as related locations, for a finding about a missing label or taint.
    pub(crate) fn add_related_node_labels_and_taints(mut self, pool: &Pool) -> Self {
        let arguments = pool
            .arguments
            .iter()
            .filter(|argument| argument.path.ends_with("labels") || argument.path.ends_with("taints"));
        self.secondary_labels.extend(arguments.map(|argument| (argument.value.origin.clone(), Str::new())));
        self
    }

    /// Lists the declaration of another `resource`, such as another pool of the cluster, among the related locations.
    pub(crate) fn add_related_resource(mut self, resource: &Arc<ResourceInfo>) -> Self {
        self.related_resources.push(Arc::clone(resource));
        self
    }

    /// Sets the other `resource` of a conflicting pair. The fingerprint does not depend on the order of the two.
    pub(crate) fn with_conflicting_resource(self, resource: &Arc<ResourceInfo>) -> Self {
        Self { paired_address: Some(resource.address.clone()), ..self }.add_related_resource(resource)
    }

    /// Sets the `help` text, which tells the user what to change.
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// Attaches the fix `suggestion`, if there is one.
    pub(crate) fn with_fix(self, suggestion: impl Into<Option<FixSuggestion>>) -> Self {
        Self { fix_suggestion: suggestion.into(), ..self }
    }

    /// Sets the offending `value`, which becomes part of the fingerprint.
    pub(crate) fn with_fingerprint_key(self, value: impl Into<Str>) -> Self {
        Self { fingerprint_key: value.into(), ..self }
    }

    /// Sets the size of the violation, where a larger one is worse.
    pub(crate) fn with_violation_size_for_baseline(self, violation_size: impl Into<Option<i64>>) -> Self {
        Self { violation_size: violation_size.into(), ..self }
    }

    /// Sets the violated `constraint`, which gives the finding its check id and default severity.
    pub(crate) fn with_constraint(self, constraint: &'static Constraint) -> Self {
        Self { constraint: Some(constraint), ..self }
    }

    /// Overrides the default severity of the rule or constraint.
    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    /// Sets `dedup_key`. Of the findings with the same resource and key, only the first is reported, unless a later one
    /// is more severe.
    pub(crate) fn with_dedup_key(self, dedup_key: impl Into<Str>) -> Self {
        Self { dedup_key: Some(dedup_key.into()), ..self }
    }

    /// Adds the policy setting at `policy_span` that the finding violates, and makes the default severity an error.
    pub(crate) fn add_policy_label(mut self, policy_span: Span, label: impl Into<Str>) -> Self {
        self.policy_labels.push((policy_span, label.into()));
        Self { severity: self.severity.or(Some(Severity::Error)), ..self }
    }

    /// Returns `true` if the severity was set to a note.
    pub(crate) fn is_note(&self) -> bool {
        self.severity == Some(Severity::Note)
    }

    /// Returns `true` if an offending value is a variable's empty default, which CI may override.
    pub(crate) fn depends_on_empty_default(&self) -> bool {
        self.primary_labels.iter().any(|(origin, _)| origin.has_any_mark(Marks::EMPTY_DEFAULT))
    }

    /// Returns the finding of `rule` about `resource`, redacted if it involves a sensitive value.
    pub(crate) fn into_finding(mut self, rule: &RuleId, resource: &Arc<ResourceInfo>) -> Finding {
        if self.is_sensitive || self.iter_labels().any(|(origin, _)| origin.has_any_mark(Marks::SENSITIVE)) {
            self.redact_details(rule, resource);
        }
        let primary = self.select_primary_label(resource);
        debug_assert!(self.constraint.is_none_or(|constraint| constraint.rule == *rule), "{:?}", self.constraint);
        let default_severity = self.constraint.map(|constraint| constraint.severity).or(rule.get_default_severity());
        Finding {
            check_id: self.constraint.map_or_else(|| rule.as_str().into(), |constraint| constraint.id.into()),
            rule: rule.clone(),
            violation_size: self.violation_size,
            value_spans: self.collect_value_spans(),
            is_always_note: false,
            is_policy_violation: !self.policy_labels.is_empty(),
            suppression_spans: self.collect_suppression_spans(primary.span),
            severity: self.severity.or(default_severity).unwrap_or(Severity::Warning),
            related: self.collect_related_labels(primary.span, resource),
            message: self.message,
            help: self.help,
            resource: Arc::clone(resource),
            fingerprint_address: match self.paired_address.filter(|address| *address != resource.address) {
                Some(address) => {
                    format!("{} and {}", (&address).min(&resource.address), (&address).max(&resource.address)).into()
                }
                None => resource.address.clone(),
            },
            fingerprint_key: self.fingerprint_key,
            fix_suggestion: self.fix_suggestion,
            primary,
        }
    }

    fn iter_labels(&self) -> impl Iterator<Item = &(Origin, Str)> {
        self.primary_labels.iter().chain(&self.secondary_labels)
    }

    fn select_primary_label(&self, resource: &ResourceInfo) -> SpanLabel {
        let iter_candidates = || {
            self.primary_labels.iter().filter_map(|(origin, text)| Some((find_editable_span(origin)?, origin, text)))
        };
        let explicit_candidate = iter_candidates().find(|(_, origin, _)| !origin.has_any_mark(Marks::DEFAULT));
        let (span, text) = match explicit_candidate.or_else(|| iter_candidates().next()) {
            Some((span, _, text)) => (span, text),
            None => (resource.span, &resource.display_name),
        };
        SpanLabel { span, text: text.clone(), is_shown_in_snippet: true }
    }

    /// Replaces all text of the finding, since even a sum or one invalid character reveals part of a sensitive value.
    fn redact_details(&mut self, rule: &RuleId, resource: &ResourceInfo) {
        self.message = format!(
            "a sensitive value of {} violates this rule: {}",
            resource.display_name,
            rule.get_summary().unwrap_or("its `assert` is false")
        );
        self.help = format!("the details are redacted; see `poolint explain {rule}`");
        self.fingerprint_key = REDACTED.into();
        self.violation_size = None;
        self.fix_suggestion = None;
        for (_, label) in self.primary_labels.iter_mut().chain(&mut self.secondary_labels) {
            if !label.is_empty() {
                *label = "here".into();
            }
        }
    }

    fn collect_value_spans(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        for (origin, _) in self.iter_labels() {
            let leaves = if origin.has_any_mark(Marks::COMPUTED) { origin.collect_leaf_origins() } else { Vec::new() };
            for span in leaves.into_iter().take(MAX_DATAFLOW_STEP_COUNT).chain([origin]).map(|leaf| leaf.span) {
                if span.is_user_code() && !spans.contains(&span) {
                    spans.push(span);
                }
            }
        }
        spans
    }

    fn collect_suppression_spans(&self, primary: Span) -> Vec<Span> {
        let mut spans = vec![primary];
        for (origin, _) in &self.primary_labels {
            spans.extend(find_editable_span(origin));
            let references = origin.collect_dataflow_path().into_iter().take(MAX_DATAFLOW_STEP_COUNT);
            spans.extend(references.map(|reference| reference.span));
        }
        spans
    }

    fn collect_related_labels(&self, primary: Span, resource: &ResourceInfo) -> Vec<SpanLabel> {
        let mut related: Vec<SpanLabel> = Vec::new();
        let mut add_label = |span: Span, text: &str, is_explanatory: bool| {
            if span.is_user_code() && span != primary && related.iter().all(|label| label.span != span) {
                related.push(SpanLabel { span, text: text.into(), is_shown_in_snippet: is_explanatory });
            }
        };
        for (origin, text) in self.iter_labels() {
            match find_editable_span(origin) {
                Some(span) if text.is_empty() => add_label(span, RELATED_VALUE_LABEL, false),
                Some(span) => add_label(span, text, true),
                None => {}
            }
        }
        for (span, text) in &self.policy_labels {
            add_label(*span, text, true);
        }
        for resource in std::iter::once(resource).chain(self.related_resources.iter().map(Arc::as_ref)) {
            for &span in std::iter::once(&resource.span).chain(&resource.declaration_spans) {
                add_label(span, &resource.display_name, false);
            }
        }
        for (origin, _) in self.iter_labels() {
            for related_origin in origin.collect_related_origins().into_iter().take(MAX_DATAFLOW_STEP_COUNT) {
                add_label(related_origin.span, RELATED_VALUE_LABEL, false);
            }
            if origin.has_any_mark(Marks::COMPUTED) {
                for leaf in origin.collect_leaf_origins().into_iter().take(MAX_DATAFLOW_STEP_COUNT) {
                    add_label(leaf.span, "the value is computed from this", false);
                }
            }
            let input_references = origin.iter_inputs().flat_map(Origin::collect_dataflow_path);
            let references = origin.collect_dataflow_path().into_iter().chain(input_references);
            // A `ReferenceKind::Repetition` is the `count` or `for_each` of a block, and is not listed.
            for reference in
                references.filter(|reference| reference.kind != ReferenceKind::Repetition).take(MAX_DATAFLOW_STEP_COUNT)
            {
                add_label(reference.span, "the value is referenced here", false);
            }
        }
        related
    }
}

/// Returns the span at which the user can change the value from `origin`.
///
/// That is the value's definition, if it is in the user's code. For a value that an external module defines, it is the
/// input in the user's code that the value is computed from, if there is exactly one. Otherwise it is the reference in
/// the user's code that is closest to the definition.
fn find_editable_span(origin: &Origin) -> Option<Span> {
    if origin.span.is_user_code() {
        return Some(origin.span);
    }
    let mut input_spans = Vec::new();
    let mut remaining_steps = MAX_DATAFLOW_STEP_COUNT;
    collect_editable_input_spans(origin, &mut input_spans, &mut remaining_steps);
    match input_spans.as_slice() {
        [first, others @ ..] if others.iter().all(|other| other == first) => Some(*first),
        _ => origin.iter_references().map(|reference| reference.span).filter(|span| span.is_user_code()).last(),
    }
}

fn collect_editable_input_spans(origin: &Origin, spans: &mut Vec<Span>, remaining_steps: &mut usize) {
    for input in origin.iter_inputs() {
        if input.span.is_user_code() {
            spans.push(input.span);
        } else if let Some(remaining) = remaining_steps.checked_sub(1) {
            *remaining_steps = remaining;
            collect_editable_input_spans(input, spans, remaining_steps);
        }
    }
}
