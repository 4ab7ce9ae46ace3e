//! Instantiates module calls, and evaluates the outputs of module instances.

use std::cell::RefCell;

use ecow::eco_format;
use rustc_hash::FxHashMap;

use super::blocks::join_path;
use super::limits::MAX_MODULE_DEPTH;
use super::variables::is_sensitive;
use super::{BlockInstance, EvalError, EvalResult, EvalScope, Evaluator, InstanceInfo, Memo, UnreadableFile};
use crate::source::{Span, Str};
use crate::syntax::Block;
use crate::value::{
    InstanceRef, Mapping, MappingEntry, MappingKind, Marks, ModuleId, Origin, ReferenceKind, Type, UnknownKind,
    UnknownReason, Value, ValueKind,
};
use crate::workspace::{BlockKind, MergedBlock, Module, ModuleSource, ResolvedModule, VersionRange};

/// The root module, or one instance of a module call.
pub(crate) struct ModuleInstance<'w> {
    pub id: ModuleId,
    /// The source code, which all instances of the module share.
    pub module: &'w Module,
    /// The address and the presence of this instance.
    pub instance: InstanceInfo,
    /// The `module` block in the caller. `None` for the root module.
    pub call: Option<BlockInstance<'w>>,
    /// Whether `module` is a stub (poolint's simplified, built-in copy of a public module) for an older version than
    /// the call requires.
    pub is_stub_outdated: bool,
    /// The versions that the call of a remote module allows.
    pub versions: Option<VersionRange>,
    /// The values of variables, locals, outputs, resources and module calls, by block type and two labels. The second
    /// label is empty except for resources and data sources.
    pub(super) named_values: Memo<(BlockKind, Str, Str)>,
    /// The instances of each expanded block, by the span of the block's header.
    block_instances: RefCell<FxHashMap<Span, Vec<InstanceRef>>>,
    /// The files that expressions in this instance could not read, by the path in their [`UnknownReason`].
    pub(super) unreadable_files: RefCell<FxHashMap<Str, UnreadableFile>>,
}

/// A module call whose source code is not available.
pub(crate) struct UnresolvedCall<'w> {
    /// The module instance that contains `block`.
    pub caller: ModuleId,
    /// The parsed `source` and `version` arguments.
    pub source: ModuleSource,
    /// The `module` block.
    pub block: MergedBlock<'w>,
}

impl<'w> ModuleInstance<'w> {
    /// Creates the instance `id` of `module`, which has no caller: the root module, or a Terragrunt file.
    pub(super) fn new_top_level(id: ModuleId, module: &'w Module) -> Self {
        let presence = Value::new(true, Origin::new_implicit_default());
        let instance =
            InstanceInfo { address: Str::new(), presence, unknown_count_or_for_each_ids: Vec::new(), key_span: None };
        let unit = module.terragrunt_unit.as_deref();
        let is_outdated_stub = unit.is_some_and(|unit| unit.is_stub_outdated);
        let versions = unit.and_then(|unit| unit.versions);
        Self::new(id, ResolvedModule { module, is_outdated_stub, versions }, instance, None)
    }

    fn new(
        id: ModuleId,
        resolved_module: ResolvedModule<'w>,
        instance: InstanceInfo,
        call: Option<BlockInstance<'w>>,
    ) -> Self {
        Self {
            id,
            module: resolved_module.module,
            is_stub_outdated: resolved_module.is_outdated_stub,
            versions: resolved_module.versions,
            instance,
            call,
            named_values: Memo::default(),
            block_instances: RefCell::default(),
            unreadable_files: RefCell::default(),
        }
    }

    /// Returns the top-level scope of this instance.
    pub(crate) fn to_scope(&self) -> EvalScope {
        EvalScope::new(self.id).with_presence(&self.instance.presence)
    }

    /// Returns `local_address` prefixed with the address of this instance.
    pub(super) fn qualify_address(&self, local_address: &Str) -> Str {
        join_path(&self.instance.address, local_address)
    }

