//! Expands a resource or a module call into its instances, according to `count`, `for_each` or `enabled`.

use rustc_hash::FxHashMap;

use super::iteration::{RepetitionMode, find_repetition_argument};
use super::{EvalScope, Evaluator};
use crate::source::{Span, Str};
use crate::syntax::Attribute;
use crate::value::{
    InstanceRef, Mapping, MappingEntry, MappingKind, Marks, Origin, ReferenceKind, Sequence, SymbolId, Type, Unknown,
    UnknownKind, UnknownReason, Value, ValueKind, convert_value,
};
use crate::workspace::MergedBlock;

/// The properties that distinguish one instance of a resource or a module from the others.
#[derive(Clone)]
pub(crate) struct InstanceInfo {
    /// The Terraform address, such as `module.aks.azurerm_subnet.nodes["gpu"]`. It is empty for the root module.
    pub address: Str,
    /// A boolean that tells whether the instance exists. It can be unknown.
    pub presence: Value,
    /// The ids of the unknown `count` and `for_each` values of this block and of the enclosing module calls. If the
    /// list is not empty, this instance, such as `aws_subnet.nodes[*]`, represents an unknown number of real instances.
    pub unknown_count_or_for_each_ids: Vec<SymbolId>,
    /// The span of the instance's key, if `for_each` is a map of objects with literal keys.
    pub key_span: Option<Span>,
}

/// A callback that creates a resource or module instance, whose arguments are evaluated in the given scope.
type CreateInstance<'f> = dyn FnMut(InstanceInfo, EvalScope) -> InstanceRef + 'f;

/// The instances of one block by instance key. If `count` or `for_each` is not fully known, the key `None` holds the
/// representative instance: a single instance that is evaluated instead of all those with unknown keys.
type InstancesByKey = FxHashMap<Option<Str>, Value>;

