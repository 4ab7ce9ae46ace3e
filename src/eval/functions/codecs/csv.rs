//! `csvdecode`. The origin of each field is its row.
//!
//! A template placeholder is text that another tool replaces before Terraform runs, such as `{{ name }}`.

use csv::{Reader, ReaderBuilder, StringRecord};
use ecow::eco_format;

use super::decoder_input::DecoderInput;
use crate::eval::functions::call_context::CallContext;
use crate::eval::functions::signature::CallResult;
use crate::value::{Mapping, MappingEntry, Origin, Sequence, Value};

/// Implements `csvdecode` for `call`.
pub(super) fn call_csvdecode(call: &CallContext) -> CallResult {
    let text = call.get_string(0)?;
    // The `csv` crate ends a row at a CR without LF, but Go does not.
    if text.lines().any(|line| line.strip_suffix('\r').unwrap_or(line).contains('\r')) {
        return Ok(call.make_unknown());
    }
    let input = DecoderInput::new(call);
    let mut reader = ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    let (column_names, header_origin) = read_row(&mut reader, &input)?.ok_or("missing header line")?;
    // `header` is a row object that maps each column name to itself. It provides the type of a row, and an estimate of
    // the size of a row.
    let header = build_row_object(call, &column_names, &column_names, header_origin);
    if header.as_mapping().is_some_and(|mapping| mapping.entries().len() < column_names.len()) {
        return Err(eco_format!("duplicate column name among the {} columns", column_names.len()).into());
    }
    let mut rows = Vec::new();
    while let Some((fields, origin)) = read_row(&mut reader, &input)? {
        call.check_result_size_limit((rows.len() + 1) * header.get_node_count() as usize)?;
        rows.push(build_row_object(call, &column_names, &fields, origin));
    }
    Ok(call.make_value(Sequence::new_list(header.get_type(), rows)))
}

/// Returns the fields and the origin of the next row of `reader`, which reads the text of `input`.
fn read_row(reader: &mut Reader<&[u8]>, input: &DecoderInput) -> CallResult<Option<(StringRecord, Origin)>> {
    let start = reader.position().byte() as usize;
    let mut fields = StringRecord::new();
    if !reader.read_record(&mut fields).map_err(|_| "CSV parse error: a row has the wrong number of fields")? {
        return Ok(None);
    }
    let row_text = input.text.get(start..reader.position().byte() as usize).unwrap_or_default();
    let trimmed_start = start + row_text.len() - row_text.trim_start().len();
    Ok(Some((fields, input.find_origin(trimmed_start..trimmed_start + row_text.trim().len()))))
}

fn build_row_object(call: &CallContext, column_names: &StringRecord, fields: &StringRecord, origin: Origin) -> Value {
    let entries = column_names.iter().zip(fields).map(|(column_name, field)| {
        let value = Value::new(field.replace("\r\n", "\n"), origin.clone());
        MappingEntry::new(column_name, call.evaluator.replace_template_placeholders_with_unknowns(value))
    });
    Value::new(Mapping::new_object(entries.collect()), origin)
}