    /// Records `instance_ref` as an instance of the block whose header is at `header_span`.
    pub(super) fn add_block_instance(&self, header_span: Span, instance_ref: InstanceRef) {
        self.block_instances.borrow_mut().entry(header_span).or_default().push(instance_ref);
    }

    /// Returns the ids that `select_id` extracts from the instances of the block whose header is at `header_span`.
    pub(super) fn list_block_instances<Id>(
        &self,
        header_span: Span,
        select_id: impl Fn(&InstanceRef) -> Option<Id>,
    ) -> Vec<Id> {
        match self.block_instances.borrow().get(&header_span) {
            Some(instance_refs) => instance_refs.iter().filter_map(select_id).collect(),
            None => Vec::new(),
        }
    }
}

impl<'w> Evaluator<'w> {
    /// Returns the module instance `id`.
    pub(crate) fn get_module(&self, id: ModuleId) -> &ModuleInstance<'w> {
        &self.modules[id.0 as usize]
    }

    /// Iterates over the module instances in order of creation, including those created during the iteration.
    pub(crate) fn iter_modules(&self) -> impl Iterator<Item = &ModuleInstance<'w>> {
        self.modules.iter()
    }

    /// Iterates over the module instance `id` and then its callers, up to the root module.
    pub(crate) fn iter_ancestors(&self, id: ModuleId) -> impl Iterator<Item = &ModuleInstance<'w>> {
        std::iter::successors(Some(self.get_module(id)), |instance| {
            Some(self.get_module(instance.call.as_ref()?.scope.module))
        })
    }

    /// Returns the source of the `module` block `block` in `caller_id`, and the module if its code is available.
    pub(super) fn resolve_module_call(
        &self,
        caller_id: ModuleId,
        block: &MergedBlock<'w>,
    ) -> (ModuleSource, Option<ResolvedModule<'w>>) {
        let caller = self.get_module(caller_id);
        // OpenTofu allows variables and local values in these arguments.
        let evaluate_string =
            |name| self.evaluate_or_unknown(block.get_attribute(name)?.value(), &caller.to_scope()).as_str().cloned();
        let source_address = evaluate_string("source");
        let version = evaluate_string("version");
        let source = ModuleSource::parse(source_address.as_deref().unwrap_or("(unknown)"), version.as_deref());
        let callee = self.resolver.resolve_call(caller.module, &source, block);
        (source, callee)
    }

    /// Returns the instances of the `module` block `block` in `caller_id`.
    pub(super) fn expand_module_call(&self, caller_id: ModuleId, block: &Block) -> Vec<ModuleId> {
        // The call creates the instances. Its only error is a dependency cycle, which cannot occur here because no
        // expression is being evaluated.
        let _ = self.evaluate_module_call(caller_id, &block.labels[0], block.header_span);
        self.get_module(caller_id).list_block_instances(block.header_span, |instance_ref| match instance_ref {
            InstanceRef::Module(id) => Some(*id),
            InstanceRef::Resource(_) => None,
        })
    }

    /// Returns the value of the reference `module.<name>` at `span` in `caller_id`. The first use creates the
    /// instances.
    pub(super) fn evaluate_module_call(&self, caller_id: ModuleId, name: &Str, span: Span) -> EvalResult {
        let caller = self.get_module(caller_id);
        caller.named_values.get_or_compute((BlockKind::Module, name.clone(), Str::new()), span, || {
            let address = eco_format!("module.{name}");
            let Some(block) = caller.module.find_block(BlockKind::Module, name, "") else {
                return self.make_named_unknown(caller_id, UnknownKind::Undeclared, address, Type::Any, span);
            };
            self.report_duplicate_declaration(caller_id, BlockKind::Module, name, "");
            let (_, Some(callee)) = self.resolve_module_call(caller_id, &block) else {
                return self.make_named_unknown(caller_id, UnknownKind::Module, address, Type::Any, span);
            };
            let scope = caller.to_scope();
            if let Err(error) = self.check_module_nesting(caller_id, callee.module, block.base.header_span) {
                return self.report_error_as_unknown(error, &scope);
            }
            self.expand_instances(&block, &address, &scope, &mut |instance, scope| {
                let child_id = ModuleId(self.modules.len() as u32);
                let call = BlockInstance::new(block.clone(), scope, instance.presence.clone());
                self.modules.push(Box::new(ModuleInstance::new(child_id, callee, instance, Some(call))));
                caller.add_block_instance(block.base.header_span, InstanceRef::Module(child_id));
                InstanceRef::Module(child_id)
            })
        })
    }

    /// Fails at `call_span` if a call of `callee` from `caller_id` is recursive or nested too deeply.
    fn check_module_nesting(&self, caller_id: ModuleId, callee: &Module, call_span: Span) -> EvalResult<()> {
        let message = if self.iter_ancestors(caller_id).any(|ancestor| std::ptr::eq(ancestor.module, callee)) {
            "recursive module call: this module calls itself, directly or indirectly".into()
        } else if self.iter_ancestors(caller_id).count() > MAX_MODULE_DEPTH {
            eco_format!("this module call exceeds the limit of {MAX_MODULE_DEPTH} nested modules")
        } else {
            return Ok(());
        };
        Err(EvalError::new_limit_exceeded(call_span, message))
    }

    /// Returns the value of the output `name` of the module instance `module_id`, for the reference at `span`.
    pub(crate) fn evaluate_output(&self, module_id: ModuleId, name: &Str, span: Span) -> EvalResult {
        let instance = self.get_module(module_id);
        let value =
            instance.named_values.get_or_compute((BlockKind::Output, name.clone(), Str::new()), span, || {
                if let Some(output) = instance.module.find_block(BlockKind::Output, name, "")
                    && let Some(attribute) = output.get_attribute("value")
                {
                    let value = self.evaluate_or_unknown(attribute.value(), &instance.to_scope());
                    return if is_sensitive(&output) { value.with_marks_added(Marks::SENSITIVE) } else { value };
                }
                // A module stub declares only some outputs of the real module.
                let kind = if instance.module.is_stub { UnknownKind::Computed } else { UnknownKind::Undeclared };
                let prefix = if module_id == Self::ROOT { "output" } else { &instance.instance.address };
                self.make_named_unknown(module_id, kind, eco_format!("{prefix}.{name}"), Type::Any, span)
            })?;
        Ok(value.map_origin(&|origin| origin.with_reference(span, ReferenceKind::Output(name.clone()))))
    }

    /// Converts `value` to an object if it refers to a module or resource instance, and otherwise returns it unchanged.
    pub(crate) fn dereference_instance(&self, value: Value) -> EvalResult {
        match value.kind {
            ValueKind::Instance(instance_ref) => self.convert_instance_to_object(instance_ref, value.origin.span),
            _ => Ok(value),
        }
    }

    /// Returns the outputs or the attributes of `instance_ref` as an object located at `span`.
    pub(super) fn convert_instance_to_object(&self, instance_ref: InstanceRef, span: Span) -> EvalResult {
        match instance_ref {
            InstanceRef::Resource(id) => self.convert_resource_to_object(id, span),
            InstanceRef::Module(id) => self.convert_module_to_object(id, span),
        }
    }

    fn convert_module_to_object(&self, module_id: ModuleId, span: Span) -> EvalResult {
        let instance = self.get_module(module_id);
        let mut entries = Vec::new();
        for output in instance.module.iter_blocks(BlockKind::Output) {
            let name = &output.labels[0];
            entries.push(MappingEntry::new(name.clone(), self.evaluate_output(module_id, name, span)?));
        }
        let may_have_more_outputs = instance.module.is_stub || !instance.module.are_all_declarations_parsed();
        let unknown_remainder =
            may_have_more_outputs.then(|| UnknownReason::new(UnknownKind::Computed, instance.instance.address.clone()));
        let object = Mapping::new(MappingKind::Object, entries, unknown_remainder);
        Ok(Value::new(object, Origin::from_span(span).with_marks_added(Marks::COMPUTED)))
    }
}
