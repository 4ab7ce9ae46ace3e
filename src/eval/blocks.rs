//! Evaluates the arguments and nested blocks of one instance of a block.

use std::cell::RefCell;
use std::rc::Rc;

use ecow::eco_format;

use super::branches::BranchStrategy;
use super::iteration::RepetitionMode;
use super::meta_arguments::is_meta_argument;
use super::{EvalResult, EvalScope, Evaluator, Memo, make_unique_unknown};
use crate::source::{Span, Str};
use crate::syntax::{Attribute, Block};
use crate::value::{Origin, ReferenceKind, UnknownKind, Value};
use crate::workspace::MergedBlock;

type NestedBlocks<'w> = Rc<[BlockInstance<'w>]>;

/// A block together with the scope of one of its instances. Its arguments are evaluated on demand.
pub(crate) struct BlockInstance<'w> {
    /// The span of the block type and labels.
    pub header_span: Span,
    /// A boolean that tells whether the instance exists. It can be unknown.
    pub presence: Value,
    /// The scope of the arguments, which binds `each`, `count` or the iterator of a `dynamic` block.
    pub scope: EvalScope,
    content: BlockContent<'w>,
    arguments: Memo<*const Attribute>,
    /// The nested blocks expanded so far, by block type.
    nested_blocks: RefCell<Vec<(Str, NestedBlocks<'w>)>>,
}

enum BlockContent<'w> {
    Declared(MergedBlock<'w>),
    /// An element of a list that is assigned instead of nested blocks, as in `taint = [{ … }]`.
    Object(Value),
}

impl<'w> BlockInstance<'w> {
    /// Creates the instance of `block` that is evaluated in `scope`, and exists if `presence` is true.
    pub(super) fn new(block: MergedBlock<'w>, scope: EvalScope, presence: Value) -> Self {
        Self::from_content(block.base.header_span, BlockContent::Declared(block), scope, presence)
    }

    /// Creates the instance of the `provider` block `block`, which always exists.
    pub(super) fn from_provider_block(block: MergedBlock<'w>, scope: EvalScope) -> Self {
        Self::new(block, scope, Value::new(true, Origin::new_implicit_default()))
    }

    /// Creates an instance whose arguments are the attributes of `object`, and that exists if `presence` is true.
    pub(crate) fn from_object(object: Value, scope: EvalScope, presence: Value) -> Self {
        Self::from_content(object.origin.span, BlockContent::Object(object), scope, presence)
    }

    fn from_content(header_span: Span, content: BlockContent<'w>, scope: EvalScope, presence: Value) -> Self {
        Self { header_span, presence, scope, content, arguments: Memo::default(), nested_blocks: RefCell::default() }
    }

    /// Returns the block in the source code, or `None` if the instance was created from an object.
    pub(crate) fn as_declared_block(&self) -> Option<&MergedBlock<'w>> {
        match &self.content {
            BlockContent::Declared(block) => Some(block),
            BlockContent::Object(_) => None,
        }
    }

    /// Returns the unevaluated argument `name`.
    pub(crate) fn find_attribute(&self, name: &str) -> Option<&'w Attribute> {
        self.as_declared_block()?.get_attribute(name)
    }

    /// Returns `true` if the block declares a static or `dynamic` nested block of type `kind`.
    pub(crate) fn has_blocks(&self, kind: &str) -> bool {
        self.as_declared_block().is_some_and(|block| !block.list_blocks(kind).is_empty())
    }

    /// Returns the names of the arguments and nested block types, without meta-arguments.
    pub(crate) fn list_argument_names(&self) -> Vec<Str> {
        let Some(block) = self.as_declared_block() else { return Vec::new() };
        let names = block.iter_attributes().map(|attribute| attribute.name.as_str()).chain(block.list_block_kinds());
        names.filter(|name| !is_meta_argument(&block.base.kind, name)).map(Str::from).collect()
    }
}

