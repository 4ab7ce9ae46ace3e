//! Reports the resources that create node pools in a way that no adapter reads: azapi, an unsupported provider, a CLI
//! command in `local-exec`, or a NodePool in the values of a Helm release.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

use std::sync::Arc;

use super::azapi::{self, AzapiEffect};
use super::{embedded_manifests, provisioners, unsupported_resources};
use crate::eval::Evaluator;
use crate::model::{CoverageGap, Model, ResourceInfo};
use crate::providers::builder::ModelBuilder;
use crate::providers::reader::BlockReader;
use crate::providers::resource_info;
use crate::syntax::Block;
use crate::value::{UnknownKind, UnknownReason};
use crate::workspace::{BlockKind, Module};

/// Returns the resource blocks of `module` that may create node pools through azapi, an unsupported provider, an
/// embedded manifest or `local-exec`.
///
/// Prefilters on resource types and source bytes avoid parsing most other blocks.
pub(in crate::providers) fn iter_blocks_that_may_create_pools(module: &Module) -> impl Iterator<Item = &Block> {
    let has_real_code = !module.is_stub || module.terragrunt_unit.is_some();
    let may_have_local_exec = has_real_code && provisioners::may_have_local_exec(module);
    module.iter_blocks(BlockKind::Resource).filter(move |block| {
        azapi::may_affect_pools(block)
            || (has_real_code && unsupported_resources::declares_unsupported_pool(block))
            || embedded_manifests::find_embedded_node_pool(module, block).is_some()
            || (may_have_local_exec && provisioners::has_local_exec(block))
    })
}

/// Adds to the model of `builder` one coverage gap for each block from [`iter_blocks_that_may_create_pools`] that does
/// create or change node pools, in each module instance.
pub(in crate::providers) fn record_coverage_gaps(builder: &mut ModelBuilder) {
    let evaluator = builder.evaluator;
    let module_tree = builder.module_tree;
    // `has_manifests_or_provisioners` covers a module and its descendants, so this tests the whole module tree.
    if !module_tree.has_manifests_or_provisioners(evaluator.get_module(Evaluator::ROOT).module) {
        return;
    }
    // `kubernetes::read_resources` has already instantiated every module for which `has_manifests_or_provisioners` is
    // true, so `iter_modules` includes all of them.
    let module_instances: Vec<_> = evaluator
        .iter_modules()
        .filter(|instance| module_tree.has_manifests_or_provisioners(instance.module))
        .collect();
    for instance in module_instances {
        for block in iter_blocks_that_may_create_pools(instance.module) {
            let resource = resource_info::from_block(evaluator, instance.id, block);
            for resource_id in evaluator.expand_resource(instance.id, block) {
                let reader = BlockReader::from_resource(evaluator, evaluator.get_resource(resource_id));
                if let Some(gap) = check_instance(&mut builder.model, instance.module, block, &reader, &resource) {
                    record_unmodeled_pools(&mut builder.model, &resource);
                    builder.model.coverage_gaps.push(gap);
                    break;
                }
            }
        }
    }
    builder.discard_non_limit_diagnostics();
}

/// Returns the coverage gap of the instance that `reader` reads. `resource` describes its `block` in `module`.
///
/// Node auto-provisioning is not a gap, but is recorded in `model` as a source of unmodeled node pools.
fn check_instance(
    model: &mut Model,
    module: &Module,
    block: &Block,
    reader: &BlockReader,
    resource: &Arc<ResourceInfo>,
) -> Option<CoverageGap> {
    if azapi::may_affect_pools(block) {
        match azapi::find_effect(reader) {
            Some(AzapiEffect::ConfiguresPools(operation)) => {
                return Some(azapi::build_coverage_gap(operation, block, reader, resource));
            }
            Some(AzapiEffect::EnablesAutoProvisioning) => record_unmodeled_pools(model, resource),
            None => {}
        }
    }
    if let Some(gap) = unsupported_resources::find_coverage_gap(block, resource) {
        return Some(gap);
    }
    if let Some(gap) = provisioners::find_coverage_gap(reader, resource) {
        return Some(gap);
    }
    let span = embedded_manifests::find_embedded_node_pool(module, block)?;
    Some(embedded_manifests::build_coverage_gap(resource, span))
}

fn record_unmodeled_pools(model: &mut Model, resource: &ResourceInfo) {
    model.unmodeled_pools_reason.get_or_insert_with(|| {
        let description = format!("{} adds node pools that poolint does not evaluate", resource.display_name);
        UnknownReason::new(UnknownKind::NotModeled, description)
    });
}
