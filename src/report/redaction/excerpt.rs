//! Selects the bytes of a line that give context to a value without disclosing any other value.
//!
//! The selection is lexical, and is the same for HCL, JSON, YAML and scripts.

use std::ops::Range;

/// Replaces each run of omitted text.
pub(in crate::report) const ELLIPSIS: &str = "…";

/// The minimum length of a Base64 token that is treated as an encoded document.
const MIN_BASE64_LENGTH: usize = 48;

/// Returns `true` if `byte` can be part of a word such as `key=value:Effect`.
fn is_word_byte(byte: &u8) -> bool {
    is_key_byte(byte) || b":=".contains(byte)
}

fn is_key_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-./".contains(byte)
}

fn is_punctuation(byte: &u8) -> bool {
    b" \t=:,[]{}()".contains(byte)
}

fn is_quote(byte: &u8) -> bool {
    b"\"'".contains(byte)
}

/// Returns `true` if `text` is one run of at least `MIN_BASE64_LENGTH` Base64 characters, without line breaks.
pub(super) fn is_long_base64_token(text: &[u8]) -> bool {
    text.len() >= MIN_BASE64_LENGTH && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte))
}

/// Returns `true` if `text` has no whitespace or delimiter that could separate two values.
pub(super) fn is_single_word(text: &[u8]) -> bool {
    !is_long_base64_token(text)
        && text.iter().all(|byte| !byte.is_ascii_whitespace() && !b"\\\"',;&|{[(".contains(byte))
}

/// Returns `text` without its enclosing single or double quotes, if it has any.
pub(super) fn strip_quotes(text: &[u8]) -> &[u8] {
    match text {
        [first, content @ .., last] if first == last && is_quote(first) => content,
        _ => text,
    }
}

fn skip_forward(line: &[u8], offset: usize, predicate: impl Fn(&u8) -> bool) -> usize {
    offset + line[offset..].iter().take_while(|byte| predicate(byte)).count()
}

fn skip_backward(line: &[u8], offset: usize, predicate: impl Fn(&u8) -> bool) -> usize {
    offset - line[..offset].iter().rev().take_while(|byte| predicate(byte)).count()
}

/// Returns the two ranges of `line` to print for `target`, the range of a reported or edited value:
///
/// - The indentation, followed by the line's first `key = [` if that bracket encloses `target`.
/// - The keys that directly precede `target`. If `is_printable`, also `target` and the punctuation after it.
pub(in crate::report) fn find_visible_ranges(
    line: &[u8],
    target: Range<usize>,
    is_printable: bool,
) -> [Range<usize>; 2] {
    let value = if is_printable { expand_to_word(line, target) } else { target.start..target.start };
    let end = if is_printable { skip_forward(line, value.end, is_punctuation) } else { value.end };
    let start = find_key_path_start(line, value.start);
    [0..find_prefix_end(line, start), start..end]
}

/// Expands `target` to the enclosing word of `line`, if it is part of a word such as `key=value:Effect`.
fn expand_to_word(line: &[u8], target: Range<usize>) -> Range<usize> {
    let text = &line[target.clone()];
    if text.len() != strip_quotes(text).len() || !text.iter().all(is_word_byte) {
        return target;
    }
    let start = skip_backward(line, target.start, is_word_byte);
    let end = skip_forward(line, target.end, is_word_byte);
    let is_quoted = start > 0 && is_quote(&line[start - 1]) && line.get(end) == Some(&line[start - 1]);
    // Without quotes, the rest of the word may be another value, as in `key=1234`.
    if is_quoted { start - 1..end + 1 } else { start..target.end }
}

/// Returns the start of the `outer = { inner = [` that directly precedes `offset`.
fn find_key_path_start(line: &[u8], mut offset: usize) -> usize {
    let mut is_innermost = true;
    loop {
        let key_end = skip_backward(line, offset, is_punctuation);
        let separator: Vec<u8> = line[key_end..offset].iter().copied().filter(|byte| !b" \t".contains(byte)).collect();
        let leads_to_value = match separator.as_slice() {
            [b'=' | b':'] => is_innermost,
            [b'=' | b':', brackets @ ..] => brackets.iter().all(|byte| b"[{(".contains(byte)),
            _ => false,
        };
        match find_key_start(line, key_end) {
            Some(key_start) if leads_to_value => {
                offset = key_start;
                is_innermost = false;
            }
            // An `=` directly after `key_end` may be the padding of a Base64 value, so it is omitted too.
            _ => return skip_forward(&line[..offset], key_end, |byte| *byte == b'='),
        }
    }
}

