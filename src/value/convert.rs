//! Terraform's type conversions. A converted value keeps its origin.

use ecow::eco_format;

use super::{
    ConditionalValue, DroppedKeys, Mapping, MappingEntry, MappingKind, Number, ObjectField, Origin, Sequence,
    SequenceKind, SymbolId, Type, Unknown, Value, ValueKind, unify_types,
};
use crate::source::{Span, Str};

/// The reason why a value cannot be converted to a type.
#[derive(Debug)]
pub(crate) struct ConversionError {
    pub message: Str,
    /// The innermost value that does not conform to its type.
    pub value: Box<Value>,
}

impl ConversionError {
    fn new(value: &Value, message: Str) -> Self {
        Self { message, value: Box::new(value.clone()) }
    }

    fn new_type_mismatch(value: &Value, target_type: &Type) -> Self {
        Self::new(value, eco_format!("{target_type} is required, but the value is {}", value.format_description()))
    }
}

type ConversionResult<T = Value> = Result<T, ConversionError>;

/// Converts `value` to `target_type`. The defaults of `optional()` attributes are not applied.
pub(crate) fn convert_value(value: &Value, target_type: &Type) -> ConversionResult {
    TypeConverter { type_span: None, outermost_value_origin: &value.origin }.convert_value(value, target_type)
}

/// Converts `value` to `target_type`, the type constraint of a variable at `type_span`. Applies the defaults of
/// `optional()` attributes, and records each dropped undeclared attribute in the origin of its object.
pub(crate) fn convert_to_declared_type(value: &Value, target_type: &Type, type_span: Span) -> ConversionResult {
    TypeConverter { type_span: Some(type_span), outermost_value_origin: &value.origin }
        .convert_value(value, target_type)
}

struct TypeConverter<'o> {
    /// The span of the variable's type constraint, or `None` if the conversion is not for a variable.
    type_span: Option<Span>,
    /// The origin of the outermost value.
    outermost_value_origin: &'o Origin,
}

