//! Values that cannot be determined from the code, and what is still known about them.

use super::{SymbolId, Type, UnknownKind, UnknownReason, Value, ValueKind};
use crate::source::Str;

/// An unknown value, with its reason and the constraints that are known to hold for it.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub reason: UnknownReason,
    pub symbol_id: SymbolId,
    pub ty: Type,
    pub is_never_null: bool,
    /// For a string, its minimum length in characters.
    pub min_length: usize,
    /// For a partially known string, the known strings and unknowns that it is the concatenation of.
    pub segments: Vec<Value>,
    /// For the instances of a block with an unknown `count` or `for_each`, the one instance that is evaluated in place
    /// of them all, with an unknown `count.index` or `each`.
    pub representative_instance: Option<Value>,
    /// For the result of encoding a partially known value, as in `jsonencode(x)`, the function name and `x`.
    pub encoder_name_and_argument: Option<(&'static str, Value)>,
    /// For a placeholder that another tool replaces before Terraform runs, such as `{{ name }}`, its source text.
    pub placeholder_text: Option<Str>,
}

impl Unknown {
    /// Returns an unknown of type `ty` with `reason` and `symbol_id`, and no other constraint.
    pub fn new(reason: UnknownReason, symbol_id: SymbolId, ty: Type) -> Self {
        Self {
            reason,
            symbol_id,
            ty,
            is_never_null: false,
            min_length: 0,
            segments: Vec::new(),
            representative_instance: None,
            encoder_name_and_argument: None,
            placeholder_text: None,
        }
    }

    /// Returns an untyped unknown with `reason` that is not provably equal to any other.
    pub fn new_unique(reason: UnknownReason) -> Self {
        Self::new(reason, SymbolId::new_unique(), Type::Any)
    }

    /// Returns an unknown of type `ty` that represents the result of the pure `operation` on `operands`.
    ///
    /// Its `reason` is that of the first unknown operand. If every operand is known, `reason` says that poolint does
    /// not evaluate the function `operation`.
    pub fn from_operation(operation: &str, operands: &[Value], ty: Type) -> Self {
        let reason = operands
            .iter()
            .find_map(Value::find_unknown_reason)
            .unwrap_or_else(|| UnknownReason::new(UnknownKind::Function, operation));
        let is_never_null = ty != Type::Any;
        Self { is_never_null, ..Self::new(reason, SymbolId::from_operation(operation, operands), ty) }
    }

    /// Returns the concatenation of the strings `parts`, of which at least one is unknown.
    pub fn from_concatenation(parts: &[Value]) -> Self {
        let mut segments: Vec<Value> = Vec::new();
        for part in parts {
            match part.as_unknown() {
                Some(unknown) if !unknown.segments.is_empty() => segments.extend_from_slice(&unknown.segments),
                _ => segments.push(part.clone()),
            }
        }
        segments.retain(|segment| segment.as_str().is_none_or(|text| !text.is_empty()));
        if let [only_segment] = segments.as_slice()
            && let Some(unknown) = only_segment.as_unknown()
        {
            return Self { ty: Type::String, is_never_null: true, ..Self::clone(unknown) };
        }
        let min_lengths = segments.iter().map(|segment| match &segment.kind {
            ValueKind::String(text) => text.chars().count(),
            ValueKind::Unknown(unknown) => unknown.min_length,
            _ => 0,
        });
        let min_length = min_lengths.sum();
        let result = Self::from_operation("template", &segments, Type::String);
        Self { min_length, segments, ..result }
    }

    /// Returns `false` if the minimum length, known prefix or known suffix rules out that the unknown equals `text`.
    pub fn may_equal_string(&self, text: &str) -> bool {
        let prefix = self.segments.first().and_then(Value::as_str);
        let suffix = self.segments.last().and_then(Value::as_str);
        text.chars().count() >= self.min_length
            && prefix.is_none_or(|prefix| text.starts_with(prefix.as_str()))
            && suffix.is_none_or(|suffix| text.ends_with(suffix.as_str()))
    }
}
