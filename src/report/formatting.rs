//! Escapes text, and formats numbers and lists, for all output formats.

use std::borrow::Cow;

/// The number of names that [`format_truncated_list`] prints.
const MAX_LISTED_NAMES: usize = 4;

/// Returns `true` if `character` is a control character, a line separator or a bidirectional text control, or is not
/// allowed in XML.
pub(super) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

/// Returns `text` with an escape such as `\n` in place of each unprintable character, so that it prints as one line.
pub(crate) fn escape_control_chars(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Returns the first few of `names`, escaped, and the number of omitted names: `a, b, c, d and 2 more`.
pub(crate) fn format_truncated_list<T: AsRef<str>>(names: &[T]) -> String {
    let listed_names: Vec<_> =
        names.iter().take(MAX_LISTED_NAMES).map(|name| escape_control_chars(name.as_ref())).collect();
    match names.len().saturating_sub(MAX_LISTED_NAMES) {
        0 => listed_names.join(", "),
        omitted_count => format!("{} and {omitted_count} more", listed_names.join(", ")),
    }
}

/// Returns `count` followed by `noun`, with the plural suffix `s` unless `count` is 1.
pub(crate) fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Returns `number` with commas as thousands separators.
pub(super) fn format_thousands(number: i64) -> String {
    let mut text = number.to_string();
    let first_digit_index = usize::from(number < 0);
    for index in (first_digit_index + 1..text.len()).rev().skip(2).step_by(3) {
        text.insert(index, ',');
    }
    text
}

/// Returns `number` with thousands separators and at most two decimal places.
pub(super) fn format_decimal(number: f64) -> String {
    let hundredths = (number * 100.0).round() as i64;
    let fraction = format!(".{:02}", hundredths % 100);
    format_thousands(hundredths / 100) + fraction.trim_end_matches(['0', '.'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_thousands_inserts_separators() {
        assert_eq!([0, 999, 1000, -100, -1_234_567].map(format_thousands), ["0", "999", "1,000", "-100", "-1,234,567"]);
    }
}
