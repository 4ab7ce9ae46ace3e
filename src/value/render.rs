//! Formats values as JSON, and as short descriptions for messages.

use std::fmt::Write;

use ecow::eco_format;

use super::{Marks, Unknown, Value, ValueKind};
use crate::source::Str;

/// The text that is printed instead of a sensitive value.
pub(crate) const REDACTED: &str = "(sensitive)";

/// The length of the longest string that a description quotes.
const MAX_QUOTED_STRING_BYTES: usize = 80;

impl Value {
    /// Returns the value as compact JSON with exact numbers, or `None` if any part of it is unknown. Sensitive values
    /// are not redacted.
    pub fn to_json(&self) -> Option<String> {
        if !self.is_known() {
            return None;
        }
        let mut json = String::new();
        write_json(self, &mut json);
        Some(json)
    }

    /// Returns a noun phrase for a message: the literal of a short scalar, or otherwise the type of the value. A
    /// sensitive value is redacted.
    pub fn format_description(&self) -> Str {
        match &self.kind {
            ValueKind::Null(_) => "null".into(),
            _ if self.origin.has_any_mark(Marks::SENSITIVE) => eco_format!("{} {REDACTED}", self.get_type()),
            ValueKind::Bool(boolean) => eco_format!("{boolean}"),
            ValueKind::Number(number) => eco_format!("the number {number}"),
            ValueKind::String(text) if text.len() <= MAX_QUOTED_STRING_BYTES => eco_format!("{text:?}"),
            ValueKind::Instance(_) => "an object".into(),
            _ => eco_format!("{}", self.get_type()),
        }
    }
}

impl Unknown {
    /// Returns a partially known string with `…` for each unknown segment, or `None` if there are no segments.
    pub fn format_partially_known_string(&self) -> Option<String> {
        if self.segments.is_empty() {
            return None;
        }
        Some(self.segments.iter().map(|segment| segment.as_str().map_or("…", Str::as_str)).collect())
    }
}

/// Appends `value` to `output` as JSON. Writing to a string cannot fail.
fn write_json(value: &Value, output: &mut String) {
    match &value.kind {
        ValueKind::Bool(boolean) => _ = write!(output, "{boolean}"),
        ValueKind::Number(number) => _ = write!(output, "{number}"),
        ValueKind::String(text) => write_json_string(text, output),
        ValueKind::Sequence(sequence) => {
            output.push('[');
            for (index, item) in sequence.items.iter().enumerate() {
                if index > 0 {
                    output.push(',');
                }
                write_json(item, output);
            }
            output.push(']');
        }
        ValueKind::Mapping(mapping) => {
            output.push('{');
            for (index, entry) in mapping.entries().iter().enumerate() {
                if index > 0 {
                    output.push(',');
                }
                write_json_string(&entry.key, output);
                output.push(':');
                write_json(&entry.value, output);
            }
            output.push('}');
        }
        ValueKind::Null(_) | ValueKind::Unknown(_) | ValueKind::Conditional(_) | ValueKind::Instance(_) => {
            output.push_str("null");
        }
    }
}

fn write_json_string(text: &str, output: &mut String) {
    _ = write!(output, "{}", serde_json::Value::from(text));
}
