//! Reads the files that may declare node pools and that no root module evaluates.

use std::sync::Arc;

use super::node_pool_files::read_node_pool_files;
use super::preprocessed_files::read_preprocessed_files;
use crate::analysis::AnalysisCache;
use crate::discovery::Selection;
use crate::source::SourceFile;
use crate::workspace::{Project, Workspace};

/// The files of one project that may declare node pools which no root module evaluates.
#[derive(Default)]
pub(in crate::analysis) struct UnevaluatedSources {
    /// The YAML files that declare Karpenter NodePools.
    pub(super) node_pool_files: Vec<Arc<SourceFile>>,
    /// The templates and encrypted var files.
    preprocessed_files: Vec<Arc<SourceFile>>,
}

impl UnevaluatedSources {
    /// Reads the unevaluated files of `project` that `selection` includes.
    pub(crate) fn from_project(
        workspace: &Workspace,
        project: &Project,
        selection: &Selection,
        cache: &AnalysisCache,
    ) -> Self {
        if project.is_skipped {
            return Self::default();
        }
        let node_pool_files = read_node_pool_files(workspace, project, selection, cache);
        let preprocessed_files =
            read_preprocessed_files(workspace, project, selection).into_iter().map(|file| file.source).collect();
        Self { node_pool_files, preprocessed_files }
    }

    /// Returns the files, so that their ignore comments can be indexed.
    pub(crate) fn iter_files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.node_pool_files.iter().chain(&self.preprocessed_files)
    }
}
