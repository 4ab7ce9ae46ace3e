//! Finds the templates and encrypted var files that define or size node pools, and have an extension that Terraform
//! does not load.
//!
//! Each is a coverage gap: code whose node pools are not checked, which is reported as `pools-unchecked`.

use std::sync::Arc;

use super::module_evaluation::{build_unknown_variable_assignment, build_unknown_variable_reason};
use crate::analysis::run::AnalysisRun;
use crate::discovery::{ModuleTree, Selection};
use crate::eval::Evaluator;
use crate::model::{CoverageGap, ResourceInfo};
use crate::providers::{self, ModuleTraversal, RESOURCE_FILTER, is_definite_pool_block};
use crate::source::{SourceFile, SourceKind, Span, Str, format_relative_path, is_within};
use crate::syntax::{Block, ParsedFile};
use crate::workspace::{
    BlockKind, Environment, Module, PreprocessedFile, PreprocessedKind, Project, Workspace, is_sample_path,
};

/// A template or an encrypted var file that the run selects.
pub(super) struct SelectedPreprocessedFile<'w> {
    file: PreprocessedFile<'w>,
    pub source: Arc<SourceFile>,
    /// For a var file, the module in the nearest enclosing directory. `None` for a module template.
    module: Option<&'w Module>,
}

/// Reads the templates and encrypted var files of `project` that `selection` includes, directly or through their
/// module.
pub(super) fn read_preprocessed_files<'w>(
    workspace: &'w Workspace,
    project: &'w Project,
    selection: &Selection,
) -> Vec<SelectedPreprocessedFile<'w>> {
    let files = project.iter_preprocessed_files().filter_map(|file| {
        let mut directories = file.path.ancestors().skip(1).take_while(|dir| is_within(dir, &project.dir));
        let module = match file.kind {
            PreprocessedKind::ModuleTemplate => None,
            _ if is_sample_path(&format_relative_path(file.path, &project.repository_root)) => return None,
            _ => Some(directories.find_map(|dir| workspace.load_module(dir, SourceKind::User))?),
        };
        let is_module_selected = module.is_some_and(|module| {
            module.files.iter().any(|parsed_file| selection.contains_path(&parsed_file.source.path))
        });
        if !is_module_selected && !selection.contains_project(project) && !selection.contains_path(file.path) {
            return None;
        }
        Some(SelectedPreprocessedFile { source: workspace.read_file(file.path, SourceKind::User).ok()?, file, module })
    });
    files.collect()
}

impl AnalysisRun<'_> {
    /// Returns a gap for each selected template or encrypted var file of `project` that defines or sizes node pools.
    pub(super) fn find_preprocessed_file_gaps(&self, project: &Project) -> Vec<CoverageGap> {
        let files = read_preprocessed_files(self.workspace, project, self.selection);
        let gaps = files.iter().filter_map(|selected| {
            let (span, description, action) = match (selected.file.kind, selected.module) {
                // Only a module template has no `module`.
                (_, None) => {
                    (self.find_unrendered_pool(project, selected)?, "is a template that declares node pools", "render")
                }
                // `--var-file` replaces the discovered var files, and may name the rendered or decrypted copy.
                _ if self.has_var_file_option() => return None,
                (PreprocessedKind::EncryptedVarFile, Some(module)) => {
                    if !self.summarize_module(project, module, None).has_pools {
                        return None;
                    }
                    (selected.source.make_span(0..0), "is an encrypted var file of a module with node pools", "decrypt")
                }
                (_, Some(module)) => {
                    let span = self.find_pool_input_assignment(project, module, &selected.source)?;
                    (span, "is a template that sets a node pool input", "render")
                }
            };
            let path = format_relative_path(selected.file.path, &project.repository_root);
            Some(CoverageGap {
                resource: ResourceInfo::from_span(span, format!("`{path}`")),
                span,
                label: "this file is not evaluated",
                message: format!("`{path}` {description}, so those node pools are not fully checked"),
                fingerprint_key: path.into(),
                help: format!(
                    "{action} it to `{}` in the same directory before the run, or add it to `exclude` in .poolint.hcl",
                    selected.file.output_name
                ),
            })
        });
        gaps.collect()
    }

    /// Returns the header of the first node pool block of a template that has no rendered copy in `project`.
    fn find_unrendered_pool(&self, project: &Project, template: &SelectedPreprocessedFile) -> Option<Span> {
        let is_rendered = |block: &Block| {
            let kind = if block.kind == "module" { BlockKind::Module } else { BlockKind::Resource };
            let directories = project.list_dirs_with_module_file(template.file.output_name).into_iter();
            directories
                .filter_map(|dir| self.workspace.load_module(dir, SourceKind::User))
                .any(|module| module.iter_blocks(kind).any(|rendered| rendered.labels == block.labels))
        };
        let parsed_file = ParsedFile::parse_hcl(Arc::clone(&template.source));
        // Template directives are HCL syntax errors, so the blocks come from the parser's error recovery.
        let mut blocks = parsed_file.get_recovered_blocks().iter().map(|recovered| &recovered.block);
        blocks.find(|block| is_definite_pool_block(block) && !is_rendered(block)).map(|block| block.header_span)
    }

    /// Returns the span of the first variable name in `template` whose value sizes a node pool of `module`.
    fn find_pool_input_assignment(&self, project: &Project, module: &Module, template: &SourceFile) -> Option<Span> {
        let assignments = list_variable_assignments(module, template);
        let variable_sources = assignments.iter().map(|(name, _)| build_unknown_variable_assignment(name)).collect();
        let environment = Environment { variable_sources, ..Environment::default() };
        let module_tree = ModuleTree::from_root(self.workspace, project, module, &RESOURCE_FILTER);
        let evaluator = Evaluator::new(self.workspace, project, module, Some(&environment));
        let model = providers::build_model(&evaluator, &module_tree, ModuleTraversal::AllCalls);
        // Each assigned variable is unknown, with a reason that names it. These are the reasons that reach a node
        // pool's existence, VM size, node count or taints.
        let pool_inputs = model.collect_pool_sizing_unknown_reasons();
        assignments
            .iter()
            .find(|(name, _)| pool_inputs.contains(&&build_unknown_variable_reason(name)))
            .map(|(_, span)| *span)
    }
}

/// Returns the name and its span for each line of `template` that assigns a variable of `module`.
///
/// A template need not be valid HCL or JSON, so it is scanned line by line.
fn list_variable_assignments(module: &Module, template: &SourceFile) -> Vec<(Str, Span)> {
    let mut assignments = Vec::new();
    let mut offset = template.get_offset_after_bom();
    for line in template.bytes[offset..].split_inclusive(|byte| *byte == b'\n') {
        let key = line.split(|byte| matches!(byte, b'=' | b':')).next().unwrap_or_default();
        if let Ok(name) = str::from_utf8(key).map(|key| key.trim().trim_matches('"'))
            && module.find_block(BlockKind::Variable, name, "").is_some()
        {
            let start = offset + key.len() - key.trim_ascii_start().len();
            assignments.push((name.into(), template.make_span(start..start + key.trim_ascii().len())));
        }
        offset += line.len();
    }
    assignments
}
