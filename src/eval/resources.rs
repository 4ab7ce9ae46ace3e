//! Instantiates resources and data sources, and evaluates references to their attributes.

use ecow::eco_format;

use super::iteration::RepetitionMode;
use super::{BlockInstance, EvalResult, Evaluator, InstanceInfo, UnresolvedCall};
use crate::source::{Span, Str};
use crate::syntax::Block;
use crate::value::{
    InstanceRef, Mapping, MappingEntry, MappingKind, ModuleId, Origin, ReferenceKind, ResourceId, Sequence, SymbolId,
    Type, Unknown, UnknownKind, UnknownReason, Value, ValueKind,
};
use crate::workspace::{BlockKind, MergedBlock, Module};

/// The attributes that identify a resource, and so are never null or empty.
const IDENTIFIER_ATTRIBUTES: [&str; 4] = ["id", "arn", "self_link", "name"];

/// One instance of a resource or a data source.
pub(crate) struct Resource<'w> {
    pub id: ResourceId,
    /// Whether it is declared by a `data` block.
    pub is_data: bool,
    /// The resource type, such as `aws_eks_node_group`.
    pub ty: Str,
    /// The second label of the block.
    pub name: Str,
    /// The address and the presence of this instance.
    pub instance: InstanceInfo,
    /// The arguments and nested blocks.
    pub block: BlockInstance<'w>,
}

/// The result of [`Evaluator::find_resources`].
#[derive(Default)]
pub(crate) struct ResourceSearchResult<'w> {
    /// The matching instances in source order, with those of a module before those of its child modules.
    pub resources: Vec<ResourceId>,
    /// The calls in the searched modules whose source code is not available.
    pub unresolved_calls: Vec<UnresolvedCall<'w>>,
}

