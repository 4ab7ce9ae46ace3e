//! The flags on the origin of a value, and the operations that change them throughout a value.

use super::{Mapping, MappingEntry, Origin, Sequence, Unknown, Value, ValueKind};

bitflags::bitflags! {
    /// Flags that describe how a value was produced and how it may be used.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// The value must never be printed.
        const SENSITIVE = 1;
        /// The value depends on the empty default of a root module variable, such as `default = ""`. CI may set such a
        /// variable, so the real value may differ.
        const EMPTY_DEFAULT = 1 << 1;
        /// The value is a default, which applies because nothing sets it explicitly.
        const DEFAULT = 1 << 2;
        /// The value was written as a number literal, even if it was later converted to a string.
        const NUMBER_LITERAL = 1 << 3;
        /// The value is a string that equals the bytes of its span.
        const VERBATIM = 1 << 4;
        /// The value was computed from other values, and is not a literal.
        const COMPUTED = 1 << 5;
        /// The marks that propagate to every value that contains, or is computed from, a marked value.
        const PROPAGATING = Self::SENSITIVE.bits() | Self::EMPTY_DEFAULT.bits();
    }
}

impl Value {
    /// Returns the marks of the value, and the [`Marks::PROPAGATING`] marks of its elements at any depth.
    pub fn get_deep_marks(&self) -> Marks {
        self.origin.marks | self.get_summary().marks
    }

    /// Adds [`Marks::EMPTY_DEFAULT`] if the value is empty and `depends_on_empty_default` is `true`.
    ///
    /// Pass `true` if a variable's empty default caused this value to be selected. For example, if `var.x` has `default
    /// = ""`, then `var.x == "" ? null : var.x` selects `null`, and that `null` gets the mark.
    pub fn propagate_empty_default_mark(self, depends_on_empty_default: bool) -> Self {
        if depends_on_empty_default && self.is_empty() { self.with_marks_added(Marks::EMPTY_DEFAULT) } else { self }
    }

    /// Returns a copy with `marks` added to the value and to its elements at any depth.
    pub fn with_marks_added(&self, marks: Marks) -> Self {
        self.map_marks(&|current_marks| current_marks | marks)
    }

    /// Returns a copy with `marks` removed from the value and from its elements at any depth.
    pub fn with_marks_removed(&self, marks: Marks) -> Self {
        self.map_marks(&|current_marks| current_marks - marks)
    }

    fn map_marks(&self, transform: &impl Fn(Marks) -> Marks) -> Self {
        let transform_origin = |origin: &Origin| {
            let mut origin = origin.clone();
            origin.marks = transform(origin.marks);
            origin
        };
        let changes_sensitivity = || {
            transform(Marks::empty()).contains(Marks::SENSITIVE)
                || !transform(Marks::SENSITIVE).contains(Marks::SENSITIVE)
        };
        let kind = match &self.kind {
            ValueKind::Sequence(sequence) => {
                let items = sequence.items.iter().map(|item| item.map_marks(transform)).collect();
                Sequence::new(sequence.kind.clone(), items, sequence.unknown_remainder.clone()).into()
            }
            ValueKind::Mapping(mapping) => {
                let entries = mapping.entries().iter().map(|entry| MappingEntry {
                    key: entry.key.clone(),
                    key_origin: transform_origin(&entry.key_origin),
                    value: entry.value.map_marks(transform),
                });
                Mapping::new(mapping.kind.clone(), entries.collect(), mapping.unknown_remainder.clone()).into()
            }
            ValueKind::Conditional(conditional) => conditional.map_branches(|branch| branch.map_marks(transform)),
            // The known parts of an unknown string can be read separately, so they must have its sensitivity.
            ValueKind::Unknown(unknown) if changes_sensitivity() => {
                let segments = unknown.segments.iter().map(|segment| segment.map_marks(transform)).collect();
                let encoder_name_and_argument = unknown
                    .encoder_name_and_argument
                    .as_ref()
                    .map(|(function, value)| (*function, value.map_marks(transform)));
                Unknown { segments, encoder_name_and_argument, ..Unknown::clone(unknown) }.into()
            }
            kind => kind.clone(),
        };
        Self::new(kind, transform_origin(&self.origin))
    }
}