impl<'w> Evaluator<'w> {
    /// Returns the value of the argument `name` of `block`, or `None` if it is not set.
    pub(crate) fn evaluate_argument(&self, block: &BlockInstance<'w>, name: &str) -> Option<Value> {
        self.try_evaluate_argument(block, name, None)
            .unwrap_or_else(|error| Some(self.report_error_as_unknown(error, &block.scope)))
    }

    /// Like [`Self::evaluate_argument`], but returns an error for a dependency cycle. The error is located at
    /// `reference_span`, or at the argument if `reference_span` is `None`.
    pub(super) fn try_evaluate_argument(
        &self,
        block: &BlockInstance<'w>,
        name: &str,
        reference_span: Option<Span>,
    ) -> EvalResult<Option<Value>> {
        let declaration = match &block.content {
            BlockContent::Declared(declaration) => declaration,
            BlockContent::Object(object) => return Ok(self.get_member(object, name)),
        };
        if let Some(attribute) = declaration.get_attribute(name) {
            let evaluate = || {
                self.evaluate_or_unknown(attribute.value(), &block.scope)
                    .map_origin(&|origin| origin.with_reference(attribute.value_span, ReferenceKind::Argument))
            };
            let cycle_span = reference_span.unwrap_or(attribute.value_span);
            return block.arguments.get_or_compute(attribute, cycle_span, evaluate).map(Some);
        }
        let description = if block.has_blocks(name) && self.is_legacy_module(block.scope.module) {
            eco_format!("`{name}` is a map in Terraform 0.11 block syntax")
        } else if declaration.has_syntax_error() {
            "a block has a syntax error".into()
        } else {
            return Ok(None);
        };
        Ok(Some(make_unique_unknown(UnknownKind::CodeError, description, block.header_span)))
    }

    /// Returns `object[name]`, or `None` if that is missing or null. If `object` is conditional, the result is null in
    /// each branch that lacks `name`.
    pub(super) fn get_member(&self, object: &Value, name: &str) -> Option<Value> {
        let span = object.origin.span;
        let key = Value::new(name, Origin::from_span(span));
        let get_or_null = |operands: &[Value]| {
            let member = self.get_index(&operands[0], &key, span);
            Ok(member.unwrap_or_else(|_| Value::new_null(Origin::new_implicit_default())))
        };
        let member =
            self.map_branches(std::slice::from_ref(object), span, BranchStrategy::AllCombinations, &get_or_null);
        member.ok().filter(|member| !member.is_null())
    }

