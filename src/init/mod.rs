//! Infers a policy from the existing node pools, for `poolint init`.
//!
//! Each block describes what most node pools do. The normal analysis then runs with the generated config, and each node
//! pool that violates a block is excluded by that block's `when`. This module therefore duplicates no rule logic.

mod classification;
mod hcl;
mod inferred_block;
mod labels;
mod pool_index;
mod verification;
mod vm_sizes;
mod when_condition;

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::analysis::{Analysis, AnalysisOptions};
use crate::error::Error;
use crate::report::Location;
use crate::workspace::{CONFIG_FILE, Workspace};
use inferred_block::InferredBlock;
use pool_index::PoolIndex;
use verification::{ExistingFindings, PolicyVerification};

const HEADER_COMMENT: &str = "Inferred by `poolint init` from the existing node pools. Delete what you do not want to \
    enforce, and tighten the rest. `poolint explain RULE` describes each rule.";
const EMPTY_POLICY_COMMENT: &str = "# Too few node pool settings are known to infer a policy block. An example:\n#\n\
    # label \"team\" {\n#   required = true\n# }\n";

/// A generated config file that has not been written yet.
pub(crate) struct InferredPolicy {
    pub path: PathBuf,
    pub text: String,
    /// The header of each block, with the descriptions of its exclusions.
    pub blocks: Vec<(String, Vec<String>)>,
    /// The unknown inputs that prevent a policy check from passing or failing. Such an undecided check fails the run.
    pub unknown_inputs: Vec<String>,
    /// The errors and warnings that are reported without the policy but not with it.
    pub removed_findings: Vec<String>,
}

type AnalysisRunner<'a> = &'a dyn Fn(&Workspace, &AnalysisOptions) -> Result<Analysis, Error>;

/// Returns the policy inferred for the project in `project_dir`, or `None` if it has no node pools, and the analysis of
/// the project without a policy.
pub(crate) fn infer_policy(
    workspace: &mut Workspace,
    options: &AnalysisOptions,
    project_dir: &Path,
    analyze: AnalysisRunner,
) -> Result<(Option<InferredPolicy>, Analysis), Error> {
    let path = project_dir.join(CONFIG_FILE);
    let mut options = AnalysisOptions { retains_models: true, ..options.clone() };
    options.selection.paths = vec![project_dir.into()];
    // An empty in-memory config file hides any file at `path`, so the first analysis has no policy.
    workspace.set_overlay(&path, Some(Vec::new()));
    let analysis_without_policy = analyze(workspace, &options)?;
    let pool_index = PoolIndex::from_analysis(&analysis_without_policy, project_dir);
    let existing_findings = ExistingFindings::from_analysis(&analysis_without_policy);
    if pool_index.pools.is_empty() {
        return Ok((None, analysis_without_policy));
    }
    let mut blocks: Vec<InferredBlock> = classification::infer_block(&pool_index).into_iter().collect();
    blocks.extend(labels::infer_blocks(&pool_index));
    blocks.extend(vm_sizes::infer_block(&pool_index));
    options.retains_models = false;
    // Each iteration excludes a node pool or removes a block, so the loop terminates.
    let (unknown_inputs, removed_findings) = loop {
        blocks.retain(InferredBlock::applies_to_any_pool);
        if blocks.is_empty() {
            break Default::default();
        }
        let (text, block_ranges) = render_policy(&blocks, &pool_index, &[]);
        workspace.set_overlay(&path, Some(text.into_bytes()));
        let analysis_with_policy = analyze(workspace, &options)?;
        let result = PolicyVerification::from_analysis(&analysis_with_policy, &existing_findings, |span| {
            Location::from_span(span, &workspace.sources, project_dir)
        });
        if result.new_findings.is_empty() {
            break (
                result.unknown_inputs,
                verification::list_removed_findings(&analysis_without_policy, &analysis_with_policy),
            );
        }
        let config_file = workspace.sources.find_by_path(&path).map(|file| file.id);
        if !result.exclude_failing_pools(&mut blocks, config_file, &block_ranges, &pool_index) {
            // The new findings point at no particular block, so remove blocks until they disappear.
            blocks.remove(0);
        }
    };
    let (text, _) = render_policy(&blocks, &pool_index, &unknown_inputs);
    let blocks = blocks.iter().map(|block| (block.header.clone(), block.describe_exclusions(&pool_index))).collect();
    Ok((Some(InferredPolicy { path, text, blocks, unknown_inputs, removed_findings }), analysis_without_policy))
}

/// Returns the text of the config file, and the byte range of each of `blocks` in it.
fn render_policy(
    blocks: &[InferredBlock],
    pool_index: &PoolIndex,
    unknown_inputs: &[String],
) -> (String, Vec<Range<usize>>) {
    let mut text = hcl::format_comment("", HEADER_COMMENT);
    if !unknown_inputs.is_empty() {
        text += "#\n# An undecided policy check fails the run. `poolint` reports these inputs until they are known:\n";
        text += &hcl::format_comment_list(unknown_inputs);
    }
    if blocks.is_empty() {
        text.extend(["\n", EMPTY_POLICY_COMMENT]);
    }
    let mut block_ranges = Vec::new();
    for block in blocks {
        let start = text.len();
        text.extend(["\n", &block.to_hcl(pool_index)]);
        block_ranges.push(start..text.len());
    }
    (text, block_ranges)
}
