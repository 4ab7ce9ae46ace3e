//! Template placeholders: text that a script, a pipeline or a person replaces before Terraform runs.

use std::ops::Range;

use super::{Marks, Origin, SymbolId, Type, Unknown, UnknownReason, Value};
use crate::source::Str;
use crate::syntax::{find_template_tags, is_environment_variable_name};

/// Upper-case words that identify a placeholder at any position in a name, as in `YOUR_PROJECT`.
const PLACEHOLDER_WORDS: [&str; 14] = [
    "EXAMPLE",
    "SAMPLE",
    "YOUR",
    "MY",
    "REPLACE",
    "REPLACEME",
    "CHANGE",
    "CHANGEME",
    "INSERT",
    "HERE",
    "PLACEHOLDER",
    "TODO",
    "TBD",
    "XXX",
];
/// Upper-case words that identify a placeholder at the end of a name, as in `CLUSTER_NAME`.
const PLACEHOLDER_SUFFIXES: [&str; 11] =
    ["NAME", "ID", "PREFIX", "SUFFIX", "REGION", "LOCATION", "CIDR", "RANGE", "VERSION", "SIZE", "TYPE"];

/// Returns the ranges of the unambiguous template placeholders in `line`: those that cannot be part of a real value.
pub(crate) fn find_template_placeholders(line: &str) -> Vec<Range<usize>> {
    if is_variable_placeholder(line)
        || is_address_template(line, |octet| is_wildcard_octet(octet) || is_variable_placeholder(octet))
    {
        return std::iter::once(0..line.len()).collect();
    }
    let tags = find_template_tags(line.as_bytes());
    if !tags.is_empty() {
        return tags;
    }
    // `(?P<NAME>` and `(?<NAME>` open a named group of a regular expression.
    let is_placeholder = |range: &Range<usize>| {
        is_environment_variable_name(&line.as_bytes()[range.start + 1..range.end - 1])
            && !line[..range.start].trim_end_matches('P').ends_with("(?")
    };
    iter_angle_placeholders(line).filter(is_placeholder).collect()
}

/// Returns the range of each `<text>` in `line`.
pub(crate) fn iter_angle_placeholders(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices('<').filter_map(|(start, _)| {
        let length = line[start + 1..].find(['<', '>'])?;
        (length > 0 && line[start + 1 + length..].starts_with('>')).then_some(start..start + length + 2)
    })
}

/// Returns the ranges of the text in `line` that is a placeholder in example code, but an error in other code, such as
/// `YOUR_PROJECT` or `<name>`.
pub(crate) fn find_sample_placeholders(line: &str) -> Vec<Range<usize>> {
    let is_named_octet =
        |octet: &str| octet.len() > 1 && octet.starts_with(|first_char: char| first_char.is_ascii_alphabetic());
    if is_placeholder_name(line) || is_address_template(line, is_named_octet) {
        return std::iter::once(0..line.len()).collect();
    }
    iter_angle_placeholders(line).collect()
}

/// Returns `true` if `text` is a name between double underscores, such as `__poolName__`, which a pipeline replaces in
/// a var file.
///
/// Use this only for var files. In other files, such text may be a sentinel value or a Prometheus label such as
/// `__name__`, so [`find_template_placeholders`] requires an upper-case name.
pub(crate) fn is_underscore_placeholder(text: &str) -> bool {
    strip_delimiters(text, "__", "__").is_some_and(is_pipeline_variable_name)
}

fn strip_delimiters<'t>(text: &'t str, opener: &str, closer: &str) -> Option<&'t str> {
    text.strip_prefix(opener)?.strip_suffix(closer)
}

