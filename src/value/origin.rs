//! The origin of a value: the span that defines it, its marks, and the data flow from there to its use.

use std::ops::Range;
use std::sync::Arc;

use super::provenance::{MAX_VISITED_STEPS, Provenance, ProvenanceStep};
use super::{Marks, ResourceId, Value};
use crate::source::{Span, Str};
use crate::syntax::SpanMapping;

/// Where a value is defined, and how it reached its current use.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The literal, or the expression that computed the value.
    pub span: Span,
    pub marks: Marks,
    pub(super) provenance: Provenance,
}

/// A location that a value passed through unchanged.
#[derive(Clone, Debug)]
pub struct Reference {
    pub span: Span,
    pub kind: ReferenceKind,
}

/// The construct at a [`Reference`].
#[derive(Clone, Debug, PartialEq)]
pub enum ReferenceKind {
    /// An input variable, with its name.
    Variable(Str),
    /// A local value, with its name.
    Local(Str),
    /// An output of a child module, with its name.
    Output(Str),
    /// An attribute of a resource instance, with its name.
    Attribute(ResourceId, Str),
    /// The `count` or `for_each` of a block. The value differs between instances, so it is not a constant.
    Repetition,
    /// `each`, `count` or an iterator variable.
    IterationVariable,
    /// An argument of a block.
    Argument,
}

/// The attributes that conversion to a variable's `object({…})` type dropped from one object.
#[derive(Debug)]
pub struct DroppedKeys {
    /// The name of each dropped attribute, and the origin of that name.
    pub keys: Vec<(Str, Origin)>,
    /// The attribute names that the type declares.
    pub declared_keys: Vec<Str>,
    /// The span of the variable's type constraint.
    pub type_span: Span,
    /// The origin of the object before the conversion.
    pub object_origin: Origin,
    /// The origin of the variable's whole value, which is the object or contains it.
    pub outermost_value_origin: Origin,
}

impl Origin {
    /// Returns the origin of a literal at `span`.
    pub fn from_span(span: Span) -> Self {
        Self { span, marks: Marks::empty(), provenance: Provenance::default() }
    }

    /// Returns the origin of a default that has no source location.
    pub fn new_implicit_default() -> Self {
        Self::from_span(Span::DUMMY).with_marks_added(Marks::DEFAULT)
    }

