//! Finds the Karpenter NodePools that a resource passes to another tool, such as Helm, to apply.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

use std::sync::Arc;

use crate::model::{CoverageGap, ResourceInfo};
use crate::providers::embedded::node_pool_documents::{declares_node_pool, may_contain_node_pool};
use crate::source::Span;
use crate::syntax::Block;
use crate::workspace::Module;

/// The help text for a NodePool that no `kubectl_manifest` or `kubernetes_manifest` resource applies.
pub(crate) const NODE_POOL_FILE_HELP: &str = "apply it as a NodePool with `kubectl_manifest` or `kubernetes_manifest`, or \
    suppress this finding with `# poolint: ignore[pools-unchecked]` or with `exclude` in .poolint.hcl";

/// The resource types whose arguments can hold a manifest that another tool applies.
const MANIFEST_EMBEDDING_TYPES: [&str; 2] = ["helm_release", "local_file"];

/// Returns the span of the name of the first argument of `block`, a resource of `module`, that contains a NodePool.
pub(super) fn find_embedded_node_pool(module: &Module, block: &Block) -> Option<Span> {
    if !MANIFEST_EMBEDDING_TYPES.contains(&block.labels[0].as_str()) {
        return None;
    }
    let parsed_file = module.files.iter().find(|file| file.source.id == block.span.file)?;
    if !may_contain_node_pool(parsed_file.source.bytes.get(block.span.to_range())?) {
        return None;
    }
    let argument = block.body()?.attributes.iter().find(|argument| declares_node_pool(argument.value()))?;
    Some(argument.name_span)
}

/// Returns the coverage gap for the NodePool at `span`, which `resource` passes to another tool.
pub(in crate::providers) fn build_coverage_gap(resource: &Arc<ResourceInfo>, span: Span) -> CoverageGap {
    CoverageGap {
        resource: Arc::clone(resource),
        span,
        label: "this manifest is not evaluated",
        fingerprint_key: "manifest".into(),
        message: format!(
            "{} passes a Karpenter NodePool to another tool, so that NodePool is not checked",
            resource.display_name
        ),
        help: NODE_POOL_FILE_HELP.into(),
    }
}
