//! The output of discovery: the root modules to evaluate, and the files that none of them uses.

use std::path::PathBuf;
use std::sync::Arc;

use super::ModuleTree;
use crate::source::Str;
use crate::syntax::ParsedFile;
use crate::workspace::{Environment, Module};

/// The result of [`discover_roots`](super::discover_roots). A project index refers to its `projects` argument.
#[derive(Default)]
pub(crate) struct DiscoveredRoots<'w> {
    pub roots: Vec<RootModule<'w>>,
    /// The selected paths that contain no Terraform file. Only evaluation shows which root modules read them.
    pub selected_non_terraform_paths: Vec<PathBuf>,
    /// The selected var files that no root module uses.
    pub unused_var_files: Vec<PathBuf>,
    pub unapplied_var_files: Vec<UnappliedVarFile<'w>>,
    /// The projects that have an invalid config and a selected root module.
    pub invalid_config_project_indexes: Vec<usize>,
    /// The selected directories that could not be listed, each with its error message.
    pub unreadable_dirs: Vec<(PathBuf, String)>,
}

/// A root module, and the environments to evaluate it in.
pub(crate) struct RootModule<'w> {
    pub project_index: usize,
    pub module: &'w Module,
    pub environments: Vec<Environment>,
    pub module_tree: ModuleTree<'w>,
    /// Whether this root module is included only because it may read one of
    /// [`DiscoveredRoots::selected_non_terraform_paths`]. Its results are dropped if evaluation shows that it reads
    /// none of those paths.
    pub is_selected_only_by_data_file: bool,
}

impl RootModule<'_> {
    /// Returns `true` if the root module or a child module may declare a resource that poolint checks.
    pub(crate) fn needs_evaluation(&self) -> bool {
        self.module_tree.may_have_modeled_resources(self.module)
            || self.module_tree.has_manifests_or_provisioners(self.module)
            || self.module.terragrunt_unit.as_ref().is_some_and(|unit| unit.may_have_unread_code())
    }
}

/// A var file that sets variables which no root module receives.
pub(crate) struct UnappliedVarFile<'w> {
    pub project_index: usize,
    pub parsed_file: Arc<ParsedFile>,
    /// Whether some root module uses the file, without declaring all its variables.
    pub is_partly_used: bool,
    /// The modules that declare the unapplied variables, best match first.
    pub candidates: Vec<CandidateRoot<'w>>,
}

/// A module that an [`UnappliedVarFile`] may be intended for.
pub(crate) struct CandidateRoot<'w> {
    pub root: Arc<RootModule<'w>>,
    /// The unapplied variables that the module declares.
    pub variable_names: Vec<Str>,
    /// Whether the module declares most of the file's variables.
    pub is_close_match: bool,
    /// Whether `environment` blocks in the config replace the module's discovered environments.
    pub has_environment_blocks: bool,
}
