//! Recognizes the syntax of template engines that render a file before Terraform reads it.
//!
//! A *tag* is a delimited construct of such an engine, such as `{{ name }}` or `{% if x %}`.

use std::ops::Range;

use memchr::memmem;

use super::TriviaIndex;
use super::lexer::{Lexer, is_identifier_byte};
use crate::source::SourceFile;

const TAG_DELIMITERS: [(&str, &str); 4] = [("{{", "}}"), ("{%", "%}"), ("<%", "%>"), ("#{", "}#")];

/// A family of template syntax.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TemplateSyntax {
    /// `{{ … }}` or `{% … %}`.
    GoOrJinja,
    /// `<% … %>`.
    Erb,
    /// `$NAME`, `${name}`, `$(name)`, `@NAME@`, `#{name}#` or `%{ … }`.
    Substitution,
    /// `<name>`, which a person replaces.
    Placeholder,
}

/// Returns the ranges of the `{{ }}`, `{% %}`, `<% %>` and `#{ }#` tags in `line`, in order.
pub(crate) fn find_template_tags(line: &[u8]) -> Vec<Range<usize>> {
    let mut tags = Vec::new();
    // Each missing closing delimiter is searched for only once, which keeps the scan linear.
    let mut is_unclosed = [false; TAG_DELIMITERS.len()];
    let mut offset = 0;
    while let Some(distance) = memchr::memchr3(b'{', b'<', b'#', &line[offset..]) {
        let start = offset + distance;
        offset = start + 1;
        let index = TAG_DELIMITERS.iter().position(|(opener, _)| line[start..].starts_with(opener.as_bytes()));
        let Some(index) = index else { continue };
        if is_unclosed[index] {
            continue;
        }
        let Some(length) = memmem::find(&line[start + 2..], TAG_DELIMITERS[index].1.as_bytes()) else {
            is_unclosed[index] = true;
            continue;
        };
        let content = line[start + 2..][..length].trim_ascii();
        offset = start + length + 4;
        // `{{ a = 1 }}` is HCL with an extra pair of braces, and not a tag.
        if !content.is_empty() && !is_object_item(content) {
            // Backstage and GitHub Actions write `${{ name }}`.
            tags.push(start - usize::from(line[..start].ends_with(b"$"))..offset);
        }
    }
    tags
}

/// Returns the ranges of the tags in `text` that each open and close on one line, in order.
pub(crate) fn find_template_tags_in_lines(text: &str) -> Vec<Range<usize>> {
    let mut tags = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        for tag in find_template_tags(line.as_bytes()) {
            tags.push(line_start + tag.start..line_start + tag.end);
        }
        line_start += line.len();
    }
    tags
}

/// Returns `true` if `content` starts with `key =` or `key:`, like the HCL object in `{{ a = 1 }}`.
fn is_object_item(content: &[u8]) -> bool {
    let key_length = content.iter().take_while(|&&byte| is_identifier_byte(byte) || b"\"./".contains(&byte)).count();
    key_length > 0
        && matches!(content[key_length..].trim_ascii_start(), [b'=' | b':', next_byte, ..] if *next_byte != b'=')
}

