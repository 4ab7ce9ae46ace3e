//! Fixes as plain data: the change that a rule suggests, and the byte edits that implement it.

use serde::Serialize;

use crate::model::{Label, Pool, Symbolic, TaintEffect};
use crate::source::{Span, Str};

/// A change that would resolve a finding. Rules do not see source text, so the `fix` layer computes the edits.
#[derive(Clone, Debug)]
pub struct FixSuggestion {
    pub title: String,
    pub safety: FixSafety,
    pub action: FixAction,
}

/// The kind of change, and the source spans that it applies to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FixAction {
    /// Replaces `from` with `to` in the given part of each string literal.
    ReplaceText {
        targets: Vec<(Span, LiteralPart)>,
        from: Str,
        to: Str,
    },
    /// Renames the key of a map's entry.
    RenameKey {
        span: Span,
        from: Str,
        to: Str,
    },
    /// Puts quotes around the number literal at `span`, if its text is `number`.
    QuoteNumber {
        span: Span,
        number: Str,
    },
    /// Removes the taints whose keys are defined at `key_spans`.
    RemoveTaints {
        key_spans: Vec<Span>,
    },
    AddTaint(NewTaint),
}

/// A part of a string literal. The parts other than `Whole` are those of a `key=value:Effect` taint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LiteralPart {
    Whole,
    Key,
    Value,
    Effect,
}

/// A taint to add to a node pool.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NewTaint {
    pub key: Str,
    pub value: Str,
    pub effect: TaintEffect,
    /// The span of the key of the node label that the taint matches. The taint is inserted near it.
    pub label_span: Span,
    /// The keys of existing taints, whose syntax the new taint copies.
    pub existing_taint_key_spans: Vec<Span>,
}

impl FixSuggestion {
    /// Suggests replacing `from` with `to` in each of `targets`.
    pub fn replace_text(targets: Vec<(Span, LiteralPart)>, from: &str, to: &str, safety: FixSafety) -> Self {
        Self {
            title: format!("replace with `{to}`"),
            safety,
            action: FixAction::ReplaceText { targets, from: from.into(), to: to.into() },
        }
    }

    /// Suggests renaming the key `from` to `to` in both the labels and the taints of `pool`, so that they still match.
    pub fn replace_key(pool: &Pool, from: &str, to: &str) -> Option<Self> {
        let labels = pool.labels.iter().map(|label| (&label.key, LiteralPart::Whole));
        Self::replace_occurrences(
            labels.chain(pool.iter_explicit_taints().map(|taint| (&taint.key, LiteralPart::Key))),
            from,
            to,
        )
    }

    /// Suggests changing the value of `key` from `from` to `to` in both the labels and the taints of `pool`.
    pub fn replace_value(pool: &Pool, key: &str, from: &str, to: &str) -> Option<Self> {
        let labels = pool.labels.iter().map(|label| (&label.key, &label.value, LiteralPart::Whole));
        let entries =
            labels.chain(pool.iter_explicit_taints().map(|taint| (&taint.key, &taint.value, LiteralPart::Value)));
        let values = entries.filter(|(entry_key, ..)| entry_key.as_known().is_some_and(|entry_key| entry_key == key));
        Self::replace_occurrences(values.map(|(_, value, part)| (value, part)), from, to)
    }

    /// Returns `None` if one of the `occurrences` that equal `from` is sensitive.
    fn replace_occurrences<'m>(
        occurrences: impl Iterator<Item = (&'m Symbolic<Str>, LiteralPart)>,
        from: &str,
        to: &str,
    ) -> Option<Self> {
        let matches = occurrences.filter(|(text, _)| text.as_known().is_some_and(|text| text == from));
        let targets = matches.map(|(text, part)| (!text.is_sensitive()).then_some((text.origin.span, part)));
        Some(Self::replace_text(targets.collect::<Option<_>>()?, from, to, FixSafety::Unsafe))
    }

    /// Suggests adding a taint with the key and value of `label` to `pool`, in the syntax that it or `other_pools` use.
    pub fn add_matching_taint<'m>(
        pool: &'m Pool,
        label: &Label,
        effect: TaintEffect,
        other_pools: impl IntoIterator<Item = &'m Pool>,
    ) -> Option<Self> {
        const MAX_EXAMPLE_COUNT: usize = 32;
        if *pool.is_system.as_known()?
            || pool.find_taint(|taint| taint.has_key(label.key.require_constant()?)).ok()?.is_some()
        {
            return None;
        }
        let pools = std::iter::once(pool)
            .chain(other_pools)
            .take(MAX_EXAMPLE_COUNT)
            .filter(|other| other.cloud.id == pool.cloud.id);
        if label.key.is_sensitive() || label.value.is_sensitive() {
            return None;
        }
        let (key, value) = label.require_constant_key_and_value().ok()?;
        let existing_taint_key_spans = pools
            .flat_map(Pool::iter_explicit_taints)
            .map(|taint| taint.get_origin().span)
            .take(MAX_EXAMPLE_COUNT)
            .collect();
        let taint = NewTaint {
            key: key.into(),
            value: value.into(),
            effect,
            label_span: label.key.origin.span,
            existing_taint_key_spans,
        };
        let title = format!("add the taint `{key}={value}:{effect}`");
        Some(Self { title, safety: FixSafety::Unsafe, action: FixAction::AddTaint(taint) })
    }
}

/// The byte edits that implement a [`FixSuggestion`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// An imperative phrase in lower case, such as "replace with `NoSchedule`".
    pub title: String,
    pub safety: FixSafety,
    /// Sorted by file and offset, and not overlapping.
    pub edits: Vec<Edit>,
}

/// Whether a fix needs `--unsafe-fixes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FixSafety {
    /// The fix keeps the intended meaning, and only corrects the syntax that the cloud requires.
    Safe,
    /// The fix changes what would be deployed, which can replace a node pool.
    Unsafe,
}

/// Replaces the bytes of a span, which may be empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}