/// Returns the start of the bare or quoted key that ends at `end`.
fn find_key_start(line: &[u8], end: usize) -> Option<usize> {
    let quote_length = usize::from(line[..end].last().is_some_and(is_quote));
    let start = skip_backward(line, end - quote_length, is_key_byte).checked_sub(quote_length)?;
    let is_delimited = line[..start].last().is_none_or(|byte| b" \t,[{(".contains(byte));
    let has_matching_quotes = quote_length == 0 || line[start] == line[end - 1];
    (start < end && is_delimited && has_matching_quotes).then_some(start)
}

/// Returns the end of the indentation, or of the line's first `key = [` if that bracket encloses `offset`.
fn find_prefix_end(line: &[u8], offset: usize) -> usize {
    let mut key_start = skip_forward(line, 0, |byte| b" \t[{".contains(byte));
    if line[key_start..].starts_with(b"- ") {
        key_start += 2;
    }
    let line = &line[..offset.max(key_start)];
    let key_end = skip_forward(line, key_start, |byte| is_key_byte(byte) || is_quote(byte));
    let separator_end = skip_forward(line, key_end, |byte| b" \t=:".contains(byte));
    if !matches!(line[key_end..separator_end].trim_ascii(), b"=" | b":") {
        return key_start;
    }
    let mut depth = 0;
    let encloses_offset = line[separator_end..].iter().all(|byte| {
        depth += i32::from(b"[{".contains(byte)) - i32::from(b"]}".contains(byte));
        depth > 0
    });
    if encloses_offset && depth > 0 { skip_forward(line, separator_end + 1, |byte| *byte == b' ') } else { key_start }
}

#[cfg(test)]
mod tests {
    use super::super::RangeSet;
    use super::*;

    /// Returns the excerpt of `marked_line`, in which `«` and `»` delimit the target.
    fn render_excerpt(marked_line: &str, is_printable: bool) -> String {
        let target = marked_line.find('«').unwrap()..marked_line.find('»').unwrap() - '«'.len_utf8();
        let line = marked_line.replace(['«', '»'], "");
        let visible: RangeSet = find_visible_ranges(line.as_bytes(), target, is_printable).into_iter().collect();
        let segments = visible.partition_range(0..line.len()).into_iter();
        segments.map(|(range, is_visible)| if is_visible { &line[range] } else { ELLIPSIS }).collect()
    }

    #[test]
    fn excerpt_keeps_only_the_target_and_its_keys() {
        for (line, expected) in [
            (r#"  web = { max_nodes = «4» }"#, r#"  web = { max_nodes = 4 }"#),
            (r#"web = { pin = 12, size = «"a"», b = "c" } # d"#, r#"web = { …, size = "a", …"#),
            (r#"{"pin":"12","taints":[«"a=b:C"»]}"#, r#"{…,"taints":["a=b:C"]}"#),
            (r#"{"other":{"a":1},"taints":["x","a=b:«C»"]}"#, r#"{…,"a=b:C"]}"#),
            (r#"KEY=12 run --args '--taints=a=b:«C» --token=12'"#, r#"…--taints=a=b:C …"#),
            (r#"TOKEN=YWI= size=«a»"#, r#"… size=a"#),
            (r#"  - a=b:«C» # d"#, r#"  - a=b:C …"#),
            (r#"  - «pin»=1234"#, r#"  - pin=…"#),
        ] {
            assert_eq!(render_excerpt(line, true), expected);
        }
        assert_eq!(render_excerpt(r#"pools = «{ a = "b" }»"#, false), "pools = …");
        assert_eq!(render_excerpt("«»password = 1", false), "…");
    }
}