impl<'w> Evaluator<'w> {
    /// Returns the resource instance `id`.
    pub(crate) fn get_resource(&self, id: ResourceId) -> &Resource<'w> {
        &self.resources[id.0 as usize]
    }

    /// Returns the instances of the resource types that `matches_type` accepts. Searches the root module, and
    /// recursively the child modules that `should_search` accepts.
    pub(crate) fn find_resources(
        &self,
        matches_type: fn(&str) -> bool,
        should_search: &dyn Fn(&Module) -> bool,
    ) -> ResourceSearchResult<'w> {
        let mut result = ResourceSearchResult::default();
        let mut pending_modules = vec![Self::ROOT];
        while let Some(module_id) = pending_modules.pop() {
            let module = self.get_module(module_id).module;
            for block in module.iter_blocks(BlockKind::Resource).filter(|block| matches_type(&block.labels[0])) {
                result.resources.extend(self.expand_resource(module_id, block));
            }
            let mut child_ids = Vec::new();
            for call in module.iter_blocks(BlockKind::Module) {
                let Some(block) = module.find_block(BlockKind::Module, &call.labels[0], "") else { continue };
                match self.resolve_module_call(module_id, &block) {
                    (_, Some(callee)) if should_search(callee.module) => {
                        child_ids.extend(self.expand_module_call(module_id, call));
                    }
                    (_, Some(_)) => {}
                    (source, None) => result.unresolved_calls.push(UnresolvedCall { caller: module_id, source, block }),
                }
            }
            pending_modules.extend(child_ids.into_iter().rev());
        }
        result
    }

    /// Returns the instances of the `resource` block `block` in `module_id`.
    pub(crate) fn expand_resource(&self, module_id: ModuleId, block: &Block) -> Vec<ResourceId> {
        self.expand_resource_or_data_block(module_id, BlockKind::Resource, block)
    }

    /// Returns the instances of `block` in `module_id`. `kind` tells whether it is a resource or a data source.
    pub(super) fn expand_resource_or_data_block(
        &self,
        module_id: ModuleId,
        kind: BlockKind,
        block: &Block,
    ) -> Vec<ResourceId> {
        let [ty, name] = &block.labels;
        // The call creates the instances. Its only error is a dependency cycle, which cannot occur here because no
        // expression is being evaluated.
        let _ = self.evaluate_resource_block(module_id, kind, ty, name, block.header_span);
        self.get_module(module_id).list_block_instances(block.header_span, |instance_ref| match instance_ref {
            InstanceRef::Resource(id) => Some(*id),
            InstanceRef::Module(_) => None,
        })
    }

    /// Returns `true` if the `count` or `for_each` of `block` in `module_id` is known to produce no instances.
    pub(crate) fn has_zero_instances(&self, module_id: ModuleId, block: &MergedBlock) -> bool {
        let scope = self.get_module(module_id).to_scope();
        [("count", RepetitionMode::Count), ("for_each", RepetitionMode::ForEach)].into_iter().any(|(name, mode)| {
            let Some(attribute) = block.get_attribute(name) else { return false };
            let argument = self.evaluate_or_unknown(attribute.value(), &scope);
            self.compute_iterations(&argument, mode, attribute.value_span, &scope).is_empty()
        })
    }

    /// Returns the value of the reference `<ty>.<name>` or `data.<ty>.<name>` at `span` in `module_id`. The first use
    /// creates the instances.
    pub(super) fn evaluate_resource_block(
        &self,
        module_id: ModuleId,
        kind: BlockKind,
        ty: &Str,
        name: &Str,
        span: Span,
    ) -> EvalResult {
        let parent = self.get_module(module_id);
        parent.named_values.get_or_compute((kind, ty.clone(), name.clone()), span, || {
            let is_data = kind == BlockKind::Data;
            let address = eco_format!("{}{ty}.{name}", if is_data { "data." } else { "" });
            let Some(declaration) = parent.module.find_block(kind, ty, name).filter(|block| !block.has_syntax_error())
            else {
                let unknown_kind = if is_data { UnknownKind::DataSource } else { UnknownKind::Undeclared };
                return self.make_named_unknown(module_id, unknown_kind, address, Type::Any, span);
            };
            self.report_duplicate_declaration(module_id, kind, ty, name);
            self.expand_instances(&declaration, &address, &parent.to_scope(), &mut |instance, scope| {
                let id = ResourceId(self.resources.len() as u32);
                let block = BlockInstance::new(declaration.clone(), scope, instance.presence.clone());
                let resource = Resource { id, is_data, ty: ty.clone(), name: name.clone(), instance, block };
                self.resources.push(Box::new(resource));
                parent.add_block_instance(declaration.base.header_span, InstanceRef::Resource(id));
                InstanceRef::Resource(id)
            })
        })
    }

    /// Returns the attribute `name` of the resource `id`, for the reference at `span`. An attribute that is unset or
    /// may be null is unknown, since the provider can compute it.
    pub(super) fn evaluate_resource_attribute(&self, id: ResourceId, name: &Str, span: Span) -> EvalResult {
        let resource = self.get_resource(id);
        let unknown_kind = if resource.is_data { UnknownKind::DataSource } else { UnknownKind::Computed };
        let reason = UnknownReason::new(unknown_kind, eco_format!("{}.{name}", resource.instance.address));
        let value = match self.evaluate_configured_attribute(&resource.block, name, &reason, span)? {
            Some(value) if value.collect_branches().iter().all(|branch| !branch.is_null()) => value,
            _ => self
                .evaluate_kubectl_documents(resource, name, span)
                .unwrap_or_else(|| make_computed_attribute(id, name, reason, span)),
        };
        Ok(value.map_origin(&|origin| origin.with_reference(span, ReferenceKind::Attribute(id, name.clone()))))
    }

    /// Returns the argument `name` of `block`, or the nested blocks of type `name` as a tuple.
    ///
    /// The provider can add attributes, so each object in the result is marked as possibly having more keys: its
    /// `unknown_remainder` is set to `reason`.
    fn evaluate_configured_attribute(
        &self,
        block: &BlockInstance<'w>,
        name: &str,
        reason: &UnknownReason,
        span: Span,
    ) -> EvalResult<Option<Value>> {
        if !block.has_blocks(name) {
            let value = self.try_evaluate_argument(block, name, Some(span))?;
            return Ok(value.map(|value| add_unknown_remainder(&value, reason)));
        }
        let nested_blocks = self.expand_nested_blocks(block, name);
        if nested_blocks.is_empty() || nested_blocks.iter().any(|block| block.presence.as_bool().is_none()) {
            return Ok(None);
        }
        let objects = nested_blocks.iter().map(|block| self.convert_block_to_object(block, reason, span));
        Ok(Some(Value::new(Sequence::new_tuple(objects.collect::<EvalResult<_>>()?), Origin::from_inputs(span, []))))
    }

    fn convert_block_to_object(&self, block: &BlockInstance<'w>, reason: &UnknownReason, span: Span) -> EvalResult {
        let mut entries = Vec::new();
        for name in block.list_argument_names() {
            if let Some(value) = self.evaluate_configured_attribute(block, &name, reason, span)?
                && !value.is_null()
            {
                entries.push(MappingEntry::new(name, value));
            }
        }
        Ok(Value::new(Mapping::new(MappingKind::Object, entries, Some(reason.clone())), Origin::from_inputs(span, [])))
    }

    /// Returns the resource `id` as an object located at `span`, with its configured attributes and the attribute "id".
    pub(super) fn convert_resource_to_object(&self, id: ResourceId, span: Span) -> EvalResult {
        let resource = self.get_resource(id);
        let mut entries = Vec::new();
        for name in resource.block.list_argument_names().into_iter().chain(["id".into()]) {
            let value = self.evaluate_resource_attribute(id, &name, span)?;
            entries.push(MappingEntry::new(name, value));
        }
        let reason = UnknownReason::new(UnknownKind::Computed, resource.instance.address.clone());
        Ok(Value::new(Mapping::new(MappingKind::Object, entries, Some(reason)), Origin::from_inputs(span, [])))
    }
}

/// Returns the unknown for the attribute `name` that the provider computes for the resource `id`.
fn make_computed_attribute(id: ResourceId, name: &Str, reason: UnknownReason, span: Span) -> Value {
    let symbol_id = SymbolId::from_key((id, name));
    let unknown = if IDENTIFIER_ATTRIBUTES.contains(&name.as_str()) {
        Unknown { is_never_null: true, min_length: 1, ..Unknown::new(reason, symbol_id, Type::String) }
    } else {
        Unknown::new(reason, symbol_id, Type::Any)
    };
    Value::new(unknown, Origin::from_inputs(span, []))
}

/// Marks the mapping `value` as possibly having more keys, by setting its `unknown_remainder` to `reason`. If `value`
/// is a sequence, marks each mapping in it.
fn add_unknown_remainder(value: &Value, reason: &UnknownReason) -> Value {
    let kind: ValueKind = match &value.kind {
        ValueKind::Mapping(mapping) => {
            Mapping::new(mapping.kind.clone(), mapping.entries().to_vec(), Some(reason.clone())).into()
        }
        ValueKind::Sequence(sequence) if value.get_depth() > 1 => {
            let items = sequence.items.iter().map(|item| add_unknown_remainder(item, reason));
            Sequence::new(sequence.kind.clone(), items.collect(), sequence.unknown_remainder.clone()).into()
        }
        kind => kind.clone(),
    };
    Value::new(kind, value.origin.clone())
}
