//! Finds the code that an ignore comment on its own line refers to, which may be commented out.

use std::sync::LazyLock;

use regex::Regex;

use crate::source::SourceFile;
use crate::syntax::TriviaIndex;

/// The code that an ignore comment applies to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SuppressionTarget {
    /// The code before the comment on the same line.
    SameLine,
    /// The code at this offset.
    Code(usize),
    /// A block or an attribute below the comment that is commented out.
    CommentedOutItem,
    /// The comment is inside a block or a collection that is commented out.
    InsideCommentedOutCode,
}

/// Matches a block header or an attribute. Capture group 1 is the attribute's name, and is absent for a block header.
static ITEM_START_REGEX: LazyLock<Regex> = LazyLock::new(|| {
    let block_header = r#"[\w-]+(?:[ \t]+"[^"]*")*[ \t]*\{(?:[ \t]*\}?[ \t]*(?:$|#|//)|.*=.*\}$)"#;
    Regex::new(&format!(r#"^(?:{block_header}|"?([\w./-]+)"?[ \t]*=[^=])"#)).expect("the pattern is valid")
});

/// Returns the target of the comment that ends at the offset `comment_end` in `file`.
pub(super) fn find_target(file: &SourceFile, trivia: &TriviaIndex, comment_end: usize) -> SuppressionTarget {
    let code_start = trivia.skip_trivia(file, comment_end);
    let comments = file.get_text(comment_end..code_start);
    let iter_comment_lines =
        || comments.lines().map(|line| line.trim_start_matches(['#', '/', '*', ' ', '\t']).trim_end());
    let mut depth = 0;
    for line in iter_comment_lines() {
        let closes_bracket = line.starts_with(['}', ']']) && line.chars().all(|character| "}]),".contains(character));
        depth += i32::from(line.ends_with(['{', '['])) - i32::from(closes_bracket);
        if depth < 0 {
            return SuppressionTarget::InsideCommentedOutCode;
        }
    }
    let code = file.get_text(code_start..file.get_line_range(file.get_position(code_start as u32).line).end);
    let code_attribute = ITEM_START_REGEX.captures(&code).and_then(|item| item.get(1)).map(|name| name.as_str());
    let is_commented_out = iter_comment_lines()
        .find_map(|line| Some((line, ITEM_START_REGEX.captures(line)?)))
        .is_some_and(|(line, item)| {
            match (item.get(1), code_attribute) {
                // A commented-out `max_count = 3` above `max_count = 5` is an old value, so the ignore comment still
                // applies to the code.
                (Some(name), Some(code_name)) => name.as_str() != code_name,
                // Above a block, a comment such as `owner = platform` is prose. It is code only if it ends with a
                // bracket.
                (Some(_), None) => line.ends_with(['{', '[', '}', ']']),
                // A commented-out block header with no commented-out `}` is an old header of the block below, so the
                // ignore comment still applies to the code.
                (None, _) => depth == 0,
            }
        });
    if is_commented_out { SuppressionTarget::CommentedOutItem } else { SuppressionTarget::Code(code_start) }
}
