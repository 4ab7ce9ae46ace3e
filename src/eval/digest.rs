//! Hashes every argument that a root module passes to a provider, to an output, or to a module whose source code is
//! unavailable or replaced by a stub (poolint's simplified, built-in copy of a public module).
//!
//! Comparing the digests of two versions of the code shows which arguments an edit changes.

use std::hash::{Hash, Hasher};

use ecow::eco_format;
use rustc_hash::{FxHashMap, FxHasher};

use super::blocks::join_path;
use super::meta_arguments::{PROVISIONER_BLOCKS, REPETITION_ARGUMENTS, is_meta_argument};
use super::{BlockInstance, EvalScope, Evaluator, ModuleInstance};
use crate::source::{Span, Str};
use crate::syntax::{Attribute, Expr, ExprKind, TraversalStep};
use crate::value::{InstanceRef, Value, ValueKind};
use crate::workspace::{BlockKind, MergedBlock};

/// Identifies an argument within a root module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ArgumentAddress {
    /// The address of a resource instance or a module instance, or a name such as `output.id`.
    pub block: Str,
    /// The dotted path in the block, such as `node_config.taint.effect`. The empty path denotes the block's existence.
    pub path: Str,
}

/// The hash of the values of one argument.
#[derive(Default)]
pub(crate) struct ArgumentDigest {
    hasher: FxHasher,
    /// The expressions that set the argument: one for each nested block.
    pub spans: Vec<Span>,
}

/// The digests of all arguments of a root module.
pub(crate) type ArgumentDigests = FxHashMap<ArgumentAddress, ArgumentDigest>;

impl ArgumentDigest {
    /// Returns the hash, which is comparable between evaluations.
    pub(crate) fn to_hash(&self) -> u64 {
        self.hasher.finish()
    }
}

struct DigestBuilder<'e, 'w> {
    evaluator: &'e Evaluator<'w>,
    digests: ArgumentDigests,
}

impl Evaluator<'_> {
    /// Evaluates and hashes every argument of the root module and its child modules. Returns `None` if that exceeds the
    /// limit on evaluation steps.
    pub(crate) fn compute_argument_digests(&self) -> Option<ArgumentDigests> {
        let mut builder = DigestBuilder { evaluator: self, digests: ArgumentDigests::default() };
        for instance in self.iter_modules() {
            if self.iter_ancestors(instance.id).all(|ancestor| !ancestor.module.is_stub || ancestor.id == Self::ROOT) {
                builder.add_module(instance);
            }
        }
        if self.budget.is_exhausted() { None } else { Some(builder.digests) }
    }

    /// Hashes `value` without its symbol ids and instance ids, which differ between evaluations.
    fn hash_value(&self, value: &Value, hasher: &mut FxHasher) {
        std::mem::discriminant(&value.kind).hash(hasher);
        match &value.kind {
            ValueKind::Null(_) | ValueKind::Bool(_) | ValueKind::Number(_) | ValueKind::String(_) => {
                (value.as_bool(), value.as_number(), value.as_str()).hash(hasher);
            }
            ValueKind::Sequence(sequence) => {
                sequence.items.len().hash(hasher);
                for item in &sequence.items {
                    self.hash_value(item, hasher);
                }
            }
            ValueKind::Mapping(mapping) => {
                mapping.entries().len().hash(hasher);
                for entry in mapping.entries() {
                    entry.key.hash(hasher);
                    self.hash_value(&entry.value, hasher);
                }
            }
            ValueKind::Unknown(unknown) => {
                unknown.reason.hash(hasher);
                for segment in &unknown.segments {
                    self.hash_value(segment, hasher);
                }
                if let Some((_, encoder_argument)) = &unknown.encoder_name_and_argument {
                    self.hash_value(encoder_argument, hasher);
                }
            }
            ValueKind::Conditional(conditional) => {
                self.hash_value(&conditional.if_true, hasher);
                self.hash_value(&conditional.if_false, hasher);
            }
            ValueKind::Instance(InstanceRef::Resource(id)) => self.get_resource(*id).instance.address.hash(hasher),
            ValueKind::Instance(InstanceRef::Module(id)) => self.get_module(*id).instance.address.hash(hasher),
        }
    }

    /// Charges the budget for `value`, and hashes it unless the budget is exhausted.
    fn hash_within_budget(&self, value: &Value, hasher: &mut FxHasher) {
        if self.budget.consume_traversal_steps([value], Span::DUMMY).is_ok() {
            self.hash_value(value, hasher);
        }
    }

    /// Hashes the operands of each operation in `expr` whose result is unknown.
    ///
    /// `hash_value` gives the unknown results of `var.unset + 1` and `var.unset + 2` the same hash, so only the
    /// operands reveal such an edit.
    fn hash_unknown_operations(&self, expr: &Expr, scope: &EvalScope, hasher: &mut FxHasher) {
        let mut hashed_span = Span::DUMMY;
        expr.visit_expressions(&mut |operation| {
            let is_literal = matches!(operation.kind, ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::String(_));
            if !is_literal
                && !hashed_span.contains(operation.span)
                && self.evaluate_expr(operation, scope).is_ok_and(|result| result.as_unknown().is_some())
            {
                hashed_span = operation.span;
                operation.visit_expressions(&mut |operand| self.hash_operand(operand, scope, hasher));
            }
        });
    }

    /// Hashes `operand` if it is a literal or a reference.
    fn hash_operand(&self, operand: &Expr, scope: &EvalScope, hasher: &mut FxHasher) {
        match &operand.kind {
            ExprKind::String(text) | ExprKind::Number(text) => text.hash(hasher),
            ExprKind::Reference(name, steps) => {
                // An unknown index can select any element, so the whole collection before it is hashed.
                let is_known = |step: &&TraversalStep| match step {
                    TraversalStep::Index(index) => self.evaluate_expr(index, scope).is_ok_and(|index| index.is_known()),
                    _ => true,
                };
                let step_count = steps.iter().take_while(is_known).count();
                if let Ok(value) = self.evaluate_reference(name, &steps[..step_count], operand.span, scope) {
                    self.hash_within_budget(&value, hasher);
                }
            }
            _ => {}
        }
    }
}

