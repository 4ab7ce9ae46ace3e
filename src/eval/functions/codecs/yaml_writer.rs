//! `yamlencode`, with output that is byte for byte the same as Terraform's.

use super::encoder_output::EncoderOutput;
use super::make_encoded_unknown;
use crate::eval::functions::call_context::CallContext;
use crate::eval::functions::signature::CallResult;
use crate::value::{Origin, Value, ValueKind};

/// The number of spaces for each nesting level.
const INDENT_WIDTH: usize = 2;
/// A quoted string is folded at the first space after this column.
const FOLD_COLUMN: usize = 80;
/// A longer key is written in the explicit form `? key`.
const MAX_SIMPLE_KEY_BYTES: usize = 128;

/// Implements `yamlencode` for `call`.
pub(super) fn call_yamlencode(call: &CallContext) -> CallResult {
    let value = &call.arguments[0];
    if !value.is_known() {
        // The result is an unknown string of at least 1 character, which records `value` as the value that it encodes.
        return Ok(make_encoded_unknown(call, 1));
    }
    let mut writer = YamlWriter { call, output: EncoderOutput::default(), column: 0 };
    writer.write_node(value, &Origin::new_implicit_default(), 0)?;
    writer.start_line(0)?;
    // A document that is a plain scalar gets an explicit end marker.
    if matches!(value.kind, ValueKind::Null(_) | ValueKind::Bool(_) | ValueKind::Number(_)) {
        writer.push_str("...\n");
    }
    Ok(writer.output.into_value(call))
}

/// Writes block-style YAML. In its methods, `collection_origin` is the origin of the list or map that holds the value,
/// and `indent` is the column of the value's lines.
struct YamlWriter<'c, 'w> {
    call: &'c CallContext<'c, 'w>,
    output: EncoderOutput,
    /// The number of characters in the current line.
    column: usize,
}

/// Returns `true` if `character` can be written without an escape.
fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{d7ff}' | '\u{e000}'..='\u{fffd}') && character != '\u{feff}'
}

/// Returns `true` if `text` is written as a literal block scalar, which starts with `|`.
fn is_block_scalar(text: &str) -> bool {
    text.contains('\n') && text.chars().all(is_printable) && !text.ends_with(' ') && !text.contains(" \n")
}

/// Returns the escape sequence for `character` in a double-quoted scalar, if it has a short one.
fn get_short_escape(character: char) -> Option<&'static str> {
    Some(match character {
        '\0' => r"\0",
        '\x07' => r"\a",
        '\x08' => r"\b",
        '\t' => r"\t",
        '\n' => r"\n",
        '\x0b' => r"\v",
        '\x0c' => r"\f",
        '\r' => r"\r",
        '\x1b' => r"\e",
        '"' => r#"\""#,
        '\\' => r"\\",
        '\u{85}' => r"\N",
        '\u{2028}' => r"\L",
        '\u{2029}' => r"\P",
        _ => return None,
    })
}

fn format_hex_escape(character: char) -> String {
    match u32::from(character) {
        code_point @ ..=0xff => format!("\\x{code_point:02X}"),
        code_point @ ..=0xffff => format!("\\u{code_point:04X}"),
        code_point => format!("\\U{code_point:08X}"),
    }
}

impl YamlWriter<'_, '_> {
    /// Appends `text`, which can contain a line break only as its last character.
    fn push_str(&mut self, text: &str) {
        self.output.text.push_str(text);
        self.column = if text.ends_with('\n') { 0 } else { self.column + text.chars().count() };
    }

    /// Pads with spaces to the column `indent`, on a new line if the current one is already longer.
    fn start_line(&mut self, indent: usize) -> CallResult<()> {
        if self.column > indent {
            self.push_str("\n");
        }
        self.push_str(&" ".repeat(indent - self.column));
        self.call.check_result_size_limit(self.output.text.len() / Value::BYTES_PER_NODE)
    }

