//! Runs the steps that build the model of one root module in one environment.

use rustc_hash::FxHashSet;

use super::builder::ModelBuilder;
use super::coverage::{
    terragrunt_unit, unevaluated_resources, unparsed_files, unreadable_files, unresolved_modules, var_file_errors,
};
use super::module_traversal::ModuleTraversal;
use super::registry::{ADAPTERS, is_pool_type, is_supported_type};
use super::{kubernetes, misspelled_inputs, resource_info};
use crate::discovery::{ModuleTree, ResourceFilter};
use crate::eval::{Evaluator, find_unused_iterators};
use crate::model::Model;
use crate::source::SourceKind;
use crate::value::ModuleId;
use crate::workspace::{BlockKind, Module};

/// Tells discovery which resources and module calls can contribute to a model.
pub(crate) const RESOURCE_FILTER: ResourceFilter = ResourceFilter {
    is_modeled_type: is_supported_type,
    has_manifests_or_provisioners: may_define_pools_indirectly,
    infer_module_purpose: unresolved_modules::infer_call_purpose,
};

/// Returns `true` if `module` has a resource, such as a Kubernetes manifest or one with a `local-exec` provisioner,
/// that must be evaluated to tell whether it concerns node pools.
fn may_define_pools_indirectly(module: &Module) -> bool {
    module.iter_blocks(BlockKind::Resource).any(|block| kubernetes::is_supported_type(&block.labels[0]))
        || unevaluated_resources::iter_blocks_that_may_create_pools(module).next().is_some()
}

/// Returns the model of the root module of `evaluator` and of the modules in `module_tree` that `traversal` selects.
pub(crate) fn build_model<'w>(
    evaluator: &Evaluator<'w>,
    module_tree: &ModuleTree<'w>,
    traversal: ModuleTraversal,
) -> Model {
    let follows_all_calls = traversal == ModuleTraversal::AllCalls;
    let search_result = evaluator.find_resources(is_supported_type, &|module| {
        module_tree.may_have_modeled_resources(module)
            && (follows_all_calls || module.source_kind == SourceKind::External)
    });
    let mut builder = ModelBuilder::new(evaluator, module_tree, &search_result.resources);
    builder.record_pending_evaluation_errors(None);
    unresolved_modules::record_unresolved_calls(&mut builder, &search_result.unresolved_calls, traversal);

    for adapter in ADAPTERS {
        (adapter.read_resources)(&mut builder);
    }
    builder.record_subnet_data_sources();
    builder.record_pending_evaluation_errors(None);
    var_file_errors::report_var_file_errors(&mut builder);
    report_module_errors(&mut builder);

    let mut has_unevaluated_node_pool = false;
    if follows_all_calls {
        has_unevaluated_node_pool = kubernetes::read_resources(&mut builder);
        unevaluated_resources::record_coverage_gaps(&mut builder);
        unreadable_files::report_files_used_by_pools(&mut builder);
    }

    // Errors in a root module that only applies Kubernetes objects, none of them a NodePool, are out of scope.
    if builder.model.pools.is_empty()
        && !has_unevaluated_node_pool
        && !module_tree.may_have_modeled_resources(evaluator.get_module(Evaluator::ROOT).module)
    {
        builder.model.code_errors.clear();
    }
    if follows_all_calls && let Some(unit) = &evaluator.get_module(Evaluator::ROOT).module.terragrunt_unit {
        terragrunt_unit::report_unread_parts(&mut builder, unit);
        misspelled_inputs::record_misspelled_inputs(&mut builder, unit);
    }
    builder.model
}

/// Reports the errors that do not depend on values, once for each module that has been evaluated so far.
///
/// That includes a module that was evaluated only for an output, since the model depends on that output.
fn report_module_errors(builder: &mut ModelBuilder) {
    let mut visited_dirs = FxHashSet::default();
    for instance in builder.evaluator.iter_modules() {
        if visited_dirs.insert(&instance.module.dir) {
            report_unused_iterators(builder, instance.id, instance.module);
            unparsed_files::report_syntax_errors(builder, instance.id, instance.module);
        }
    }
}

/// Reports the `dynamic` blocks that never use their iterator, in the node pool resources of `module`.
fn report_unused_iterators(builder: &mut ModelBuilder, module_id: ModuleId, module: &Module) {
    for block in module.iter_blocks(BlockKind::Resource) {
        if !is_pool_type(&block.labels[0]) || !block.header_span.is_user_code() {
            continue;
        }
        for diagnostic in find_unused_iterators(block, module, module_id) {
            let resource = resource_info::from_block(builder.evaluator, module_id, block);
            builder.add_diagnostic(diagnostic, Some(&resource));
        }
    }
}
