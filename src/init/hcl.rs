//! Formats HCL, escaping user-supplied text so that it cannot become syntax.

use crate::report::escape_control_chars;

const MAX_LINE_WIDTH: usize = 100;
/// The maximum width of a single-line value. It leaves room for the indentation and the attribute name.
const MAX_VALUE_WIDTH: usize = 76;
const MAX_COMMENT_ITEMS: usize = 10;

/// Returns `text` as a quoted HCL string in which no template sequence is interpreted.
pub(super) fn format_string(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if escape_control_chars(character.encode_utf8(&mut [0; 4])).starts_with('\\') => {
            format!("\\u{:04X}", u32::from(character))
        }
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>().replace("${", "$${").replace("%{", "%%{"))
}

fn indent_lines(text: &str) -> String {
    textwrap::indent(text, "  ")
}

fn fits_on_line(text: &str) -> bool {
    text.len() <= MAX_VALUE_WIDTH && !text.contains('\n')
}

/// Returns `items` as an HCL list of strings, with one item per line if they do not fit on one line.
pub(super) fn format_list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| format_string(item.as_ref())).collect();
    match items.join(", ") {
        line if fits_on_line(&line) => format!("[{line}]"),
        _ => format!("[\n{},\n]", indent_lines(&items.join(",\n"))),
    }
}

/// Returns `operands` joined by `operator` in parentheses, which allow the expression to span several lines.
pub(super) fn format_parenthesized(operands: &[String], operator: &str) -> String {
    match operands.join(&format!(" {operator} ")) {
        line if fits_on_line(&line) => format!("({line})"),
        _ => format!("(\n{}\n)", indent_lines(&operands.join(&format!("\n{operator} ")))),
    }
}

/// Returns `operands` joined by `operator`, in parentheses only if the expression needs several lines.
pub(super) fn join_operands(operands: &[String], operator: &str) -> String {
    let line = operands.join(&format!(" {operator} "));
    if operands.len() == 1 || fits_on_line(&line) { line } else { format_parenthesized(operands, operator) }
}

/// Returns one `name = value` line for each of `attributes`. As in `terraform fmt`, consecutive single-line attributes
/// have their `=` aligned.
pub(super) fn format_attributes(attributes: &[(&str, String)]) -> String {
    let aligned_groups = attributes.chunk_by(|(_, left), (_, right)| !left.contains('\n') && !right.contains('\n'));
    let lines = aligned_groups.flat_map(|group| {
        let width = group.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        group.iter().map(move |(name, value)| format!("{name:width$} = {value}\n"))
    });
    lines.collect()
}

/// Returns a block with `header` and the indented `body`.
pub(super) fn format_block(header: &str, body: &str) -> String {
    if body.is_empty() { format!("{header} {{}}\n") } else { format!("{header} {{\n{}}}\n", indent_lines(body)) }
}

/// Returns `text` as wrapped `#` comment lines. `bullet` precedes the first line and indents the others.
pub(super) fn format_comment(bullet: &str, text: &str) -> String {
    let first_line_prefix = format!("# {bullet}");
    let continuation_prefix = format!("# {}", " ".repeat(bullet.len()));
    let options = textwrap::Options::new(MAX_LINE_WIDTH)
        .initial_indent(&first_line_prefix)
        .subsequent_indent(&continuation_prefix)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    // A user-supplied name must not form a `poolint:` ignore comment.
    textwrap::fill(&escape_control_chars(text).replace("poolint:", "poolint"), options) + "\n"
}

/// Returns `items` as a bulleted comment, truncated to [`MAX_COMMENT_ITEMS`] items.
pub(super) fn format_comment_list(items: &[String]) -> String {
    let mut comment: String = items.iter().take(MAX_COMMENT_ITEMS).map(|item| format_comment("- ", item)).collect();
    if items.len() > MAX_COMMENT_ITEMS {
        comment += &format_comment("- ", &format!("and {} more", items.len() - MAX_COMMENT_ITEMS));
    }
    comment
}