    fn write_node(&mut self, value: &Value, collection_origin: &Origin, indent: usize) -> CallResult<()> {
        let origin = value.origin.clone().with_enclosing_value_origin(collection_origin);
        match &value.kind {
            ValueKind::Sequence(sequence) if !sequence.items.is_empty() => {
                for item in &sequence.items {
                    self.write_with_indicator("- ", item, &origin, indent)?;
                }
            }
            ValueKind::Mapping(mapping) if !mapping.entries().is_empty() => {
                for entry in mapping.entries() {
                    self.write_entry(&entry.to_key_value(), &entry.value, &origin, indent)?;
                }
            }
            _ => self.write_leaf(value, collection_origin, indent.max(INDENT_WIDTH))?,
        }
        Ok(())
    }

    /// Writes a scalar or an empty collection.
    fn write_leaf(&mut self, value: &Value, collection_origin: &Origin, indent: usize) -> CallResult<()> {
        let start = self.output.text.len();
        match value.as_str() {
            Some(text) if is_block_scalar(text) => self.write_block_scalar(text, indent)?,
            Some(text) => self.write_quoted_scalar(text, Some(indent))?,
            None => self.push_str(&value.to_json().unwrap_or_default()),
        }
        self.output.record_value_range(value, collection_origin, start);
        Ok(())
    }

    /// Writes `value` after `indicator`, which is `- `, `? ` or `: `.
    fn write_with_indicator(
        &mut self,
        indicator: &str,
        value: &Value,
        collection_origin: &Origin,
        indent: usize,
    ) -> CallResult<()> {
        self.start_line(indent)?;
        self.push_str(indicator);
        self.write_node(value, collection_origin, indent + INDENT_WIDTH)
    }

    fn write_entry(&mut self, key: &Value, value: &Value, collection_origin: &Origin, indent: usize) -> CallResult<()> {
        let simple_key = key.as_str().filter(|name| name.len() <= MAX_SIMPLE_KEY_BYTES && !name.contains(['\n', '\r']));
        let Some(name) = simple_key else {
            self.write_with_indicator("? ", key, collection_origin, indent)?;
            return self.write_with_indicator(": ", value, collection_origin, indent);
        };
        self.start_line(indent)?;
        let start = self.output.text.len();
        self.write_quoted_scalar(name, None)?;
        self.output.record_value_range(key, collection_origin, start);
        let has_elements = value.get_depth() > 0;
        self.push_str(if has_elements { ":" } else { ": " });
        // The `-` of each item is aligned with the key.
        let value_indent = if has_elements && value.as_sequence().is_some() { indent } else { indent + INDENT_WIDTH };
        self.write_node(value, collection_origin, value_indent)
    }

    fn write_block_scalar(&mut self, text: &str, indent: usize) -> CallResult<()> {
        // Leading whitespace requires an explicit indentation indicator.
        self.push_str(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        // The chomping indicator preserves the number of trailing line breaks.
        self.push_str(match text.strip_suffix('\n') {
            None => "-\n",
            Some(content) if content.is_empty() || content.ends_with('\n') => "+\n",
            Some(_) => "\n",
        });
        for line in text.split_inclusive('\n') {
            self.start_line(if line == "\n" { 0 } else { indent })?;
            self.push_str(line);
        }
        Ok(())
    }

    /// Writes `text` in double quotes. Long lines are folded and continue at `fold_indent`, unless that is `None`.
    fn write_quoted_scalar(&mut self, text: &str, fold_indent: Option<usize>) -> CallResult<()> {
        self.push_str("\"");
        for (offset, character) in text.char_indices() {
            let is_fold_point =
                character == ' ' && offset > 0 && offset + 1 < text.len() && !text[..offset].ends_with(' ');
            if is_fold_point
                && self.column > FOLD_COLUMN
                && let Some(indent) = fold_indent
            {
                self.push_str("\n");
                self.start_line(indent)?;
                // The backslash keeps a second space from being read as indentation.
                if text[offset + 1..].starts_with(' ') {
                    self.push_str("\\");
                }
            } else if let Some(escape) = get_short_escape(character) {
                self.push_str(escape);
            } else if is_printable(character) {
                self.push_str(character.encode_utf8(&mut [0; 4]));
            } else {
                self.push_str(&format_hex_escape(character));
            }
        }
        self.push_str("\"");
        Ok(())
    }
}
