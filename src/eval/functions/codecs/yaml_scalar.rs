//! Resolves plain YAML scalars as Terraform does: numbers follow YAML 1.2, and booleans and timestamps follow YAML 1.1.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::Regex;

use crate::value::{Number, Type, ValueKind};

static TIMESTAMP_REGEX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?-u)^(?<year>\d{4})-(?<month>\d\d?)-(?<day>\d\d?)",
        r"(?:(?<separator>[Tt ])(?<hour>\d\d?):(?<minute>\d\d?):(?<second>\d\d?)(?:\.\d+)?",
        r"(?<offset>Z|[-+]\d\d:\d\d)?)?$",
    );
    Regex::new(pattern).expect("the timestamp pattern is a valid regular expression")
});

/// Returns the value of the unquoted, untagged scalar `text`. Returns `None` for infinity and NaN, which [`Number`]
/// cannot represent.
pub(super) fn resolve_plain_scalar(text: &str) -> Option<ValueKind> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => ValueKind::Null(Type::Any),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        _ if matches!(text.trim_start_matches(['+', '-']), ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN") => {
            return None;
        }
        _ if !text.starts_with(|character: char| character.is_ascii_digit() || "+-.".contains(character)) => {
            text.into()
        }
        _ if let Some(number) = parse_number(text) => number.into(),
        _ if let Some(timestamp) = parse_timestamp(text) => timestamp.into(),
        _ => text.into(),
    })
}

/// Parses `text` as a hexadecimal, octal or decimal number.
fn parse_number(text: &str) -> Option<Number> {
    let parse_with_radix = |prefix, radix| {
        let digits = text.strip_prefix(prefix).filter(|digits| !digits.starts_with(['+', '-']))?;
        Number::parse(&u64::from_str_radix(digits, radix).ok()?.to_string())
    };
    parse_with_radix("0x", 16).or_else(|| parse_with_radix("0o", 8)).or_else(|| Number::parse(text))
}

/// Parses `text` as a date or a timestamp, and returns it in RFC 3339 format without fractional seconds.
fn parse_timestamp(text: &str) -> Option<String> {
    // This prefilter avoids compiling the regular expression for most scalars.
    if text.get(4..5) != Some("-") {
        return None;
    }
    let captures = TIMESTAMP_REGEX.captures(text)?;
    let get_group = |name| captures.name(name).map_or("", |group| group.as_str());
    // A UTC offset is required after the separator `T`, and not allowed otherwise.
    if matches!(get_group("separator"), "T" | "t") == get_group("offset").is_empty() {
        return None;
    }
    let [month, day, hour, minute, second] =
        ["month", "day", "hour", "minute", "second"].map(|name| get_group(name).parse().unwrap_or(0));
    let date_time = DateTime::new(get_group("year").parse().ok()?, month, day, hour, minute, second, 0).ok()?;
    let offset = match get_group("offset") {
        "" | "+00:00" | "-00:00" => "Z",
        offset => offset,
    };
    Some(format!("{date_time}{offset}"))
}