impl Evaluator<'_> {
    /// Calls `create_instance` for each instance of `block`, whose address in its module is `local_address`. Returns
    /// the value of a reference to the block: one instance, or a tuple or an object of them.
    pub(super) fn expand_instances(
        &self,
        block: &MergedBlock,
        local_address: &Str,
        scope: &EvalScope,
        create_instance: &mut CreateInstance,
    ) -> Value {
        let module = self.get_module(scope.module);
        let address = module.qualify_address(local_address);
        let Some((mode, attribute)) = find_repetition_argument(block) else {
            return self.expand_single_instance(block, address, scope, create_instance);
        };
        let argument = self.evaluate_or_unknown(attribute.value(), scope);
        let span = attribute.value_span;
        let mut instances = InstancesByKey::default();
        for iteration in self.compute_iterations(&argument, mode, span, scope) {
            let presence = module.instance.presence.logical_and(&iteration.presence);
            if presence.as_bool() == Some(false) {
                continue;
            }
            let scope = scope.with_presence(&presence);
            let scope = if mode == RepetitionMode::Count {
                scope.with_binding("count", iteration.to_count_object(span))
            } else {
                scope.with_binding("each", iteration.to_iterator_object(span))
            };
            let inherited_collections = module.instance.unknown_count_or_for_each_ids.iter().copied();
            let instance = InstanceInfo {
                address: address.clone() + iteration.format_address_suffix(mode),
                presence,
                unknown_count_or_for_each_ids: inherited_collections.chain(iteration.unknown_repetition_id).collect(),
                key_span: iteration.find_literal_key_span(),
            };
            instances.insert(iteration.instance_key, make_instance_value(create_instance(instance, scope), block));
        }
        self.build_instance_collection(&argument, mode, &instances, span)
    }

    /// Creates the instance of a `block` without `count` or `for_each`. Returns null if the block is disabled.
    fn expand_single_instance(
        &self,
        block: &MergedBlock,
        address: Str,
        scope: &EvalScope,
        create_instance: &mut CreateInstance,
    ) -> Value {
        let parent = &self.get_module(scope.module).instance;
        let presence = if let Some(attribute) = find_enabled_attribute(block)
            && let Ok(is_enabled) = convert_value(&self.evaluate_or_unknown(attribute.value(), scope), &Type::Bool)
        {
            parent.presence.logical_and(&is_enabled)
        } else {
            parent.presence.clone()
        };
        if presence.as_bool() == Some(false) {
            return Value::new_null(Origin::from_span(block.base.header_span));
        }
        if let Err(error) = self.budget.add_instances(1, block.base.header_span) {
            return self.report_error_as_unknown(error, scope);
        }
        let scope = scope.with_presence(&presence);
        let unknown_collections = parent.unknown_count_or_for_each_ids.clone();
        let instance =
            InstanceInfo { address, presence, unknown_count_or_for_each_ids: unknown_collections, key_span: None };
        make_instance_value(create_instance(instance, scope), block)
    }

    /// Returns `instances` as a tuple for `count` or an object for `for_each`. `argument` is the value of that
    /// meta-argument at `span`; if it is conditional or unknown, so is the result.
    fn build_instance_collection(
        &self,
        argument: &Value,
        mode: RepetitionMode,
        instances: &InstancesByKey,
        span: Span,
    ) -> Value {
        // The result inherits `Marks::EMPTY_DEFAULT`, which means that `argument` depends on the empty default of a
        // root module variable. CI may set that variable, so the real instances may differ.
        let origin = Origin::from_inputs(span, [])
            .with_reference(span, ReferenceKind::Repetition)
            .with_marks_added(argument.get_deep_marks() & Marks::EMPTY_DEFAULT);
        if let ValueKind::Conditional(conditional) = &argument.kind {
            let if_true = self.build_instance_collection(&conditional.if_true, mode, instances, span);
            let if_false = self.build_instance_collection(&conditional.if_false, mode, instances, span);
            return Value::new_conditional(&conditional.condition, &if_true, &if_false, origin);
        }
        let (entries, unknown_remainder) =
            self.select_instances(argument, mode, instances, span).unwrap_or_else(|| {
                let description = "a `count` or `for_each` argument cannot be evaluated";
                (Vec::new(), Some(UnknownReason::new(UnknownKind::CodeError, description)))
            });
        let kind: ValueKind = match unknown_remainder {
            Some(reason) if entries.is_empty() => {
                let unknown = Unknown::new(reason, SymbolId::from_operation("instances", [argument]), Type::Any);
                Unknown { representative_instance: instances.get(&None).cloned(), is_never_null: true, ..unknown }
                    .into()
            }
            _ if mode == RepetitionMode::Count => {
                Sequence::new_tuple(entries.into_iter().map(|entry| entry.value).collect()).into()
            }
            _ => Mapping::new(MappingKind::Object, entries, unknown_remainder).into(),
        };
        Value::new(kind, origin)
    }

    /// Returns the entries of `instances` for the known keys of `argument`, a `count` or `for_each` value that is not
    /// conditional. If `argument` may have more keys, also returns the reason why they are unknown.
    ///
    /// Returns `None` if `argument` is invalid, or if one of its keys is missing from `instances`.
    fn select_instances(
        &self,
        argument: &Value,
        mode: RepetitionMode,
        instances: &InstancesByKey,
        span: Span,
    ) -> Option<(Vec<MappingEntry>, Option<UnknownReason>)> {
        let mut entries = Vec::new();
        let mut unknown_remainder = None;
        for iteration in self.try_compute_iterations(argument, mode, span).ok()? {
            let instance = instances.get(&iteration.instance_key)?;
            match iteration.instance_key {
                Some(instance_key) => entries.push(MappingEntry::new(instance_key, instance.clone())),
                None => unknown_remainder = iteration.key.find_unknown_reason(),
            }
        }
        Some((entries, unknown_remainder))
    }
}

fn make_instance_value(instance_ref: InstanceRef, block: &MergedBlock) -> Value {
    Value::new(ValueKind::Instance(instance_ref), Origin::from_inputs(block.base.header_span, []))
}

/// Returns the `enabled` argument in the `lifecycle` block of `block`, which OpenTofu supports.
fn find_enabled_attribute<'m>(block: &MergedBlock<'m>) -> Option<&'m Attribute> {
    block.list_blocks("lifecycle").into_iter().find_map(|lifecycle| lifecycle.body()?.get_attribute("enabled"))
}