    /// Returns the origin of a value that the expression at `span` computed from `inputs`.
    pub fn from_inputs<'v>(span: Span, inputs: impl IntoIterator<Item = &'v Value>) -> Self {
        // An empty range means that the input is not a substring of the result.
        Self::from_template_segments(span, inputs.into_iter().map(|input| (input, 0..0)))
    }

    /// Returns the origin of the result of the template at `span`. Each of `segments` is an input and its byte range
    /// in the result, in ascending order.
    pub fn from_template_segments<'v>(span: Span, segments: impl IntoIterator<Item = (&'v Value, Range<u32>)>) -> Self {
        let mut marks = Marks::COMPUTED;
        let inputs = segments.into_iter().map(|(input, byte_range)| {
            marks |= input.get_deep_marks() & Marks::PROPAGATING;
            (input.origin.clone(), byte_range)
        });
        let provenance = Provenance::default().append_step(ProvenanceStep::Computed(inputs.collect()));
        Self { span, marks, provenance }
    }

    /// Returns the origin with `marks` added.
    pub fn with_marks_added(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        self
    }

    /// Returns the origin with its span replaced by `span`.
    pub fn with_span(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// Returns `true` if the origin has at least one of `marks`.
    pub fn has_any_mark(&self, marks: Marks) -> bool {
        self.marks.intersects(marks)
    }

    /// Records that the value passed through a reference of `kind` at `span`.
    pub fn with_reference(self, span: Span, kind: ReferenceKind) -> Self {
        self.with_step(ProvenanceStep::Referenced(Reference { span, kind }))
    }

    /// Records that the value was read from a collection with `collection_origin`.
    pub fn with_enclosing_value_origin(self, collection_origin: &Self) -> Self {
        if collection_origin.provenance.is_empty() {
            return self;
        }
        self.with_step(ProvenanceStep::ElementOf(collection_origin.provenance.clone()))
    }

    /// Records that the value also depends on the user's code at `related_origin`, so that a finding can label both.
    pub fn with_related_origin(self, related_origin: &Self) -> Self {
        self.with_step(ProvenanceStep::Related(related_origin.clone()))
    }

    /// Records that a type conversion dropped `dropped_keys` from the value.
    pub(super) fn with_dropped_keys(self, dropped_keys: DroppedKeys) -> Self {
        self.with_step(ProvenanceStep::DroppedKeys(Arc::new(dropped_keys)))
    }

    fn with_step(self, step: ProvenanceStep) -> Self {
        Self { provenance: self.provenance.append_step(step), ..self }
    }

    /// Returns the origins that [`Self::with_related_origin`] recorded, transitively, in breadth-first order.
    pub fn collect_related_origins(&self) -> Vec<&Self> {
        let mut origins = vec![self];
        for index in 0..MAX_VISITED_STEPS {
            let Some(origin) = origins.get(index).copied() else { break };
            for step in origin.provenance.iter_steps() {
                if let ProvenanceStep::Related(related_origin) = step {
                    origins.push(related_origin);
                }
            }
        }
        origins.split_off(1)
    }

    /// Returns the references that the value itself passed through, most recent first.
    pub fn iter_references(&self) -> impl Iterator<Item = &Reference> {
        self.provenance.iter_steps().filter_map(|step| match step {
            ProvenanceStep::Referenced(reference) => Some(reference),
            _ => None,
        })
    }

    /// Returns the references that the value passed through, itself or inside a collection, most recent first.
    pub fn collect_dataflow_path(&self) -> Vec<&Reference> {
        let mut references = Vec::new();
        self.provenance.visit_steps(|step| {
            if let ProvenanceStep::Referenced(reference) = step {
                references.push(reference);
            }
            matches!(step, ProvenanceStep::ElementOf(_))
        });
        references
    }

    /// Returns the resource instances whose attributes the value depends on, directly or transitively.
    pub fn collect_resource_ids(&self) -> Vec<ResourceId> {
        let mut resource_ids = Vec::new();
        self.provenance.visit_steps(|step| {
            if let ProvenanceStep::Referenced(Reference { kind: ReferenceKind::Attribute(id, _), .. }) = step {
                resource_ids.push(*id);
            }
            true
        });
        resource_ids
    }

    /// Returns the origins of the values that the value was directly computed from.
    pub fn iter_inputs(&self) -> impl Iterator<Item = &Self> {
        self.get_input_segments().iter().map(|(input, _)| input)
    }

    /// Returns each direct input with its byte range in the result. The ranges are empty unless the value is the result
    /// of a string template.
    fn get_input_segments(&self) -> &[(Self, Range<u32>)] {
        match self.provenance.iter_steps().last() {
            Some(ProvenanceStep::Computed(inputs)) => inputs,
            _ => &[],
        }
    }

    /// Returns the origins of the literals that the value was transitively computed from, or `self` for a literal.
    pub fn collect_leaf_origins(&self) -> Vec<&Self> {
        let mut stack = vec![self];
        let mut leaves = Vec::new();
        for _ in 0..MAX_VISITED_STEPS {
            let Some(origin) = stack.pop() else { break };
            if origin.has_any_mark(Marks::COMPUTED) {
                stack.extend(origin.get_input_segments().iter().rev().map(|(input, _)| input));
            } else {
                leaves.push(origin);
            }
        }
        leaves
    }

    /// Returns the origin of `byte_range` of a string: its exact span in a literal, or in the interpolated value that
    /// contains it. Returns the origin of the whole string if neither is available.
    pub fn narrow_to_byte_range(&self, byte_range: Range<usize>) -> Self {
        // A `VERBATIM` string equals the source text of `span`, so `byte_range` maps directly to source offsets.
        if self.has_any_mark(Marks::VERBATIM) {
            return self.clone().with_span(SpanMapping::Verbatim(self.span).map_range(byte_range));
        }
        let segments = self.get_input_segments();
        let next_index = segments.partition_point(|(_, range)| range.start as usize <= byte_range.start);
        if let Some((input, segment_range)) = segments[..next_index].last()
            && !segment_range.is_empty()
            && segment_range.start as usize <= byte_range.start
            && byte_range.end <= segment_range.end as usize
        {
            let segment_start = segment_range.start as usize;
            let origin = input.narrow_to_byte_range(byte_range.start - segment_start..byte_range.end - segment_start);
            return origin.with_enclosing_value_origin(self).with_marks_added(self.marks & Marks::SENSITIVE);
        }
        self.clone()
    }

    /// Returns `true` if a cloud or a remote module supplies the value, rather than the user's code or `--var`.
    pub fn is_external_default(&self) -> bool {
        !self.span.is_user_code() && self.iter_references().all(|reference| !reference.span.is_user_code())
    }

    /// Returns `true` if the value depends on no variable, local value, output, resource, `count` or `for_each`.
    pub fn is_constant(&self) -> bool {
        let mut is_constant = true;
        let is_within_limit = self.provenance.visit_steps(|step| {
            if let ProvenanceStep::Referenced(reference) = step {
                is_constant &= matches!(reference.kind, ReferenceKind::IterationVariable | ReferenceKind::Argument);
            }
            is_constant
        });
        is_constant && is_within_limit
    }

    /// Returns the attributes that type conversions dropped from the value, or from an object that it depends on.
    pub fn collect_dropped_keys(&self) -> Vec<&Arc<DroppedKeys>> {
        let mut records = Vec::new();
        if self.provenance.has_dropped_keys() {
            self.provenance.visit_steps(|step| {
                if let ProvenanceStep::DroppedKeys(dropped_keys) = step {
                    records.push(dropped_keys);
                }
                true
            });
        }
        records
    }
}
