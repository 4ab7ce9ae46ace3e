//! Parses ignore comments, `# poolint: ignore[rule] reason`, and determines the code that each one covers.

mod target;

use jiff::civil::Date;

use crate::source::{SourceFile, Span, Str};
use crate::suggest::format_suggestion;
use crate::syntax::TriviaIndex;
use target::{SuppressionTarget, find_target};

const DIRECTIVE_KEYWORD: &str = "poolint";
const SYNTAX_HELP: &str = "use the form `# poolint: ignore[rule-a, rule-b] reason`";

/// An ignore comment.
pub(crate) struct Suppression {
    pub comment_span: Span,
    /// The code whose findings the comment suppresses.
    pub covered_span: Span,
    /// The rule names and check ids in the brackets.
    pub rules: Vec<Str>,
    /// An error message that continues the phrase "this ignore comment", such as "expired on 2027-06-30", and a help
    /// text. A comment with an error suppresses nothing.
    pub error: Option<(String, String)>,
}

/// The parsed text of an ignore comment.
struct IgnoreDirective<'t> {
    is_file_scoped: bool,
    rules: Vec<&'t str>,
    expiry_date: Option<Date>,
}

impl Suppression {
    /// Returns `false` if `file` definitely has no ignore comment. One substring search avoids lexing nearly every
    /// file.
    pub(crate) fn may_occur_in_file(file: &SourceFile) -> bool {
        memchr::memmem::find(&file.bytes, DIRECTIVE_KEYWORD.as_bytes()).is_some()
            && file.path.extension().is_none_or(|extension| extension != "json")
    }

    /// Returns the ignore comments in `file`, whose comments `trivia` indexes. A comment has an error if it names a
    /// rule that is not in `known_rules`, or expired before `today`.
    pub(crate) fn collect_from_file(
        file: &SourceFile,
        trivia: &TriviaIndex,
        known_rules: &[&str],
        today: Date,
    ) -> Vec<Self> {
        let mut suppressions = Vec::new();
        for comment_range in &trivia.comments {
            let comment = file.get_text(comment_range.clone());
            let line_range = file.get_line_range(file.get_position(comment_range.start as u32).line);
            let is_trailing = !file.bytes[line_range.start..comment_range.start].trim_ascii().is_empty();
            let Some(directive_text) = find_directive_text(&comment, is_trailing) else { continue };
            let target =
                if is_trailing { SuppressionTarget::SameLine } else { find_target(file, trivia, comment_range.end) };
            let directive = parse_directive(&comment, directive_text);
            let is_file_scoped = directive.as_ref().is_ok_and(|directive| directive.is_file_scoped);
            let covered_range = match target {
                SuppressionTarget::InsideCommentedOutCode => continue,
                _ if is_file_scoped => 0..file.bytes.len() + 1,
                SuppressionTarget::SameLine => trivia.find_extended_line_range(file, comment_range.start),
                SuppressionTarget::Code(offset) => trivia.find_extended_line_range(file, offset),
                SuppressionTarget::CommentedOutItem => comment_range.start..comment_range.start,
            };
            let (rules, error) = match directive {
                Ok(directive) => (
                    directive.rules.iter().map(|&rule| rule.into()).collect(),
                    directive.find_error(known_rules, today),
                ),
                Err(message) => (Vec::new(), Some((format!("is malformed: {message}"), SYNTAX_HELP.into()))),
            };
            suppressions.push(Self {
                comment_span: file.make_span(comment_range.start..comment_range.end.min(line_range.end)),
                covered_span: file.make_span(covered_range),
                rules,
                error,
            });
        }
        suppressions
    }
}

/// Returns the text after `poolint` if `comment` is a directive.
///
/// If `is_trailing` (code precedes the comment on its line), the directive may follow other comment text, as in `a = 1
/// # other-tool # poolint: ignore[rule]`. On a line of its own, `# a = 1 # poolint: ignore[rule]` is commented-out
/// code, and not a directive.
fn find_directive_text(comment: &str, is_trailing: bool) -> Option<&str> {
    comment.match_indices(DIRECTIVE_KEYWORD).find_map(|(start, _)| {
        let prefix = comment[..start].trim_end();
        let suffix = comment[start + DIRECTIVE_KEYWORD.len()..].trim_start();
        // A second comment marker, as in `# # poolint`, means that the directive itself is commented out.
        let is_at_comment_start =
            ["#", "/", "/*"].iter().any(|marker| prefix.chars().all(|character| marker.contains(character)));
        let follows_comment_marker =
            is_at_comment_start || (is_trailing && (prefix.ends_with('#') || prefix.ends_with("//")));
        let is_directive =
            suffix.starts_with(':') || suffix.trim_start_matches('-').starts_with("ignore") && suffix.contains('[');
        (follows_comment_marker && is_directive).then_some(suffix)
    })
}

/// Parses `text`, the part of `comment` after `poolint`.
fn parse_directive<'t>(comment: &str, text: &'t str) -> Result<IgnoreDirective<'t>, String> {
    if comment.starts_with("/*") {
        return Err("it must begin with `#` or `//`".into());
    }
    let text = text.strip_prefix(':').ok_or("a colon must follow `poolint`")?.trim_start();
    let (directive_name, remainder) = text.split_at(text.find(['[', ' ', '\t', '\r']).unwrap_or(text.len()));
    const DIRECTIVE_NAMES: [&str; 2] = ["ignore", "ignore-file"];
    if !DIRECTIVE_NAMES.contains(&directive_name) {
        return Err(format!(
            "expected `ignore` or `ignore-file`{}",
            format_suggestion(directive_name, DIRECTIVE_NAMES)
        ));
    }
    let rule_list = remainder.trim_start().strip_prefix('[').and_then(|remainder| remainder.split_once(']'));
    let (rule_list, remainder) = rule_list.ok_or("the rule names must be in square brackets")?;
    let rules: Vec<_> = rule_list.split(',').map(str::trim).filter(|rule| !rule.is_empty()).collect();
    if rules.is_empty() {
        return Err("the rule list is empty".into());
    }
    let mut words = remainder.split_whitespace().peekable();
    let expiry_date = words.next_if(|word| word.starts_with("until=") || word.starts_with("until:")).map(|word| {
        let date = word.strip_prefix("until=").filter(|date| date.len() == "YYYY-MM-DD".len());
        date.and_then(|date| date.parse().ok()).ok_or("expected a date, as in `until=2027-06-30`")
    });
    // An `until=` inside the reason would be treated as prose, and the comment would never expire.
    if words.any(|word| word.starts_with("until=")) {
        return Err("`until=` must come before the reason".into());
    }
    Ok(IgnoreDirective {
        is_file_scoped: directive_name == DIRECTIVE_NAMES[1],
        rules,
        expiry_date: expiry_date.transpose()?,
    })
}

impl IgnoreDirective<'_> {
    /// Returns a message and a help text if a rule is not in `known_rules`, or the directive expired before `today`.
    fn find_error(&self, known_rules: &[&str], today: Date) -> Option<(String, String)> {
        if let Some(rule) = self.rules.iter().find(|rule| !known_rules.contains(rule)) {
            let message =
                format!("names the unknown rule `{rule}`{}", format_suggestion(rule, known_rules.iter().copied()));
            return Some((message, "run `poolint rules` to list the rule names".into()));
        }
        let expiry_date = self.expiry_date.filter(|expiry_date| *expiry_date < today)?;
        Some((
            format!("expired on {expiry_date}"),
            "fix the finding and remove the comment, or set a later `until=` date".into(),
        ))
    }
}