    /// Returns the nested blocks of type `kind` in `parent`, with `dynamic` blocks expanded. If there are none, the
    /// objects in an argument named `kind` take their place.
    pub(crate) fn expand_nested_blocks(&self, parent: &BlockInstance<'w>, kind: &str) -> NestedBlocks<'w> {
        if let Some((_, cached)) = parent.nested_blocks.borrow().iter().find(|(cached_kind, _)| cached_kind == kind) {
            return Rc::clone(cached);
        }
        let blocks = parent.as_declared_block().map(|block| block.list_blocks(kind)).unwrap_or_default();
        let scope = &parent.scope;
        let instances =
            if let Err(error) = self.budget.consume_pairwise_comparison_steps(blocks.len(), parent.header_span) {
                self.convert_objects_to_blocks(&self.report_error_as_unknown(error, scope), scope)
            } else if !blocks.is_empty() {
                self.instantiate_blocks(&blocks, scope)
            } else if let Some(objects) = self.evaluate_argument(parent, kind) {
                self.convert_objects_to_blocks(&objects, scope)
            } else {
                Vec::new()
            };
        let instances = NestedBlocks::from(instances);
        // The code in `crate::providers` requests many block types that `parent` does not have. That lookup is cheap,
        // so an empty result is not cached.
        if !blocks.is_empty() || !instances.is_empty() {
            parent.nested_blocks.borrow_mut().push((kind.into(), Rc::clone(&instances)));
        }
        instances
    }

    fn instantiate_blocks(&self, blocks: &[&'w Block], scope: &EvalScope) -> Vec<BlockInstance<'w>> {
        let mut instances = Vec::new();
        for &block in blocks {
            if block.kind == "dynamic" {
                instances.extend(self.expand_dynamic_block(block, scope));
            } else {
                let presence = Value::new(true, Origin::from_span(block.header_span));
                instances.push(BlockInstance::new(MergedBlock::from_block(block), scope.clone(), presence));
            }
        }
        instances
    }

    fn expand_dynamic_block(&self, dynamic_block: &'w Block, scope: &EvalScope) -> Vec<BlockInstance<'w>> {
        let Some(body) = dynamic_block.body() else { return Vec::new() };
        let Some(for_each) = body.get_attribute("for_each") else { return Vec::new() };
        let Some(content_block) = body.iter_blocks("content").next() else { return Vec::new() };
        let collection = self.evaluate_or_unknown(for_each.value(), scope);
        let iterations = self.compute_iterations(&collection, RepetitionMode::Dynamic, for_each.value_span, scope);
        let iterator_name = get_iterator_name(dynamic_block);
        let instances = iterations.into_iter().map(|iteration| {
            let iterator = iteration.to_iterator_object(for_each.value_span);
            let scope = scope.with_presence(&iteration.presence).with_binding(iterator_name.clone(), iterator);
            let content = BlockContent::Declared(MergedBlock::from_block(content_block));
            BlockInstance::from_content(dynamic_block.header_span, content, scope, iteration.presence)
        });
        instances.collect()
    }

    /// Returns one block for each element of the list `objects`. A single object gives one block, and null gives none.
    fn convert_objects_to_blocks(&self, objects: &Value, scope: &EvalScope) -> Vec<BlockInstance<'w>> {
        let make_block = |object, presence| BlockInstance::from_object(object, scope.clone(), presence);
        if objects.collect_branches().iter().any(|branch| branch.as_mapping().is_some()) {
            return vec![make_block(objects.clone(), Value::new(true, objects.origin.clone()))];
        }
        let members = self.expand_elements_with_presence(objects, scope);
        members.into_iter().map(|(_, object, presence)| make_block(object, presence)).collect()
    }

    /// Returns `(key, value, presence)` for each element of the list or map `collection`. Null has no elements.
    pub(crate) fn expand_elements_with_presence(
        &self,
        collection: &Value,
        scope: &EvalScope,
    ) -> Vec<(Value, Value, Value)> {
        if collection.is_null() {
            return Vec::new();
        }
        let iterations = self.compute_iterations(collection, RepetitionMode::Dynamic, Span::DUMMY, scope);
        iterations.into_iter().map(|iteration| (iteration.key, iteration.value, iteration.presence)).collect()
    }

    /// Calls `visit` with the dotted path and the value of each argument of `block` and its nested blocks. Each path
    /// starts with `block_path`.
    pub(crate) fn visit_arguments(
        &self,
        block: &BlockInstance<'w>,
        block_path: &str,
        visit: &mut dyn FnMut(Str, Value),
    ) {
        for name in block.list_argument_names() {
            let path = join_path(block_path, &name);
            if block.has_blocks(&name) {
                for nested_block in self.expand_nested_blocks(block, &name).iter() {
                    self.visit_arguments(nested_block, &path, visit);
                }
            } else if let Some(value) = self.evaluate_argument(block, &name) {
                visit(path, value);
            }
        }
    }
}

/// Returns `parent_path.name`, or `name` if `parent_path` is empty.
pub(super) fn join_path(parent_path: &str, name: &Str) -> Str {
    if parent_path.is_empty() { name.clone() } else { eco_format!("{parent_path}.{name}") }
}

/// Returns the name of the iterator variable of `dynamic_block`: its `iterator` argument, or else its label.
pub(super) fn get_iterator_name(dynamic_block: &Block) -> &Str {
    let explicit_name = dynamic_block.body().and_then(|body| body.get_attribute("iterator")?.value().as_name());
    explicit_name.unwrap_or(&dynamic_block.labels[0])
}
