//! Records the unresolved module calls that appear to declare node pools or make `terraform init` fail. A call is
//! unresolved if the source code of its module is not available.

use std::sync::Arc;

use ecow::eco_format;
use rustc_hash::FxHashSet;

use super::module_purpose::{infer_module_purpose, split_name_words};
use crate::eval::{Evaluator, UnresolvedCall};
use crate::model::{ResourceInfo, UnresolvedCause, UnresolvedModule};
use crate::providers::builder::ModelBuilder;
use crate::providers::module_traversal::ModuleTraversal;
use crate::providers::resource_info;
use crate::source::Span;
use crate::value::{UnknownKind, UnknownReason};
use crate::workspace::{MergedBlock, ModulePurpose, ModuleSource};

/// Infers what the module at `source` declares, from the names in its `call`.
pub(in crate::providers) fn infer_call_purpose(source: &ModuleSource, call: &MergedBlock) -> ModulePurpose {
    let argument_names: Vec<_> = call.iter_attributes().map(|argument| argument.name.as_str()).collect();
    infer_module_purpose(source, &call.base.labels[0], &argument_names)
}

/// Returns `true` if the names in `call` and its `source` suggest that the module declares node pools.
pub(super) fn is_pool_module_call(source: &ModuleSource, call: &MergedBlock) -> bool {
    infer_call_purpose(source, call) == ModulePurpose::NodePools
}

/// Records in the model of `builder` each of `calls` that may add nodes, and the local modules that do not exist.
///
/// The calls become findings if `traversal` is `AllCalls`, the mode for a root module. When a child module is checked
/// by itself, they are not reported, because its caller's arguments determine whether each call has instances.
pub(in crate::providers) fn record_unresolved_calls(
    builder: &mut ModelBuilder,
    calls: &[UnresolvedCall],
    traversal: ModuleTraversal,
) {
    let evaluator = builder.evaluator;
    let module_tree = builder.module_tree;
    let is_root_module = traversal == ModuleTraversal::AllCalls;
    let missing_call_spans: FxHashSet<_> =
        module_tree.missing_modules.iter().map(|missing_module| missing_module.call.base.header_span).collect();
    let mut reported_call_spans = FxHashSet::default();
    for call in calls {
        let declares_pools =
            is_pool_module_call(&call.source, &call.block) && !evaluator.has_zero_instances(call.caller, &call.block);
        // A Fargate profile is not a node pool, but it can run pods that no node pool accepts.
        if !declares_pools && !is_fargate_module(&call.source) {
            continue;
        }
        let resource = resource_info::from_block(evaluator, call.caller, call.block.base);
        builder.model.unmodeled_pools_reason = Some(UnknownReason::new(UnknownKind::Module, resource.address.clone()));
        if declares_pools && is_root_module {
            let header_span = call.block.base.header_span;
            let cause = match call.source {
                _ if missing_call_spans.contains(&header_span) => UnresolvedCause::MissingDirectory,
                ModuleSource::Local(_) => UnresolvedCause::NotCheckedOut,
                ModuleSource::Remote(_) => UnresolvedCause::NotDownloaded,
            };
            reported_call_spans.insert(header_span);
            builder.model.unresolved_modules.push(build_unresolved_module(resource, &call.source, &call.block, cause));
        }
    }
    if is_root_module && module_tree.may_have_modeled_resources(evaluator.get_module(Evaluator::ROOT).module) {
        record_missing_modules(builder, &reported_call_spans);
    }
}

fn is_fargate_module(source: &ModuleSource) -> bool {
    split_name_words(source.get_display_text()).iter().any(|word| word == "fargate")
}

/// Records the calls to local modules that do not exist, except for those whose headers are in `reported_call_spans`.
///
/// `terraform init` loads every module, so it fails even on a call that has no instances or is never evaluated.
fn record_missing_modules(builder: &mut ModelBuilder, reported_call_spans: &FxHashSet<Span>) {
    let (reported_modules, unreported_modules): (Vec<_>, Vec<_>) = builder
        .module_tree
        .missing_modules
        .iter()
        .partition(|module| reported_call_spans.contains(&module.call.base.header_span));
    let mut reported_dirs: FxHashSet<_> = reported_modules.iter().map(|module| &module.missing_directory).collect();
    for module in unreported_modules {
        let block = module.call.base;
        let address = eco_format!("module.{}", block.labels[0]);
        if module.purpose == ModulePurpose::Unknown {
            builder.model.unmodeled_pools_reason = Some(UnknownReason::new(UnknownKind::Module, address.clone()));
        }
        // A missing directory is reported once, even if several module sources point into it.
        if !reported_dirs.insert(&module.missing_directory) {
            continue;
        }
        let mut resource = ResourceInfo::from_span(block.header_span, eco_format!("`{address}`"));
        if let Some(resource) = Arc::get_mut(&mut resource) {
            resource.address = address;
        }
        let cause = UnresolvedCause::MissingDirectory;
        builder.model.unresolved_modules.push(build_unresolved_module(resource, module.source, &module.call, cause));
    }
}

fn build_unresolved_module(
    resource: Arc<ResourceInfo>,
    source: &ModuleSource,
    call: &MergedBlock,
    cause: UnresolvedCause,
) -> UnresolvedModule {
    let source_span = call.get_attribute("source").map_or(call.base.header_span, |argument| argument.value_span);
    UnresolvedModule { resource, source: source.get_display_text().clone(), source_span, cause }
}
