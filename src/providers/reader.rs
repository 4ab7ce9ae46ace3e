//! Reads the arguments and nested blocks of a resource instance as typed symbolic values.
//!
//! A `Symbolic<T>` is a known `T`, an unknown, or a conditional with one branch for each result of an unknown
//! condition. In a `Symbolic<Option<T>>`, `None` means that the argument is null or omitted.

use std::rc::Rc;
use std::sync::Arc;

use ecow::eco_format;

use crate::eval::{BlockInstance, Evaluator, Resource};
use crate::model::{Symbolic, SymbolicState};
use crate::source::{Span, Str};
use crate::syntax::{Expr, ExprKind, TraversalStep};
use crate::value::{Origin, Type, UnknownKind, UnknownReason, Value, ValueKind, convert_value};

/// A view of a resource instance, or of a block that is nested in it. Arguments are evaluated when they are read.
#[derive(Clone)]
pub(super) struct BlockReader<'e, 'w> {
    pub evaluator: &'e Evaluator<'w>,
    /// The resource instance that is or contains the block.
    pub resource: &'e Resource<'w>,
    target: ReaderTarget<'w>,
}

/// The block that a [`BlockReader`] reads.
#[derive(Clone)]
enum ReaderTarget<'w> {
    /// The resource block itself.
    Resource,
    /// The nested block `siblings[index]`. `presence` is true if it and the blocks that enclose it exist.
    Nested { siblings: Rc<[BlockInstance<'w>]>, index: usize, presence: Value },
    /// The candidates for a block that may appear at most once, such as the instances of conditional `dynamic` blocks.
    /// The first one that is present is read.
    Alternatives(Vec<ReaderTarget<'w>>),
}

/// An element of a list or a map.
pub(super) struct CollectionItem {
    /// Whether the collection has this element, which may depend on an unknown.
    pub is_present: Symbolic<bool>,
    pub value: Value,
}

impl<'w> ReaderTarget<'w> {
    /// Returns each candidate block with its presence, the boolean that tells whether the block exists. The presence is
    /// `None` for the block of `resource` itself, which is assumed to exist.
    fn list_instances<'b>(&'b self, resource: &'b Resource<'w>) -> Vec<(&'b BlockInstance<'w>, Option<&'b Value>)> {
        match self {
            Self::Resource => vec![(&resource.block, None)],
            Self::Nested { siblings, index, presence } => vec![(&siblings[*index], Some(presence))],
            Self::Alternatives(targets) => targets.iter().flat_map(|target| target.list_instances(resource)).collect(),
        }
    }
}

impl<'e, 'w> BlockReader<'e, 'w> {
    /// Returns a reader for the top-level block of `resource`.
    pub(crate) fn from_resource(evaluator: &'e Evaluator<'w>, resource: &'e Resource<'w>) -> Self {
        Self { evaluator, resource, target: ReaderTarget::Resource }
    }

    fn list_instances(&self) -> Vec<(&BlockInstance<'w>, Option<&Value>)> {
        self.target.list_instances(self.resource)
    }

    /// Returns the result of `read` for the first candidate block that is present, or `fallback` if none is.
    fn read_first_present(&self, fallback: Value, read: impl Fn(&BlockInstance<'w>) -> Value) -> Value {
        match &self.target {
            ReaderTarget::Resource => read(&self.resource.block),
            ReaderTarget::Nested { siblings, index, .. } => read(&siblings[*index]),
            ReaderTarget::Alternatives(_) => {
                let mut result = fallback;
                for (block, presence) in self.list_instances().into_iter().rev() {
                    let value = read(block);
                    result = match presence {
                        Some(presence) => presence.select_branch(&value, &result, &value.origin),
                        None => value,
                    };
                }
                result
            }
        }
    }

    /// Returns the span of the block's header, or of the resource's header if the block is absent.
    pub(crate) fn get_header_span(&self) -> Span {
        self.list_instances().first().map_or(self.resource.block.header_span, |(block, _)| block.header_span)
    }

    /// Returns whether the block exists, assuming that the resource does.
    pub(crate) fn is_present(&self) -> Symbolic<bool> {
        if let ReaderTarget::Nested { siblings, index, presence } = &self.target {
            return Symbolic::from_condition(presence).with_origin(&Origin::from_span(siblings[*index].header_span));
        }
        let presence = self.read_first_present(Value::new(false, Origin::new_implicit_default()), |block| {
            Value::new(true, Origin::from_span(block.header_span))
        });
        Symbolic::from_condition(&presence)
    }

    /// Returns a reader for each nested block of `block_type`, including those that `dynamic` blocks generate.
    ///
    /// A block may exist only conditionally. Its reader returns the arguments as if the block exists, and
    /// [`Self::is_present`] returns the condition.
    pub(crate) fn get_blocks(&self, block_type: &str) -> Vec<Self> {
        let mut readers = Vec::new();
        for (parent, parent_presence) in self.list_instances() {
            let siblings = self.evaluator.expand_nested_blocks(parent, block_type);
            for (index, block) in siblings.iter().enumerate() {
                let presence = match parent_presence {
                    Some(parent_presence) => parent_presence.logical_and(&block.presence),
                    None => block.presence.clone(),
                };
                let target = ReaderTarget::Nested { siblings: Rc::clone(&siblings), index, presence };
                readers.push(Self { target, ..*self });
            }
        }
        readers
    }

    /// Returns a reader for the nested block of `block_type`, which may appear at most once.
    ///
    /// If the block is absent, all its arguments are null.
    pub(crate) fn get_block(&self, block_type: &str) -> Self {
        let candidates = self.get_blocks(block_type).into_iter().map(|child| match (&self.target, child.target) {
            // `get_blocks` sets the `presence` of `child` to "the parent exists and the child exists". A `Nested`
            // reader assumes that its own block, here the parent, exists. So `presence` is reset to "the child exists".
            (ReaderTarget::Nested { .. }, ReaderTarget::Nested { siblings, index, .. }) => {
                let presence = siblings[index].presence.clone();
                ReaderTarget::Nested { siblings, index, presence }
            }
            (_, target) => target,
        });
        Self { target: ReaderTarget::Alternatives(candidates.collect()), ..*self }
    }

    /// Returns a reader for an absent block of the same resource. All its arguments are null.
    pub(crate) fn build_empty_block_reader(&self) -> Self {
        Self { target: ReaderTarget::Alternatives(Vec::new()), ..*self }
    }

    /// Returns a reader that treats `object`, such as a decoded manifest, as a nested block of the same resource.
    pub(crate) fn build_object_reader(&self, object: &Value) -> Self {
        let presence = Value::new(true, object.origin.clone());
        let block = BlockInstance::from_object(object.clone(), self.resource.block.scope.clone(), presence.clone());
        Self { target: ReaderTarget::Nested { siblings: Rc::new([block]), index: 0, presence }, ..*self }
    }

    /// Returns the value of the argument `name`, or null if it is omitted.
    pub(crate) fn get_value(&self, name: &str) -> Value {
        let build_null = || Value::new_null(Origin::new_implicit_default());
        self.read_first_present(build_null(), |block| {
            self.evaluator.evaluate_argument(block, name).unwrap_or_else(build_null)
        })
    }

    /// Returns the argument `name` as a string.
    pub(crate) fn get_string(&self, name: &str) -> Symbolic<Option<Str>> {
        to_optional_string(&self.get_value(name))
    }

    /// Like [`Self::get_string`], for an argument `name` whose provider treats an empty string as unset.
    pub(crate) fn get_non_empty_string(&self, name: &str) -> Symbolic<Option<Str>> {
        self.get_string(name).map(|text| text.clone().filter(|text| !text.is_empty()))
    }

    /// Returns the argument `name` as an integer.
    pub(crate) fn get_integer(&self, name: &str) -> Symbolic<Option<i64>> {
        convert_to_symbolic(&self.get_value(name), &Type::Number, |value| value.as_number()?.to_i64())
    }

    /// Returns the argument `name` as a boolean. An unknown becomes a conditional value, so rules check both cases.
    pub(crate) fn get_bool(&self, name: &str) -> Symbolic<Option<bool>> {
        Symbolic::from_value(&self.get_value(name), &|branch| match convert_value(branch, &Type::Bool) {
            Ok(flag) if flag.as_unknown().is_some() => Symbolic::from_condition(&flag).map(|is_true| Some(*is_true)),
            _ => convert_to_symbolic(branch, &Type::Bool, Value::as_bool),
        })
    }

    /// Returns the argument `name` as a list of strings. The whole list is unknown if any element is.
    pub(crate) fn get_string_list(&self, name: &str) -> Symbolic<Option<Vec<Str>>> {
        convert_to_symbolic(&self.get_value(name), &Type::new_list(Type::String), |list| {
            Some(list.as_sequence()?.items.iter().filter_map(Value::as_str).cloned().collect())
        })
    }

    /// Returns each key and element of the list or map argument `name`.
    ///
    /// If the collection may have more elements than are known, one unknown entry represents them.
    pub(crate) fn get_entries(&self, name: &str) -> Vec<(Value, CollectionItem)> {
        self.evaluator
            .expand_elements_with_presence(&self.get_value(name), &self.resource.block.scope)
            .into_iter()
            .map(|(key, value, presence)| {
                (key, CollectionItem { is_present: Symbolic::from_condition(&presence), value })
            })
            .collect()
    }

    /// Returns the non-null elements of the list argument `name`.
    pub(crate) fn get_list_items(&self, name: &str) -> Vec<CollectionItem> {
        self.get_entries(name).into_iter().map(|(_, item)| item).filter(|item| !item.value.is_null()).collect()
    }

    /// Returns `true` if the resource's `ignore_changes` covers the argument or block `name`, or any part of it.
    pub(crate) fn ignores_changes(&self, name: &str) -> bool {
        self.iter_ignored_paths().any(|path| path.first().is_none_or(|first_name| *first_name == name))
    }

    /// Returns `true` if the resource's `ignore_changes` covers the argument `name` of its nested `block_type` block.
    pub(crate) fn ignores_nested_changes(&self, block_type: &str, name: &str) -> bool {
        self.iter_ignored_paths().any(|path| [block_type, name].starts_with(&path))
    }

    /// Returns the attribute names of each element of `ignore_changes`. The keyword `all` gives an empty path.
    fn iter_ignored_paths(&self) -> impl Iterator<Item = Vec<&'w str>> {
        let lifecycle_blocks =
            self.resource.block.as_declared_block().map(|block| block.list_blocks("lifecycle")).unwrap_or_default();
        lifecycle_blocks
            .into_iter()
            .filter_map(|lifecycle| lifecycle.body()?.get_attribute("ignore_changes"))
            .flat_map(|attribute| match &attribute.value().kind {
                ExprKind::Tuple(elements) => elements.as_slice(),
                _ => std::slice::from_ref(attribute.value()),
            })
            .filter_map(parse_ignored_path)
    }

    /// Calls `visit` with the dotted path and the value of each argument of the block and of its nested blocks.
    pub(crate) fn for_each_argument(&self, visit: &mut dyn FnMut(Str, Value)) {
        for (block, _) in self.list_instances() {
            self.evaluator.visit_arguments(block, "", visit);
        }
    }
}

/// Returns the attribute names in one `element` of `ignore_changes`, without its indexes.
///
/// JSON and Terraform 0.11 quote the path, as in `"scaling_config.0.desired_size"`, and 0.11 writes `all` as `"*"`.
fn parse_ignored_path(element: &Expr) -> Option<Vec<&str>> {
    let names: Vec<&str> = match &element.kind {
        ExprKind::Reference(first_name, steps) => {
            let attribute_names = steps.iter().filter_map(|step| match step {
                TraversalStep::Attribute(name) => Some(name.as_str()),
                _ => None,
            });
            std::iter::once(first_name.as_str()).chain(attribute_names).collect()
        }
        ExprKind::String(path) => {
            path.split(['.', '[', ']']).filter(|segment| !segment.bytes().all(|byte| byte.is_ascii_digit())).collect()
        }
        _ => return None,
    };
    match names.as_slice() {
        [] => None,
        ["all" | "*"] => Some(Vec::new()),
        _ => Some(names),
    }
}

/// Converts `value` to a string, or to `None` if it is null.
pub(super) fn to_optional_string(value: &Value) -> Symbolic<Option<Str>> {
    convert_to_symbolic(value, &Type::String, |value| value.as_str().cloned())
}

/// Converts `value` to a string, which is empty if `value` is null.
pub(super) fn to_string_or_empty(value: &Value) -> Symbolic<Str> {
    to_optional_string(value).map(|text| text.clone().unwrap_or_default())
}

/// Converts each branch of `value` to `expected_type` as a provider would, and applies `extract` unless it is null.
///
/// A value of the wrong type becomes an unknown and not a finding, since `terraform validate` or `plan` reports it.
pub(super) fn convert_to_symbolic<T>(
    value: &Value,
    expected_type: &Type,
    extract: impl Fn(&Value) -> Option<T>,
) -> Symbolic<Option<T>> {
    Symbolic::from_value(value, &|branch| {
        let origin = branch.origin.clone();
        if let Ok(converted) = &convert_value(branch, expected_type) {
            match &converted.kind {
                ValueKind::Null(_) => return Symbolic::new(None, origin),
                ValueKind::Unknown(unknown) => {
                    return Symbolic { state: SymbolicState::Unknown(Arc::clone(unknown)), origin };
                }
                _ => {}
            }
            if let Some(reason) = converted.find_unknown_reason() {
                return Symbolic::new_unknown(reason, origin);
            }
            if let Some(extracted) = extract(converted) {
                return Symbolic::new(Some(extracted), origin);
            }
        }
        let message =
            eco_format!("the provider expects {expected_type}, but the value is {}", branch.format_description());
        Symbolic::new_unknown(UnknownReason::new(UnknownKind::CodeError, message), origin)
    })
}
