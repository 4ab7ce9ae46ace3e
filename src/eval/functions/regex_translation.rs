//! Translates patterns and replacement strings from the syntax of Go's `regexp` package to that of the `regex` crate.

use ecow::eco_format;

use super::signature::{CallError, CallResult};

/// The text after `(` that starts a lookahead or a lookbehind.
const LOOKAROUND_PREFIXES: [&str; 4] = ["?=", "?!", "?<=", "?<!"];
/// The letters that Go accepts after a backslash, and that [`translate_escape`] copies unchanged.
const UNCHANGED_ESCAPE_LETTERS: &str = "afnrtvxpPAzC";

fn build_pattern_error(detail: &str) -> CallError {
    eco_format!("invalid regexp pattern: {detail}").into()
}

/// Returns the Go `pattern` in the syntax of the `regex` crate. Fails if Go is certain to reject it.
pub(super) fn translate_pattern(pattern: &str) -> CallResult<String> {
    let mut output = String::new();
    let mut remainder = pattern;
    let mut is_in_class = false;
    let mut group_depth = 0;
    let mut has_repeatable_operand = false;
    while let Some(character) = remainder.chars().next() {
        let mut consumed_length = character.len_utf8();
        let following_text = &remainder[consumed_length..];
        match character {
            '\\' => consumed_length += translate_escape(following_text, &mut output)?,
            // A named class, such as `[:alpha:]`.
            '[' if is_in_class
                && following_text.starts_with(':')
                && let Some(end) = remainder.find(":]") =>
            {
                consumed_length = end + 2;
                output.push_str(&remainder[..consumed_length]);
            }
            // Inside a character class, Go reads `[`, `&` and `~` as literals. The `regex` crate reads them as a nested
            // class or a set operator, so they are escaped.
            '[' | '&' | '~' if is_in_class => output.extend(['\\', character]),
            '-' if is_in_class && (following_text.starts_with(']') || output.ends_with(['-', '[', ']'])) => {
                output.push_str(r"\x2d");
            }
            '[' => {
                is_in_class = true;
                consumed_length += usize::from(following_text.starts_with('^'));
                output.push_str(&remainder[..consumed_length]);
                // At the start of a class, `]` is a literal.
                if remainder[consumed_length..].starts_with(']') {
                    consumed_length += 1;
                    output.push_str(r"\]");
                }
            }
            _ if is_in_class => {
                is_in_class = character != ']';
                output.push(character);
            }
            '{' => match parse_repetition(remainder) {
                Some(repetition) => {
                    consumed_length = repetition.len();
                    output.push_str(repetition);
                }
                None => output.push_str(r"\{"),
            },
            '(' if LOOKAROUND_PREFIXES.iter().any(|prefix| following_text.starts_with(prefix)) => {
                return Err(build_pattern_error("Terraform does not support lookahead or lookbehind"));
            }
            '*' | '+' if !has_repeatable_operand => {
                return Err(build_pattern_error("missing argument to repetition operator"));
            }
            ')' if group_depth == 0 => return Err(build_pattern_error("unexpected `)`")),
            '(' => {
                group_depth += 1;
                output.push(character);
            }
            ')' => {
                group_depth -= 1;
                output.push(character);
            }
            _ => output.push(character),
        }
        has_repeatable_operand = !matches!(character, '(' | '|' | '*' | '+');
        remainder = &remainder[consumed_length..];
    }
    if is_in_class || group_depth > 0 { Err(build_pattern_error("missing closing `)` or `]`")) } else { Ok(output) }
}

/// Returns the counted repetition at the start of `text`: `{2}`, `{2,}` or `{2,5}`. Any other `{` is a literal in Go.
fn parse_repetition(text: &str) -> Option<&str> {
    let end = 1 + text[1..].find(|character: char| !character.is_ascii_digit() && character != ',')?;
    let is_repetition = text[end..].starts_with('}') && end > 1 && !text.starts_with("{,");
    is_repetition.then(|| &text[..=end])
}

/// Appends to `output` the translation of the escape sequence at the start of `text`, which follows a backslash.
/// Returns the number of bytes of `text` that it consumed.
fn translate_escape(text: &str, output: &mut String) -> CallResult<usize> {
    let Some(character) = text.chars().next() else {
        return Err(build_pattern_error("trailing backslash at end of expression"));
    };
    match character {
        // These classes and word boundaries are ASCII in Go, but Unicode in the crate.
        'd' => output.push_str("[[:digit:]]"),
        'D' => output.push_str("[[:^digit:]]"),
        'w' => output.push_str("[[:word:]]"),
        'W' => output.push_str("[[:^word:]]"),
        's' => output.push_str(r"[\t\n\f\r ]"),
        'S' => output.push_str(r"[^\t\n\f\r ]"),
        'b' | 'B' => output.push_str(&format!(r"(?-u:\{character})")),
        // These are literals in Go, but word boundaries in the crate.
        '<' | '>' => output.push(character),
        'Q' => {
            let literal = text[1..].split(r"\E").next().unwrap_or_default();
            output.push_str(&regex::escape(literal));
            return Ok(text.len().min("Q".len() + literal.len() + r"\E".len()));
        }
        'p' | 'P' | 'x'
            if text[1..].starts_with('{')
                && let Some(end) = text.find('}') =>
        {
            output.extend([r"\", &text[..=end]]);
            return Ok(end + 1);
        }
        // A digit that is followed by an octal digit starts an octal escape.
        '1'..='9' if !text[1..].starts_with(|next_character: char| next_character.is_digit(8)) => {
            return Err(build_pattern_error("Terraform does not support backreferences"));
        }
        _ if character.is_ascii_alphabetic() && !UNCHANGED_ESCAPE_LETTERS.contains(character) => {
            return Err(build_pattern_error(&format!("invalid escape sequence `\\{character}`")));
        }
        _ => output.extend(['\\', character]),
    }
    Ok(character.len_utf8())
}

/// Returns the Go `replacement` string in the syntax of the `regex` crate. Unlike Go, the crate reads any text in
/// `${…}` as a group name, and `$01` as group 1.
pub(super) fn translate_replacement(replacement: &str) -> String {
    let mut output = String::new();
    let mut remainder = replacement;
    while let Some((literal, after_dollar)) = remainder.split_once('$') {
        output.push_str(literal);
        if let Some((group_name, after_reference)) = parse_group_reference(after_dollar) {
            // In Go, a number with a leading zero is the name of a missing group, which expands to nothing.
            if group_name == "0" || !group_name.starts_with('0') {
                output.extend(["${", group_name, "}"]);
            }
            remainder = after_reference;
        } else {
            output.push_str("$$");
            remainder = after_dollar.strip_prefix('$').unwrap_or(after_dollar);
        }
    }
    output + remainder
}

/// Parses `name` or `{name}` at the start of `text`. Returns the name and the text after the reference.
fn parse_group_reference(text: &str) -> Option<(&str, &str)> {
    let (name_start, closing_delimiter) = match text.strip_prefix('{') {
        Some(after_brace) => (after_brace, "}"),
        None => (text, ""),
    };
    let after_name = name_start.trim_start_matches(|character: char| character.is_alphanumeric() || character == '_');
    let name = &name_start[..name_start.len() - after_name.len()];
    if name.is_empty() { None } else { Some((name, after_name.strip_prefix(closing_delimiter)?)) }
}