impl TypeConverter<'_> {
    fn convert_value(&self, value: &Value, target_type: &Type) -> ConversionResult {
        let kind = match (&value.kind, target_type) {
            (_, Type::Any)
            | (ValueKind::Bool(_), Type::Bool)
            | (ValueKind::Number(_), Type::Number)
            | (ValueKind::String(_), Type::String)
            | (ValueKind::Instance(_), Type::Object(_) | Type::Map(_)) => return Ok(value.clone()),
            (ValueKind::Null(_), _) => ValueKind::Null(target_type.clone()),
            (ValueKind::Unknown(unknown), _) if unknown.ty == *target_type => return Ok(value.clone()),
            (ValueKind::Unknown(unknown), _) => convert_unknown(unknown, target_type).into(),
            (ValueKind::Conditional(conditional), _) => {
                return self.convert_conditional(value, conditional, target_type);
            }
            (ValueKind::Bool(boolean), Type::String) => ValueKind::String(eco_format!("{boolean}")),
            (ValueKind::Number(number), Type::String) => ValueKind::String(eco_format!("{number}")),
            (ValueKind::String(text), Type::Number) if let Some(number) = Number::parse(text) => number.into(),
            (ValueKind::String(text), Type::Bool) if matches!(text.as_str(), "true" | "1") => true.into(),
            (ValueKind::String(text), Type::Bool) if matches!(text.as_str(), "false" | "0") => false.into(),
            (ValueKind::Sequence(sequence), Type::List(element_type)) => {
                let (element_type, items) =
                    self.convert_elements(value, sequence.items.iter(), sequence.get_element_type(), element_type)?;
                Sequence::new(SequenceKind::List(element_type), items, sequence.find_unknown_length_or_order_reason())
                    .into()
            }
            (ValueKind::Sequence(sequence), Type::Set(element_type)) => {
                let (element_type, items) =
                    self.convert_elements(value, sequence.items.iter(), sequence.get_element_type(), element_type)?;
                Sequence::new(SequenceKind::Set(element_type), items, sequence.unknown_remainder.clone()).into()
            }
            (ValueKind::Sequence(sequence), Type::Tuple(_)) if sequence.unknown_remainder.is_some() => {
                Unknown::from_operation("tuple", std::slice::from_ref(value), target_type.clone()).into()
            }
            (ValueKind::Sequence(sequence), Type::Tuple(item_types)) if sequence.items.len() == item_types.len() => {
                let items = sequence.items.iter().zip(item_types.iter()).map(|(item, ty)| self.convert_value(item, ty));
                Sequence::new_tuple(items.collect::<ConversionResult<_>>()?).into()
            }
            (ValueKind::Mapping(mapping), Type::Map(element_type)) => {
                self.convert_to_map(value, mapping, element_type)?.into()
            }
            (ValueKind::Mapping(mapping), Type::Object(fields)) => {
                let entries = fields.iter().map(|field| self.convert_attribute(value, mapping, field));
                let object = Mapping::new_object(entries.collect::<ConversionResult<_>>()?);
                return Ok(Value::new(object, self.record_dropped_keys(&value.origin, mapping, fields)));
            }
            _ => return Err(ConversionError::new_type_mismatch(value, target_type)),
        };
        Ok(Value::new(kind, value.origin.clone()))
    }

    /// Converts both branches of `conditional`, the content of `value`. If only one fails, the result is unknown.
    fn convert_conditional(
        &self,
        value: &Value,
        conditional: &ConditionalValue,
        target_type: &Type,
    ) -> ConversionResult {
        let true_result = self.convert_value(&conditional.if_true, target_type);
        let false_result = self.convert_value(&conditional.if_false, target_type);
        match (true_result, false_result) {
            (Ok(if_true), Ok(if_false)) => {
                Ok(Value::new_conditional(&conditional.condition, &if_true, &if_false, value.origin.clone()))
            }
            (Err(error), Err(_)) => Err(error),
            _ => self.convert_value(&value.widen_to_unknown(), target_type),
        }
    }

    /// Converts `mapping`, the content of `value`, to a map of `element_type`.
    fn convert_to_map(&self, value: &Value, mapping: &Mapping, element_type: &Type) -> ConversionResult<Mapping> {
        let elements = mapping.entries().iter().map(|entry| &entry.value);
        let (element_type, elements) =
            self.convert_elements(value, elements, mapping.get_element_type(), element_type)?;
        let entries = mapping.entries().iter().zip(elements).map(|(entry, element)| entry.with_value(element));
        Ok(Mapping::new(MappingKind::Map(element_type), entries.collect(), mapping.unknown_remainder.clone()))
    }

    /// Converts the `elements` of `collection` from `source_type`, which is `None` for a tuple or an object, to
    /// `target_type`. Returns them with their element type, in which each `any` is resolved by unification.
    fn convert_elements<'v>(
        &self,
        collection: &Value,
        elements: impl Iterator<Item = &'v Value>,
        source_type: Option<&Type>,
        target_type: &Type,
    ) -> ConversionResult<(Type, Vec<Value>)> {
        let elements: Vec<Value> =
            elements.map(|element| self.convert_value(element, target_type)).collect::<ConversionResult<_>>()?;
        if let Some(source_type) = source_type
            && *target_type == Type::Any
        {
            return Ok((source_type.clone(), elements));
        }
        if elements.is_empty() || !target_type.contains_any_type() {
            return Ok((target_type.clone(), elements));
        }
        match unify_types(&elements.iter().map(Value::get_type).collect::<Vec<_>>()) {
            Some(unified_type) => {
                let results = elements.iter().map(|element| convert_value(element, &unified_type));
                let elements = results.collect::<ConversionResult<_>>()?;
                Ok((unified_type, elements))
            }
            None if collection.is_known() => {
                Err(ConversionError::new(collection, "all elements of the collection must have the same type".into()))
            }
            None => Ok((Type::Any, elements)),
        }
    }

    /// Returns the attribute `field` of `mapping`, the content of `object`, converted to the type of `field`.
    fn convert_attribute(
        &self,
        object: &Value,
        mapping: &Mapping,
        field: &ObjectField,
    ) -> ConversionResult<MappingEntry> {
        let default = if self.type_span.is_some() { field.default.as_ref() } else { None };
        let entry = match (mapping.get_entry(&field.name), &mapping.unknown_remainder, default) {
            (Some(entry), _, Some(default)) => entry.with_value(replace_null_with_default(&entry.value, default)),
            (Some(entry), _, None) => entry.clone(),
            (None, Some(reason), _) => {
                let unknown = Value::new(Unknown::new_unique(reason.clone()), object.origin.clone());
                MappingEntry::new(field.name.clone(), unknown)
            }
            (None, None, Some(default)) => MappingEntry::new(field.name.clone(), default.clone()),
            (None, None, None) => {
                return Err(ConversionError::new(object, eco_format!("attribute `{}` is required", field.name)));
            }
        };
        Ok(MappingEntry { value: self.convert_value(&entry.value, &field.ty)?, ..entry })
    }

    /// Returns `object_origin`, extended with the non-null keys of `mapping` that are not among the sorted `fields`.
    fn record_dropped_keys(&self, object_origin: &Origin, mapping: &Mapping, fields: &[ObjectField]) -> Origin {
        let Some(type_span) = self.type_span else { return object_origin.clone() };
        let is_declared = |key: &Str| fields.binary_search_by(|field| field.name.cmp(key)).is_ok();
        let dropped_entries =
            mapping.entries().iter().filter(|entry| !is_declared(&entry.key) && !entry.value.is_null());
        let keys: Vec<_> = dropped_entries.map(|entry| (entry.key.clone(), entry.key_origin.clone())).collect();
        if keys.is_empty() {
            return object_origin.clone();
        }
        object_origin.clone().with_dropped_keys(DroppedKeys {
            keys,
            declared_keys: fields.iter().map(|field| field.name.clone()).collect(),
            type_span,
            object_origin: object_origin.clone(),
            outermost_value_origin: self.outermost_value_origin.clone(),
        })
    }
}

fn convert_unknown(unknown: &Unknown, target_type: &Type) -> Unknown {
    let segments = if *target_type == Type::String { unknown.segments.clone() } else { Vec::new() };
    // Conversion to a set sorts and deduplicates the elements, so the result is a different value.
    let becomes_set = matches!(target_type, Type::Set(_)) && !matches!(unknown.ty, Type::Set(_));
    let symbol_id = if becomes_set { SymbolId::from_key(("set", unknown.symbol_id)) } else { unknown.symbol_id };
    Unknown { ty: target_type.clone(), segments, symbol_id, ..unknown.clone() }
}

/// Returns `value` with `default` in place of null. The default of an `optional()` attribute applies to an explicit
/// null too.
fn replace_null_with_default(value: &Value, default: &Value) -> Value {
    if default.is_null() {
        return value.clone();
    }
    match &value.kind {
        ValueKind::Null(_) => default.clone(),
        ValueKind::Conditional(conditional) => {
            let kind = conditional.map_branches(|branch| replace_null_with_default(branch, default));
            Value::new(kind, value.origin.clone())
        }
        _ => value.clone(),
    }
}
