//! Formats Markdown so that text from the user's code is never interpreted as markup.

use crate::report::escape_control_chars;

/// Returns `text` as a code span, delimited by more backticks than any run in `text`. Escaping is not an alternative,
/// because some editors display the backslashes.
pub(super) fn format_code_span(text: &str) -> String {
    let max_backtick_count = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let delimiter = "`".repeat(max_backtick_count + 1);
    let padding = if max_backtick_count > 0 || text.is_empty() { " " } else { "" };
    format!("{delimiter}{padding}{}{padding}{delimiter}", escape_control_chars(text))
}

/// Returns `title` in bold, followed by `items` as a bulleted list.
pub(super) fn format_section(title: &str, items: impl IntoIterator<Item = String>) -> String {
    let mut markdown = format!("**{title}**\n");
    for item in items {
        markdown.push_str("\n- ");
        markdown.push_str(&item);
    }
    markdown
}