fn is_pipeline_variable_name(name: &str) -> bool {
    name.starts_with(|first_char: char| first_char.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// Returns `true` if `text` has the form `$NAME`, `${NAME}`, `${NAME:-default}`, `$(name)`, `__NAME__`, `@NAME@` or
/// `%NAME%`. `NAME` must be upper-case, because `$Latest` is an AWS keyword.
fn is_variable_placeholder(text: &str) -> bool {
    let name = match text.as_bytes() {
        [b'$', b'(', ..] => return strip_delimiters(text, "$(", ")").is_some_and(is_pipeline_variable_name),
        [b'$', b'{', ..] => strip_delimiters(text, "${", "}").and_then(|content| content.split(":-").next()),
        [b'$', ..] => Some(&text[1..]),
        [b'_', b'_', .., b'_', b'_'] | [b'@', .., b'@'] | [b'%', .., b'%'] => Some(text.trim_matches(['_', '@', '%'])),
        _ => None,
    };
    name.is_some_and(|name| is_environment_variable_name(name.as_bytes()))
}

/// Returns `true` if `octet` consists of `x`, `y` and `z`. Another letter, such as the `O` of `10.O.0.0/16`, is a typo.
fn is_wildcard_octet(octet: &str) -> bool {
    (1..=3).contains(&octet.len()) && octet.bytes().all(|byte| b"xyzXYZ".contains(&byte))
}

/// Returns `true` if `text` is an IPv4 address or CIDR block in which `is_placeholder` accepts an octet or the prefix
/// length.
fn is_address_template(text: &str, is_placeholder: impl Fn(&str) -> bool) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if !text.starts_with(|first_char: char| first_char.is_ascii_digit() || first_char.eq_ignore_ascii_case(&'x')) {
        return false;
    }
    let (address, prefix_length) = match text.split_once('/') {
        Some((address, prefix_length)) => (address, Some(prefix_length)),
        None => (text, None),
    };
    let iter_parts = || address.split('.').chain(prefix_length);
    address.split('.').count() == 4
        && iter_parts().all(|part| is_number(part) || is_wildcard_octet(part) || is_placeholder(part))
        && iter_parts().any(&is_placeholder)
}

/// Returns `true` if `text` contains a name such as `YOUR_PROJECT`. Case alone is not enough, because enum values such
/// as `NO_SCHEDULE` are upper-case too.
fn is_placeholder_name(text: &str) -> bool {
    let has_suffix =
        |name: &str| name.rsplit_once('_').is_some_and(|(_, last_word)| PLACEHOLDER_SUFFIXES.contains(&last_word));
    let mut names = text.split(|character: char| !matches!(character, 'A'..='Z' | '0'..='9' | '_'));
    !text.contains(' ')
        && names.any(|name| has_suffix(name) || name.split('_').any(|word| PLACEHOLDER_WORDS.contains(&word)))
}

impl Value {
    /// Returns the unknown string, with `reason` and `origin`, that represents the template placeholder `text`.
    pub fn from_placeholder(text: Str, reason: UnknownReason, mut origin: Origin) -> Self {
        // Every occurrence of a variable has the same value. Occurrences of `<name>` or `10.X.0.0/16` may differ.
        let is_variable = text.starts_with(['$', '{', '#', '_', '@', '%']) || text.starts_with("<%");
        let symbol_id =
            if is_variable { SymbolId::from_key(("template placeholder", &text)) } else { SymbolId::new_unique() };
        // `VERBATIM` marks a string that equals the source text at its span, which an unknown value does not.
        origin.marks.remove(Marks::VERBATIM);
        let unknown = Unknown {
            is_never_null: true,
            placeholder_text: Some(text),
            ..Unknown::new(reason, symbol_id, Type::String)
        };
        Self::new(unknown, origin)
    }

    /// Splits a string into known strings and, for each of the sorted `placeholder_ranges`, an unknown with `reason`.
    pub fn split_at_placeholders(&self, placeholder_ranges: Vec<Range<usize>>, reason: &UnknownReason) -> Vec<Self> {
        let Some(text) = self.as_str() else { return vec![self.clone()] };
        let slice_text = |range: Range<usize>| Self::new(&text[range.clone()], self.origin.narrow_to_byte_range(range));
        let mut segments = Vec::new();
        let mut offset = 0;
        for range in placeholder_ranges {
            segments.push(slice_text(offset..range.start));
            offset = range.end;
            segments.push(Self::from_placeholder(
                text[range.clone()].into(),
                reason.clone(),
                self.origin.narrow_to_byte_range(range),
            ));
        }
        segments.push(slice_text(offset..text.len()));
        segments
    }

    /// Returns the source text of a string that is unknown only because of template placeholders.
    pub fn get_text_with_template_placeholders(&self) -> Option<Str> {
        let unknown = self.as_unknown()?;
        if unknown.segments.is_empty() {
            return unknown.placeholder_text.clone();
        }
        let mut text = Str::new();
        for segment in &unknown.segments {
            text.push_str(segment.as_str().or_else(|| segment.as_unknown()?.placeholder_text.as_ref())?);
        }
        Some(text)
    }

    /// Returns [`Self::get_text_with_template_placeholders`] as a known string, or `self` if there is no such text.
    pub fn restore_template_placeholder_text(self) -> Self {
        match self.get_text_with_template_placeholders() {
            Some(text) => Self::new(text, self.origin),
            None => self,
        }
    }
}
