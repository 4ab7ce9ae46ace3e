//! Functions on objects and maps.
//!
//! A template placeholder is text that another tool replaces before Terraform runs, such as `{{ name }}`.

use std::collections::BTreeMap;

use ecow::eco_format;

use super::call_context::CallContext;
use super::signature::{ANY_VALUE, CallResult, Function, POSSIBLY_UNKNOWN_STRING, Parameter, SignatureType};
use crate::source::Str;
use crate::value::{
    Mapping, MappingEntry, MappingKind, Marks, Origin, Sequence, SequenceKind, Type, Unknown, Value, ValueKind,
    convert_value,
};

const POSSIBLY_UNKNOWN_MAPPING: Parameter = SignatureType::Mapping.allow_unknown();

/// The signatures of the functions on objects and maps.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("keys", &[POSSIBLY_UNKNOWN_MAPPING], SignatureType::Sequence, call_keys),
    Function::new("values", &[POSSIBLY_UNKNOWN_MAPPING], SignatureType::Sequence, call_values),
    Function::new(
        "zipmap",
        &[SignatureType::StringList.require_known_shape(), SignatureType::Sequence.allow_unknown()],
        SignatureType::Mapping,
        call_zipmap,
    ),
    Function::new("transpose", &[SignatureType::Mapping.require_known()], SignatureType::Mapping, call_transpose),
    Function::new("lookup", &[POSSIBLY_UNKNOWN_MAPPING, POSSIBLY_UNKNOWN_STRING], SignatureType::Any, call_lookup)
        .with_optional(ANY_VALUE)
        .without_first_argument_traversal(),
    Function::new("merge", &[], SignatureType::Mapping, call_merge)
        .with_variadic(POSSIBLY_UNKNOWN_MAPPING.allow_null()),
];

/// Returns the entries that `value` is known to have, which are none unless it is an object or a map.
fn get_known_entries(value: &Value) -> &[MappingEntry] {
    value.as_mapping().map_or(&[], Mapping::entries)
}

fn call_keys(call: &CallContext) -> CallResult {
    let map = &call.arguments[0];
    let Some(mapping) = map.as_mapping() else { return Ok(call.make_unknown()) };
    let keys = mapping
        .entries()
        .iter()
        .map(|entry| call.evaluator.replace_template_placeholders_with_unknowns(entry.to_key_value()));
    let keys = keys.map(|key| key.with_enclosing_value_origin(&map.origin)).collect();
    let kind = match mapping.kind {
        MappingKind::Object => SequenceKind::Tuple,
        MappingKind::Map(_) => SequenceKind::List(Type::String),
    };
    Ok(call.make_value(Sequence::new(kind, keys, mapping.unknown_remainder.clone())))
}

fn call_values(call: &CallContext) -> CallResult {
    let map = &call.arguments[0];
    let Some(mapping) = map.as_mapping() else { return Ok(call.make_unknown_collection(map)) };
    let values = mapping.entries().iter().map(|entry| entry.value.with_enclosing_value_origin(&map.origin)).collect();
    let kind = match &mapping.kind {
        MappingKind::Object => SequenceKind::Tuple,
        MappingKind::Map(element_type) => SequenceKind::List(element_type.clone()),
    };
    Ok(call.make_value(Sequence::new(kind, values, mapping.unknown_remainder.clone())))
}

fn call_zipmap(call: &CallContext) -> CallResult {
    let keys = call.get_known_items(0);
    let values = &call.arguments[1];
    if let Some(sequence) = values.as_sequence() {
        if sequence.is_set() {
            return Err("the values must be a list or a tuple, not a set".into());
        }
        let (key_count, value_count) = (keys.len(), sequence.items.len());
        if sequence.unknown_remainder.is_none() && key_count != value_count {
            let message = eco_format!("number of keys ({key_count}) does not match number of values ({value_count})");
            return Err(message.into());
        }
    }
    let mut entries = Vec::new();
    let mut unknown_remainder = None;
    for (index, key) in keys.into_iter().enumerate() {
        let value = call.get_item(values, index)?;
        if let Some(name) = key.as_str() {
            entries.push(MappingEntry { key: name.clone(), key_origin: key.origin.clone(), value });
        } else if key.is_null() {
            return Err("a key must not be null".into());
        } else {
            // An unknown key may equal any earlier key, and replace its value.
            entries.clear();
            unknown_remainder = key.find_unknown_reason();
        }
    }
    let element_type = values.as_sequence().and_then(Sequence::get_element_type).cloned();
    let kind = element_type.map_or(MappingKind::Object, MappingKind::Map);
    Ok(call.make_value(Mapping::new(kind, entries, unknown_remainder)))
}

