//! Terraform's values, extended with reasons for unknowns, conditional values, instance references and origins.
//!
//! An unknown is never treated as null, empty or false. A result that depends on one is `None` or another unknown.

mod collection;
mod conditional;
mod convert;
mod diagnostic;
mod equality;
mod marks;
mod number;
mod origin;
mod placeholders;
mod provenance;
mod render;
mod set_order;
mod symbol_id;
mod types;
mod unify;
mod unknown;
mod unknown_reason;

use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::source::Str;

pub(crate) use collection::{Mapping, MappingEntry, MappingKind, Sequence, SequenceKind};
pub(crate) use conditional::{ConditionalValue, MAX_BRANCHES};
pub(crate) use convert::{ConversionError, convert_to_declared_type, convert_value};
pub(crate) use diagnostic::{EvalDiagnostic, EvalDiagnosticKind};
pub(crate) use marks::Marks;
pub(crate) use number::Number;
pub(crate) use origin::{DroppedKeys, Origin, Reference, ReferenceKind};
pub(crate) use placeholders::{
    find_sample_placeholders, find_template_placeholders, is_underscore_placeholder, iter_angle_placeholders,
};
pub(crate) use render::REDACTED;
pub(crate) use symbol_id::SymbolId;
pub(crate) use types::{ObjectField, Type};
pub(crate) use unify::unify_types;
pub(crate) use unknown::Unknown;
pub(crate) use unknown_reason::{UnknownKind, UnknownReason};

/// The result of evaluating an expression, and where it came from. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Value {
    pub kind: ValueKind,
    pub origin: Origin,
}

/// The data of a [`Value`].
#[derive(Clone, Debug)]
pub enum ValueKind {
    /// A null of the given type. The literal `null` has [`Type::Any`].
    Null(Type),
    Bool(bool),
    Number(Number),
    String(Str),
    /// A tuple, list or set.
    Sequence(Arc<Sequence>),
    /// An object or map.
    Mapping(Arc<Mapping>),
    Unknown(Arc<Unknown>),
    /// One of two values, selected by an unknown condition.
    Conditional(Arc<ConditionalValue>),
    /// An instance of a resource or module, whose attributes are evaluated on demand.
    Instance(InstanceRef),
}

/// A reference to a resource instance or a module instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstanceRef {
    Resource(ResourceId),
    Module(ModuleId),
}

/// Identifies an instance of a resource or data source within one evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourceId(pub u32);

/// Identifies an instance of a module within one evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(pub u32);

impl Value {
    /// Returns a value of `kind` with `origin`.
    pub fn new(kind: impl Into<ValueKind>, origin: Origin) -> Self {
        Self { kind: kind.into(), origin }
    }

    /// Returns an untyped null with `origin`.
    pub fn new_null(origin: Origin) -> Self {
        Self::new(ValueKind::Null(Type::Any), origin)
    }

    /// Returns `true` if the value is known to be null.
    pub fn is_null(&self) -> bool {
        matches!(self.kind, ValueKind::Null(_))
    }

    /// Returns `true` if the value is known to be null, an empty string or an empty collection.
    pub fn is_empty(&self) -> bool {
        match &self.kind {
            ValueKind::Null(_) => true,
            ValueKind::String(text) => text.is_empty(),
            ValueKind::Sequence(sequence) => sequence.items.is_empty() && sequence.unknown_remainder.is_none(),
            ValueKind::Mapping(mapping) => mapping.entries().is_empty() && mapping.unknown_remainder.is_none(),
            _ => false,
        }
    }

    /// Returns the content of a known bool.
    pub fn as_bool(&self) -> Option<bool> {
        if let ValueKind::Bool(boolean) = self.kind { Some(boolean) } else { None }
    }

    /// Returns the content of a known number.
    pub fn as_number(&self) -> Option<&Number> {
        if let ValueKind::Number(number) = &self.kind { Some(number) } else { None }
    }

    /// Returns the content of a known string.
    pub fn as_str(&self) -> Option<&Str> {
        if let ValueKind::String(text) = &self.kind { Some(text) } else { None }
    }

