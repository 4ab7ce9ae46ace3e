//! Finds the var files that set node pool inputs, and that no environment applies to those node pools.
//!
//! Each is a coverage gap: code whose node pools are not checked, which is reported as `pools-unchecked`.

use rayon::prelude::*;

use super::module_evaluation::{build_unknown_variable_assignment, build_unknown_variable_reason};
use crate::analysis::RootInstanceResult;
use crate::analysis::run::AnalysisRun;
use crate::discovery::{CandidateRoot, DiscoveredRoots, UnappliedVarFile};
use crate::eval::Evaluator;
use crate::model::{CoverageGap, ResourceInfo};
use crate::providers::{self, ModuleTraversal};
use crate::source::{Span, Str, format_relative_path};
use crate::syntax::{Attribute, ExprKind};

/// A variable or key whose name, without separators, ends in one of these is a node pool setting.
const POOL_SETTING_SUFFIXES: [&str; 9] = [
    "nodepool",
    "nodepools",
    "nodegroups",
    "agentpool",
    "agentpools",
    "workergroups",
    "nodetaints",
    "nodelabels",
    "nodepoolconfig",
];

impl AnalysisRun<'_> {
    /// Returns the gaps for the unapplied var files of the project at `project_index`.
    pub(super) fn find_unused_var_file_gaps(
        &self,
        project_index: usize,
        discovered_roots: &DiscoveredRoots,
        results: &[RootInstanceResult],
    ) -> Vec<CoverageGap> {
        let is_read_as_data = |file: &UnappliedVarFile| {
            results.iter().any(|result| result.files_read.contains(&file.parsed_file.source.path))
        };
        let files = discovered_roots.unapplied_var_files.par_iter().filter(|file| file.project_index == project_index);
        files.filter(|file| !is_read_as_data(file)).filter_map(|file| self.find_var_file_gap(file)).collect()
    }

    /// Returns a gap if `file` sets a node pool input of a candidate root module, or a variable named like one.
    fn find_var_file_gap(&self, file: &UnappliedVarFile) -> Option<CoverageGap> {
        let project_dir = &self.projects[file.project_index].dir;
        let (source, body) = (&file.parsed_file.source, &file.parsed_file.body);
        let path = format_relative_path(&source.path, project_dir);
        let build_gap = |span: Span, label, message, candidate: Option<&CandidateRoot>| CoverageGap {
            resource: ResourceInfo::from_span(span, label),
            span,
            label,
            fingerprint_key: format_relative_path(&source.path, &self.projects[file.project_index].repository_root)
                .into(),
            message,
            help: format!(
                "add the file to `var_files` in an `environment` block{} in .poolint.hcl, or to `exclude` if it is not deployed",
                if candidate.is_some_and(|candidate| candidate.has_environment_blocks) {
                    ""
                } else {
                    " of a `root` block"
                }
            ),
        };
        for candidate in &file.candidates {
            let Some(pool_variables) = self.find_pool_variables(candidate) else { continue };
            let root_path = format_relative_path(&candidate.root.module.dir, project_dir);
            let reason = match (candidate.has_environment_blocks, file.is_partly_used) {
                (true, _) => "no `environment` block lists it",
                (false, true) => "only other root modules use it",
                (false, false) => "no root module uses it",
            };
            if let Some(attribute) = pool_variables.iter().find_map(|name| body.get_attribute(name)) {
                let name = &attribute.name;
                let message =
                    format!("the var file `{path}` sets `{name}`, a node pool input of `{root_path}`, but {reason}");
                return Some(build_gap(attribute.name_span, "this value is not checked", message, Some(candidate)));
            }
            if body.attributes.is_empty() && file.parsed_file.get_first_error().is_some() {
                let message = format!(
                    "the var file `{path}` cannot be parsed and may set node pool inputs of `{root_path}`, but {reason}"
                );
                return Some(build_gap(source.make_span(0..0), "its values are not checked", message, Some(candidate)));
            }
        }
        let attribute = body.attributes.iter().find(|attribute| !file.is_partly_used && has_pool_setting(attribute))?;
        let message =
            format!("the var file `{path}` sets node pools in `{}`, but no root module uses it", attribute.name);
        Some(build_gap(attribute.name_span, "this value is not checked", message, file.candidates.first()))
    }

    /// Returns those of `candidate.variable_names` that its node pools depend on, or `None` if it has no node pool.
    ///
    /// The root module is evaluated with each of those variables set to an unknown value that records the variable's
    /// name. The unknown values in the node pools then show which variables they depend on.
    fn find_pool_variables<'c>(&self, candidate: &'c CandidateRoot) -> Option<Vec<&'c Str>> {
        let root = &*candidate.root;
        let mut environment = root.environments.first()?.clone();
        environment.variable_sources.extend(candidate.variable_names.iter().map(build_unknown_variable_assignment));
        let evaluator =
            Evaluator::new(self.workspace, &self.projects[root.project_index], root.module, Some(&environment));
        let model = providers::build_model(&evaluator, &root.module_tree, ModuleTraversal::AllCalls);
        if model.pools.is_empty() {
            return None;
        }
        // Other resources often share names, labels, zones and versions with node pools. Only
        // `collect_all_pool_unknown_reasons` includes those, so it is used only if the module declares most of the
        // file's variables.
        let pool_inputs = if candidate.is_close_match {
            model.collect_all_pool_unknown_reasons()
        } else {
            model.collect_pool_sizing_unknown_reasons()
        };
        Some(
            candidate
                .variable_names
                .iter()
                .filter(|name| pool_inputs.contains(&&build_unknown_variable_reason(name)))
                .collect(),
        )
    }
}

/// Returns `true` if `attribute`, or a nested key in it, is named like a node pool setting and holds a collection.
fn has_pool_setting(attribute: &Attribute) -> bool {
    let is_pool_setting = |name: &str, value: &ExprKind| {
        let normalized_name = name.replace(['_', '-'], "").to_ascii_lowercase();
        let is_populated = match value {
            ExprKind::Object(entries) => !entries.is_empty(),
            ExprKind::Tuple(items) => !items.is_empty(),
            _ => false,
        };
        is_populated && POOL_SETTING_SUFFIXES.iter().any(|suffix| normalized_name.ends_with(suffix))
    };
    let mut has_setting = is_pool_setting(&attribute.name, &attribute.value().kind);
    attribute.value().visit_expressions(&mut |expr| {
        if let ExprKind::Object(entries) = &expr.kind {
            has_setting |=
                entries.iter().any(|(key, value)| key.as_str().is_some_and(|key| is_pool_setting(key, &value.kind)));
        }
    });
    has_setting
}
