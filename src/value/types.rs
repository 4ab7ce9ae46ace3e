//! Terraform's types and type constraints.

use std::fmt;
use std::sync::Arc;

use super::{MappingKind, SequenceKind, Value, ValueKind, unify_types};
use crate::source::Str;

/// The type of a value, or a type constraint.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// As a constraint, `any`. As the type of a value, a type that is not known.
    Any,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<Vec<Type>>),
    /// The attributes are sorted by name.
    Object(Arc<Vec<ObjectField>>),
}

/// An attribute of an object type. Equality ignores `default`.
#[derive(Clone, Debug)]
pub struct ObjectField {
    pub name: Str,
    pub ty: Type,
    /// The default of an `optional()` attribute, which may be null. `None` for a required attribute.
    pub default: Option<Value>,
}

impl ObjectField {
    /// Returns a required attribute called `name` of type `ty`.
    pub(super) fn new_required(name: Str, ty: Type) -> Self {
        Self { name, ty, default: None }
    }
}

impl PartialEq for ObjectField {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.ty == other.ty
    }
}

impl Type {
    /// Returns `list(element_type)`.
    pub fn new_list(element_type: Self) -> Self {
        Self::List(Arc::new(element_type))
    }

    /// Returns `set(element_type)`.
    pub fn new_set(element_type: Self) -> Self {
        Self::Set(Arc::new(element_type))
    }

    /// Returns `map(element_type)`.
    pub fn new_map(element_type: Self) -> Self {
        Self::Map(Arc::new(element_type))
    }

    /// Returns `true` for `bool`, `number` and `string`.
    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// Returns `true` if the type is [`Self::Any`], or contains it at any depth.
    pub fn contains_any_type(&self) -> bool {
        *self == Self::Any || self.collect_element_types().into_iter().any(Self::contains_any_type)
    }

    /// Returns the attribute `name` of an object type.
    pub fn get_field(&self, name: &str) -> Option<&ObjectField> {
        let Self::Object(fields) = self else { return None };
        fields.binary_search_by(|field| field.name.as_str().cmp(name)).ok().map(|index| &fields[index])
    }

    /// Returns `true` if some value of this type can be converted to `target_type`.
    pub(super) fn may_convert_to(&self, target_type: &Self) -> bool {
        match (self, target_type) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Tuple(_) | Self::List(_) | Self::Set(_), Self::List(element_type) | Self::Set(element_type))
            | (Self::Object(_) | Self::Map(_), Self::Map(element_type)) => {
                self.collect_element_types().into_iter().all(|source_type| source_type.may_convert_to(element_type))
            }
            (Self::Tuple(source_types), Self::Tuple(target_types)) => {
                source_types.len() == target_types.len()
                    && source_types
                        .iter()
                        .zip(target_types.iter())
                        .all(|(source, target)| source.may_convert_to(target))
            }
            (Self::Object(_), Self::Object(target_fields)) => target_fields.iter().all(|target_field| {
                self.get_field(&target_field.name).is_some_and(|field| field.ty.may_convert_to(&target_field.ty))
            }),
            (Self::Map(element_type), Self::Object(target_fields)) => {
                target_fields.iter().all(|target_field| element_type.may_convert_to(&target_field.ty))
            }
            (Self::String, Self::Bool | Self::Number) | (Self::Bool | Self::Number, Self::String) => true,
            _ => self == target_type,
        }
    }

    /// Returns the element type of a collection type, or the type of each element or attribute of a structural type.
    pub(super) fn collect_element_types(&self) -> Vec<&Self> {
        match self {
            Self::List(element_type) | Self::Set(element_type) | Self::Map(element_type) => vec![element_type],
            Self::Tuple(item_types) => item_types.iter().collect(),
            Self::Object(fields) => fields.iter().map(|field| &field.ty).collect(),
            _ => Vec::new(),
        }
    }
}

/// Formats the kind of the type with its indefinite article, for use in a message.
impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Any => "a value",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) | Self::Tuple(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Object(_) => "an object",
        })
    }
}

impl Value {
    /// Returns the type of the value, or [`Type::Any`] if that is not known.
    pub fn get_type(&self) -> Type {
        match &self.kind {
            ValueKind::Null(ty) => ty.clone(),
            ValueKind::Bool(_) => Type::Bool,
            ValueKind::Number(_) => Type::Number,
            ValueKind::String(_) => Type::String,
            ValueKind::Unknown(unknown) => unknown.ty.clone(),
            ValueKind::Conditional(conditional) => {
                unify_types(&[conditional.if_true.get_type(), conditional.if_false.get_type()]).unwrap_or(Type::Any)
            }
            ValueKind::Instance(_) => Type::Any,
            ValueKind::Sequence(sequence) => match &sequence.kind {
                SequenceKind::List(element_type) => Type::new_list(element_type.clone()),
                SequenceKind::Set(element_type) => Type::new_set(element_type.clone()),
                SequenceKind::Tuple if sequence.unknown_remainder.is_some() => Type::Any,
                SequenceKind::Tuple => Type::Tuple(Arc::new(sequence.items.iter().map(Self::get_type).collect())),
            },
            ValueKind::Mapping(mapping) => match &mapping.kind {
                MappingKind::Map(element_type) => Type::new_map(element_type.clone()),
                MappingKind::Object if mapping.unknown_remainder.is_some() => Type::Any,
                MappingKind::Object => {
                    let entries = mapping.entries().iter();
                    let fields =
                        entries.map(|entry| ObjectField::new_required(entry.key.clone(), entry.value.get_type()));
                    Type::Object(Arc::new(fields.collect()))
                }
            },
        }
    }
}