    /// Returns the content of a tuple, list or set.
    pub fn as_sequence(&self) -> Option<&Sequence> {
        if let ValueKind::Sequence(sequence) = &self.kind { Some(sequence) } else { None }
    }

    /// Returns the content of an object or map.
    pub fn as_mapping(&self) -> Option<&Mapping> {
        if let ValueKind::Mapping(mapping) = &self.kind { Some(mapping) } else { None }
    }

    /// Returns the content of an unknown, or `None` for any other value, including a conditional one.
    pub fn as_unknown(&self) -> Option<&Arc<Unknown>> {
        if let ValueKind::Unknown(unknown) = &self.kind { Some(unknown) } else { None }
    }

    /// Returns `true` if the value contains no unknown, conditional value or instance reference at any depth.
    pub fn is_known(&self) -> bool {
        self.get_summary().is_known
    }

    /// Returns the approximate number of nodes in the value, which measures the cost of traversing it. A shared
    /// element counts once for each occurrence.
    pub fn get_node_count(&self) -> u32 {
        self.get_summary().node_count
    }

    /// Returns the nesting depth of the value, which is 0 for a scalar.
    pub fn get_depth(&self) -> u16 {
        self.get_summary().depth
    }

    /// Returns the reason for the first unknown in the value, or `None` if the value is fully known.
    pub fn find_unknown_reason(&self) -> Option<UnknownReason> {
        if self.is_known() {
            return None;
        }
        match &self.kind {
            ValueKind::Unknown(unknown) => Some(unknown.reason.clone()),
            ValueKind::Conditional(conditional) => Some(conditional.condition.reason.clone()),
            ValueKind::Sequence(sequence) => {
                sequence.unknown_remainder.clone().or_else(|| sequence.items.iter().find_map(Self::find_unknown_reason))
            }
            ValueKind::Mapping(mapping) => mapping
                .unknown_remainder
                .clone()
                .or_else(|| mapping.entries().iter().find_map(|entry| entry.value.find_unknown_reason())),
            // An instance reference. The string is hashed into the fingerprints that identify findings in a baseline,
            // so it must not change.
            _ => Some(UnknownReason::new(UnknownKind::Computed, "a resource's attributes")),
        }
    }

    /// Returns the value with `transform` applied to its origin and, for a conditional value, to that of each branch.
    pub fn map_origin(self, transform: &impl Fn(Origin) -> Origin) -> Self {
        let kind = match self.kind {
            ValueKind::Conditional(conditional) => {
                conditional.map_branches(|branch| branch.clone().map_origin(transform))
            }
            kind => kind,
        };
        Self { kind, origin: transform(self.origin) }
    }

    /// Returns a copy whose origin records that it was read from a collection with `collection_origin`.
    pub fn with_enclosing_value_origin(&self, collection_origin: &Origin) -> Self {
        self.clone().map_origin(&|origin| origin.with_enclosing_value_origin(collection_origin))
    }
}

impl From<bool> for ValueKind {
    fn from(boolean: bool) -> Self {
        Self::Bool(boolean)
    }
}

impl From<Number> for ValueKind {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for ValueKind {
    fn from(count: usize) -> Self {
        Self::Number(Number::from(count as i64))
    }
}

impl From<Str> for ValueKind {
    /// Normalizes `text` to Unicode NFC, as Terraform does with every string.
    fn from(text: Str) -> Self {
        Self::String(if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() })
    }
}

impl From<&str> for ValueKind {
    fn from(text: &str) -> Self {
        Str::from(text).into()
    }
}

impl From<String> for ValueKind {
    fn from(text: String) -> Self {
        Str::from(text).into()
    }
}

impl From<Sequence> for ValueKind {
    fn from(sequence: Sequence) -> Self {
        Self::Sequence(Arc::new(sequence))
    }
}

impl From<Mapping> for ValueKind {
    fn from(mapping: Mapping) -> Self {
        Self::Mapping(Arc::new(mapping))
    }
}

impl From<Unknown> for ValueKind {
    fn from(unknown: Unknown) -> Self {
        Self::Unknown(Arc::new(unknown))
    }
}