impl<'w> DigestBuilder<'_, 'w> {
    fn get_or_insert_digest(&mut self, address: &Str, path: &str) -> &mut ArgumentDigest {
        self.digests.entry(ArgumentAddress { block: address.clone(), path: path.into() }).or_default()
    }

    fn add_module(&mut self, instance: &ModuleInstance<'w>) {
        for kind in [BlockKind::Resource, BlockKind::Data, BlockKind::Module] {
            self.add_repeatable_blocks(instance, kind);
        }
        self.add_providers(instance);
        self.add_locals(instance);
        self.add_outputs(instance);
    }

    /// Adds the blocks of `instance` of type `kind`, which is one that supports `count` and `for_each`.
    fn add_repeatable_blocks(&mut self, instance: &ModuleInstance<'w>, kind: BlockKind) {
        let evaluator = self.evaluator;
        let scope = instance.to_scope();
        for block in instance.module.iter_blocks(kind) {
            let [first_label, second_label] = &block.labels;
            let Some(declaration) = instance.module.find_block(kind, first_label, second_label) else { continue };
            let address = instance.qualify_address(&eco_format!("{}.{first_label}.{second_label}", block.kind));
            for attribute in REPETITION_ARGUMENTS.into_iter().filter_map(|name| declaration.get_attribute(name)) {
                self.add_intermediate_value(&address, attribute, &scope);
            }
            if kind == BlockKind::Module {
                self.add_module_call(instance, &declaration);
                continue;
            }
            for resource_id in evaluator.expand_resource_or_data_block(instance.id, kind, block) {
                let resource = evaluator.get_resource(resource_id);
                self.add_block(&resource.instance.address, "", &resource.block);
            }
        }
    }

    fn add_providers(&mut self, instance: &ModuleInstance<'w>) {
        for block in instance.module.iter_blocks(BlockKind::Provider) {
            let provider = BlockInstance::from_provider_block(MergedBlock::from_block(block), instance.to_scope());
            self.add_block(&instance.qualify_address(&eco_format!("provider.{}", block.labels[0])), "", &provider);
        }
    }

    fn add_locals(&mut self, instance: &ModuleInstance<'w>) {
        let address = instance.qualify_address(&"local".into());
        let scope = instance.to_scope();
        for body in instance.module.iter_blocks(BlockKind::Local).filter_map(|block| block.body()) {
            // `find_local` applies override files.
            for local in body.attributes.iter().filter_map(|attribute| instance.module.find_local(&attribute.name)) {
                self.add_intermediate_value(&address, local, &scope);
            }
        }
    }

    fn add_outputs(&mut self, instance: &ModuleInstance<'w>) {
        let scope = instance.to_scope();
        for block in instance.module.iter_blocks(BlockKind::Output) {
            let name = &block.labels[0];
            let output = instance.module.find_block(BlockKind::Output, name, "");
            let Some(attribute) = output.and_then(|output| output.get_attribute("value")) else { continue };
            let address = instance.qualify_address(&eco_format!("output.{name}"));
            // The output of a child module has an effect only through the arguments that read it.
            if instance.call.is_some() {
                self.add_intermediate_value(&address, attribute, &scope);
            } else {
                let value = self.evaluator.evaluate_or_unknown(attribute.value(), &scope);
                self.add_argument(&address, "value", attribute, &value, &scope);
            }
        }
    }

    fn add_module_call(&mut self, caller: &ModuleInstance<'w>, declaration: &MergedBlock<'w>) {
        let evaluator = self.evaluator;
        let name = &declaration.base.labels[0];
        let (_, callee) = evaluator.resolve_module_call(caller.id, declaration);
        // A module stub omits most resources of the real module, so the arguments of its call are hashed instead.
        let is_callee_hashed = callee.is_some_and(|callee| !callee.module.is_stub)
            && evaluator.evaluate_module_call(caller.id, name, declaration.base.header_span).is_ok();
        let mut calls = Vec::new();
        let local_address = eco_format!("module.{name}");
        evaluator.expand_instances(declaration, &local_address, &caller.to_scope(), &mut |instance, scope| {
            calls.push((instance.address, BlockInstance::new(declaration.clone(), scope, instance.presence)));
            // The result of `expand_instances` is discarded, so any reference will do.
            InstanceRef::Module(caller.id)
        });
        for (address, call) in calls {
            if !is_callee_hashed {
                self.add_block(&address, "", &call);
                continue;
            }
            for argument in declaration.iter_attributes() {
                if !is_meta_argument(&declaration.base.kind, &argument.name) {
                    self.add_intermediate_value(&address, argument, &call.scope);
                }
            }
        }
    }

    /// Adds the presence and the arguments of `block`, which is at `block_path` in the instance `address`.
    fn add_block(&mut self, address: &Str, block_path: &str, block: &BlockInstance<'w>) {
        let evaluator = self.evaluator;
        evaluator.hash_value(&block.presence, &mut self.get_or_insert_digest(address, block_path).hasher);
        let mut names = block.list_argument_names();
        names.extend(PROVISIONER_BLOCKS.into_iter().filter(|kind| block.has_blocks(kind)).map(Str::from));
        for name in names {
            let path = join_path(block_path, &name);
            if block.has_blocks(&name) {
                for nested_block in evaluator.expand_nested_blocks(block, &name).iter() {
                    self.add_block(address, &path, nested_block);
                }
            } else if let Some(attribute) = block.find_attribute(&name)
                && let Some(value) = evaluator.evaluate_argument(block, &name)
            {
                self.add_argument(address, &path, attribute, &value, &block.scope);
            }
        }
    }

    fn add_argument(&mut self, address: &Str, path: &str, attribute: &Attribute, value: &Value, scope: &EvalScope) {
        let evaluator = self.evaluator;
        let digest = self.get_or_insert_digest(address, path);
        digest.spans.push(attribute.value_span);
        evaluator.hash_within_budget(value, &mut digest.hasher);
        if !value.is_known() {
            evaluator.hash_unknown_operations(attribute.value(), scope, &mut digest.hasher);
        }
    }

    /// Hashes `attribute`, which defines an intermediate value such as a local value. Only the operands of its unknown
    /// operations are hashed, because its known parts are already in the digests of the arguments that read it.
    fn add_intermediate_value(&mut self, address: &Str, attribute: &Attribute, scope: &EvalScope) {
        let evaluator = self.evaluator;
        if evaluator.evaluate_expr(attribute.value(), scope).is_ok_and(|value| !value.is_known()) {
            let hasher = &mut self.get_or_insert_digest(address, &attribute.name).hasher;
            evaluator.hash_unknown_operations(attribute.value(), scope, hasher);
        }
    }
}