/// Returns `true` if `text` is the name of an environment variable by convention, such as `POOL_NAME`.
pub(crate) fn is_environment_variable_name(text: &[u8]) -> bool {
    text.first().is_some_and(|first_byte| !first_byte.is_ascii_digit())
        && text.iter().any(u8::is_ascii_uppercase)
        && text.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// Returns the template syntax that causes the syntax error at `error_offset`, or `None` for any other error.
///
/// A tag causes the error if it contains the error, or is on the same line outside strings, heredocs and comments.
pub(super) fn detect_template_syntax(source: &SourceFile, error_offset: u32) -> Option<TemplateSyntax> {
    let line_range = source.get_line_range(source.get_position(error_offset).line);
    let line = &source.bytes[line_range.clone()];
    let column = (error_offset as usize).saturating_sub(line_range.start);
    let tags = find_template_tags(line);
    let syntax = match tags.iter().find(|tag| tag.contains(&column)) {
        Some(enclosing_tag) => classify_tag(&line[enclosing_tag.clone()]),
        None => find_unquoted_tag(line, &tags)?,
    };
    let is_in_heredoc_or_comment = TriviaIndex::from_file(source)
        .find_line_start_outside_heredocs_and_comments(source, line_range.start)
        != line_range.start;
    if is_in_heredoc_or_comment { None } else { Some(syntax) }
}

/// Returns `true` if an unindented line of `source` starts with a tag, which may repeat or omit whole blocks.
pub(super) fn has_top_level_directive(source: &SourceFile) -> bool {
    let mut lines = source.bytes[source.get_offset_after_bom()..].split(|byte| *byte == b'\n');
    lines.any(|line| matches!(line, [b'{', b'{' | b'%', ..] | [b'<', b'%', ..] | [b'%', b'{', ..]))
}

fn classify_tag(tag: &[u8]) -> TemplateSyntax {
    match tag.first() {
        Some(b'<') => TemplateSyntax::Erb,
        Some(b'#') => TemplateSyntax::Substitution,
        _ => TemplateSyntax::GoOrJinja,
    }
}

/// Returns the syntax of the first tag or substitution in `line` outside strings and comments. `tags` is the result
/// of [`find_template_tags`] for `line`.
fn find_unquoted_tag(line: &[u8], tags: &[Range<usize>]) -> Option<TemplateSyntax> {
    if line.trim_ascii_start().starts_with(b"{#") {
        return Some(TemplateSyntax::GoOrJinja);
    }
    let mut lexer = Lexer::new(line, 0);
    while lexer.offset < line.len() {
        let (preceding_text, rest) = line.split_at(lexer.offset);
        if tags.binary_search_by_key(&lexer.offset, |tag| tag.start).is_ok() {
            return Some(classify_tag(rest));
        }
        lexer.offset += 1;
        match rest {
            [b'"', ..] => lexer.scan_quoted_string(0).ok()?,
            [b'#', ..] | [b'/', b'/' | b'*', ..] => return None,
            // These tags may end on a later line.
            [b'{', b'{', b'-' | b'/', ..] | [b'{', b'%', ..] | [b'<', b'%', ..] => return Some(classify_tag(rest)),
            [b'[', b'[', content @ ..] if content.trim_ascii_start().starts_with(b".") => {
                return Some(TemplateSyntax::GoOrJinja);
            }
            [b'<', first_byte, ..] if first_byte.is_ascii_alphabetic() && is_placeholder(preceding_text, rest) => {
                return Some(TemplateSyntax::Placeholder);
            }
            _ if is_substitution(rest) => return Some(TemplateSyntax::Substitution),
            _ => {}
        }
    }
    None
}

/// Returns `true` if `rest` starts with `<name>` at a position where `preceding_text` expects a value or an item.
fn is_placeholder(preceding_text: &[u8], rest: &[u8]) -> bool {
    matches!(preceding_text.trim_ascii_end().last(), None | Some(b'=' | b'[' | b','))
        && rest[1..].iter().find(|byte| b"<>".contains(byte)) == Some(&b'>')
}

/// Returns `true` if `text` starts with a [`TemplateSyntax::Substitution`]. A name with a dot does not count, because
/// an unquoted `${var.name}` is a typo.
fn is_substitution(text: &[u8]) -> bool {
    let split_name = |start: usize| {
        let rest = &text[start..];
        rest.split_at(rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count())
    };
    match text {
        [b'%', b'{', ..] => true,
        [b'$', b'{' | b'(', ..] => matches!(split_name(2), ([_, ..], [b'}' | b')', ..] | [b':', b'-' | b'=', ..])),
        [b'$', ..] => is_environment_variable_name(split_name(1).0),
        [b'@', ..] => matches!(split_name(1), ([_, ..], [b'@', ..])),
        _ => false,
    }
}