fn call_transpose(call: &CallContext) -> CallResult {
    let list_type = Type::new_list(Type::String);
    let map = convert_value(&call.arguments[0], &Type::new_map(list_type.clone()))?;
    // For each string: the origin of its first occurrence, and the keys of the lists that contain it.
    let mut keys_by_item: BTreeMap<&Str, (Origin, Vec<Value>)> = BTreeMap::new();
    for entry in get_known_entries(&map) {
        for item in &entry.value.as_sequence().ok_or("the map must not contain a null list")?.items {
            let text = item.as_str().ok_or("a list in the map must not contain a null string")?;
            let (_, keys) = keys_by_item
                .entry(text)
                .or_insert_with(|| (item.with_enclosing_value_origin(&map.origin).origin, Vec::new()));
            keys.push(entry.to_key_value().with_enclosing_value_origin(&map.origin));
        }
    }
    let entries = keys_by_item.into_iter().map(|(text, (key_origin, keys))| MappingEntry {
        key: text.clone(),
        key_origin,
        value: call.make_string_list(keys),
    });
    Ok(call.make_value(Mapping::new(MappingKind::Map(list_type), entries.collect(), None)))
}

fn call_lookup(call: &CallContext) -> CallResult {
    let map = &call.arguments[0];
    let key = &call.arguments[1];
    let (Some(mapping), Some(name)) = (map.as_mapping(), key.as_str()) else { return Ok(call.make_unknown()) };
    // A default of the wrong type is an error even if the key exists.
    let default = match call.arguments.get(2) {
        Some(default) => Some(convert_value(default, mapping.get_element_type().unwrap_or(&Type::Any))?),
        None => None,
    };
    match (mapping.get(name), default) {
        (None, _) if mapping.unknown_remainder.is_some() => Ok(call.make_unknown()),
        (None, Some(default)) => {
            let depends_on_empty_default =
                map.origin.has_any_mark(Marks::EMPTY_DEFAULT) || key.origin.has_any_mark(Marks::EMPTY_DEFAULT);
            let default =
                default.with_marks_added(Marks::DEFAULT).propagate_empty_default_mark(depends_on_empty_default);
            Ok(default.with_enclosing_value_origin(&map.origin))
        }
        _ => call.get_index(map, key),
    }
}

fn call_merge(call: &CallContext) -> CallResult {
    let mut entries: Vec<MappingEntry> = Vec::new();
    let mut unknown_remainder = None;
    for argument in call.arguments {
        let unknown_keys_reason = match &argument.kind {
            ValueKind::Mapping(mapping) => mapping.unknown_remainder.clone(),
            _ => argument.find_unknown_reason(),
        };
        if let Some(reason) = unknown_keys_reason {
            // An unknown key may override any earlier value. The earlier keys still exist.
            for entry in &mut entries {
                let operands = [entry.to_key_value(), entry.value.clone(), argument.clone()];
                let unknown = Unknown::from_operation("merge", &operands, Type::Any);
                entry.value = call.make_value(Unknown { reason: reason.clone(), ..unknown });
            }
            unknown_remainder = Some(reason);
        }
        let new_entries = get_known_entries(argument).iter();
        entries.extend(
            new_entries.map(|entry| entry.with_value(entry.value.with_enclosing_value_origin(&argument.origin))),
        );
    }
    Ok(call.make_value(Mapping::new(get_merged_kind(call.arguments), entries, unknown_remainder)))
}

/// Returns the kind of `merge(arguments)`: a map if all `arguments` are maps of one type, and otherwise an object.
fn get_merged_kind(arguments: &[Value]) -> MappingKind {
    if let Some(first_type) = arguments.first().map(Value::get_type)
        && let Type::Map(element_type) = &first_type
        && arguments.iter().all(|argument| argument.get_type() == first_type)
    {
        MappingKind::Map(Type::clone(element_type))
    } else {
        MappingKind::Object
    }
}
