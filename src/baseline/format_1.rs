//! Matches the entries of baseline format 1, which have no check id and may hold a message in place of a value.

use std::sync::LazyLock;

use regex::Regex;

use super::BaselineEntry;
use crate::descriptors::{RuleId, Severity};

/// Rows of a check id and a pattern of the message that format 1 stored for it. These tables are frozen.
const MESSAGE_TABLES: [&str; 3] = [
    include_str!("../../rules/baseline-format-1/aks.tsv"),
    include_str!("../../rules/baseline-format-1/eks.tsv"),
    include_str!("../../rules/baseline-format-1/gke.tsv"),
];

/// The rules whose format 1 entries hold an evaluator message, which no field of a finding can be compared with.
const EVALUATOR_RULES: [RuleId; 4] =
    [RuleId::DuplicateKey, RuleId::DynamicIteratorUnused, RuleId::InvalidExpression, RuleId::LimitExceeded];

/// A pattern of a stored message, in which `{}` matches any text and `{value}` captures the invalid value.
struct MessagePattern {
    check_id: &'static str,
    regex: LazyLock<Regex, Box<dyn FnOnce() -> Regex + Send>>,
}

static MESSAGE_PATTERNS: LazyLock<Vec<MessagePattern>> = LazyLock::new(|| {
    let rows = MESSAGE_TABLES.iter().flat_map(|table| table.lines()).filter_map(|row| row.split_once('\t'));
    rows.map(|(check_id, pattern)| MessagePattern {
        check_id,
        regex: LazyLock::new(Box::new(|| compile_pattern(pattern))),
    })
    .collect()
});

fn compile_pattern(pattern: &str) -> Regex {
    let escaped = regex::escape(pattern).replace(r"\{\}", ".*").replace(r"\{value\}", "(.*)");
    Regex::new(&format!("(?s)^{escaped}$")).expect("an escaped pattern is a valid regular expression")
}

/// Returns `true` if `rule` reports a file that cannot be parsed. Format 1 stored all of those as `syntax-error`.
pub(super) fn is_unparsed_file_rule(rule: &RuleId) -> bool {
    matches!(rule, RuleId::SyntaxError | RuleId::PoolsUnchecked)
}

/// Returns `true` if the format 1 entry `stored` was written for the violation `current` of the same resource.
pub(super) fn is_same_violation(stored: &BaselineEntry, current: &BaselineEntry) -> bool {
    if stored.rule == RuleId::SyntaxError {
        return is_unparsed_file_rule(&current.rule) && stored.file == current.file;
    }
    if stored.rule != current.rule {
        return false;
    }
    // Custom checks and `policy-undecided` stored no value.
    let has_no_value = stored.value.is_empty() && (stored.rule == RuleId::PolicyUndecided || stored.rule.is_custom());
    if has_no_value || stored.value == current.value || EVALUATOR_RULES.contains(&stored.rule) {
        return true;
    }
    let patterns = MESSAGE_PATTERNS.iter().filter(|pattern| current.check.as_deref() == Some(pattern.check_id));
    let mut matches = patterns.filter_map(|pattern| pattern.regex.captures(&stored.value));
    matches.any(|captures| captures.get(1).is_none_or(|value| value.as_str() == current.value))
}

/// Returns the highest severity that the format 1 entry `stored` accepts.
///
/// Some findings that format 1 recorded as notes have since become warnings or errors.
pub(super) fn get_accepted_severity(stored: &BaselineEntry) -> Severity {
    match stored.rule {
        RuleId::SyntaxError => Severity::Error,
        // `value` is the module's `source`, so a leading `.` means a local module.
        RuleId::ModuleUnresolved if stored.value.starts_with('.') => Severity::Error,
        RuleId::ModuleUnresolved => stored.severity.max(Severity::Warning),
        _ => stored.severity,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules;

    #[test]
    fn every_row_names_a_constraint_and_compiles() {
        assert_eq!(MESSAGE_PATTERNS.len(), MESSAGE_TABLES.iter().flat_map(|table| table.lines()).count());
        for pattern in MESSAGE_PATTERNS.iter() {
            assert!(rules::find_constraint(pattern.check_id).is_some(), "{}", pattern.check_id);
            assert!(pattern.regex.captures_len() <= 2, "{}", pattern.check_id);
        }
    }
}
