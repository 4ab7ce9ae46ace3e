//! Finds the blocks of a Terragrunt file in either syntax, and evaluates their arguments.

use crate::eval::{EvalScope, Evaluator, make_unique_unknown};
use crate::source::{Span, Str};
use crate::syntax::{Attribute, Block, Body};
use crate::value::{Mapping, MappingEntry, ModuleId, Origin, ReferenceKind, UnknownKind, Value};

/// Returns an object of `entries`, located at `span`.
pub(super) fn make_object(entries: Vec<MappingEntry>, span: Span) -> Value {
    Value::new(Mapping::new_object(entries), Origin::from_span(span))
}

/// Returns whether the list `names` contains one of `expected_names`, or `None` if that is unknown.
pub(super) fn contains_any_name(names: &Value, expected_names: &[&str]) -> Option<bool> {
    let mut known_names = names.as_sequence()?.items.iter().filter_map(Value::as_str);
    if known_names.any(|name| expected_names.contains(&name.as_str())) {
        Some(true)
    } else if names.is_known() {
        Some(false)
    } else {
        None
    }
}

/// Returns the content of a known bool, or of a string that converts to one.
pub(super) fn read_bool(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

impl Evaluator<'_> {
    /// Returns the blocks of type `kind` in `body`, which is part of `file_id`, each with its label.
    pub(super) fn list_labeled_blocks<'b>(
        &self,
        file_id: ModuleId,
        body: &'b Body,
        kind: &str,
    ) -> Vec<(&'b Str, &'b Block)> {
        let is_json = self.get_parsed_file(file_id).is_json();
        let mut blocks = Vec::new();
        for block in body.iter_blocks(kind) {
            match block.body() {
                // In JSON, a label is the key of a nested object, which the parser takes for a block type.
                Some(body) if is_json && !body.blocks.is_empty() => {
                    blocks.extend(body.blocks.iter().map(|nested_block| (&nested_block.kind, nested_block)));
                }
                _ => blocks.push((&block.labels[0], block)),
            }
        }
        blocks
    }

    /// Returns the value of the argument `name` of `block` in `file_id`, or `None` if it is not set or is null.
    pub(super) fn evaluate_block_argument(&self, file_id: ModuleId, block: &Block, name: &str) -> Option<Value> {
        let Some(body) = block.body() else { return Some(make_unparsed_block_unknown(block)) };
        let value = self.evaluate_or_unknown(body.get_attribute(name)?.value(), &EvalScope::new(file_id));
        if value.is_null() { None } else { Some(value) }
    }

    /// Returns the arguments of `block` in `file_id` as an object.
    pub(super) fn evaluate_block_arguments(&self, file_id: ModuleId, block: &Block) -> Value {
        let Some(body) = block.body() else { return make_unparsed_block_unknown(block) };
        self.evaluate_attributes(&body.attributes, &EvalScope::new(file_id), block.header_span)
    }

    /// Returns the values of `attributes` in `scope` as an object, located at `span`.
    pub(super) fn evaluate_attributes(&self, attributes: &[Attribute], scope: &EvalScope, span: Span) -> Value {
        let entries = attributes.iter().map(|attribute| {
            let value = self.evaluate_or_unknown(attribute.value(), scope);
            MappingEntry {
                key: attribute.name.clone(),
                key_origin: Origin::from_span(attribute.name_span),
                value: value.map_origin(&|origin| origin.with_reference(attribute.name_span, ReferenceKind::Argument)),
            }
        });
        make_object(entries.collect(), span)
    }
}

fn make_unparsed_block_unknown(block: &Block) -> Value {
    let description = format!("the `{}` block has a syntax error", block.kind);
    make_unique_unknown(UnknownKind::CodeError, description, block.header_span)
}
