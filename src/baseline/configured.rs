//! Loads and applies the baseline that each project names in its `.poolint.hcl`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Baseline, BaselineEntry};
use crate::analysis::{AcceptedFindings, Analysis, AnalysisOptions, RootInstance};
use crate::diagnostics::Finding;
use crate::error::{BaselineError, Error};
use crate::source::{DiskFileSystem, FileKind, FileSystem, SourceMap};

type BaselineReadResult = Result<Arc<Baseline>, Error>;

/// A cache of the configured baselines, by path. Each file is read once, when a run first selects its project.
#[derive(Debug, Default)]
pub(crate) struct ConfiguredBaselines(Mutex<BTreeMap<PathBuf, BaselineReadResult>>);

impl ConfiguredBaselines {
    /// Removes from `analysis` the findings that their project's baseline accepts, and returns the stale entries.
    ///
    /// `sources` and `options` are those of `analysis`. Fails if a baseline cannot be read, after applying the others.
    pub(crate) fn filter_findings(
        &self,
        analysis: &mut Analysis,
        sources: &SourceMap,
        options: &AnalysisOptions,
    ) -> Result<Vec<BaselineEntry>, Error> {
        let paths: BTreeSet<_> =
            analysis.root_instances.iter().filter_map(|root_instance| root_instance.baseline_path.clone()).collect();
        let mut stale_entries = Vec::new();
        let mut first_error = None;
        for path in paths {
            let is_applicable = |root_instance: &RootInstance| root_instance.baseline_path.as_ref() == Some(&path);
            match self.get_or_read(&path) {
                Ok(baseline) => {
                    stale_entries.extend(baseline.filter_findings_where(analysis, sources, options, is_applicable))
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.map_or(Ok(stale_entries), Err)
    }

    /// Evicts the baselines at or under `path`, so that they are read again. Returns `true` if there were any.
    pub(crate) fn invalidate_path(&self, path: &Path) -> bool {
        self.lock_cache().extract_if(.., |baseline_path, _| baseline_path.starts_with(path)).count() > 0
    }

    /// Evicts all baselines.
    pub(crate) fn invalidate_all(&self) {
        self.lock_cache().clear();
    }

    fn get_or_read(&self, path: &Path) -> BaselineReadResult {
        self.lock_cache().entry(path.into()).or_insert_with(|| read_regular_file(path)).clone()
    }

    fn lock_cache(&self) -> MutexGuard<'_, BTreeMap<PathBuf, BaselineReadResult>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AcceptedFindings for ConfiguredBaselines {
    fn is_accepted(&self, root_instance: &RootInstance, finding: &Finding) -> bool {
        let baseline = root_instance.baseline_path.as_ref().and_then(|path| self.get_or_read(path).ok());
        baseline.is_some_and(|baseline| baseline.is_accepted(root_instance, finding))
    }
}

/// Reads the baseline at `path`, which must be a regular file.
///
/// The path comes from a config in the code under review, which must not make the run block on a pipe or a device.
fn read_regular_file(path: &Path) -> BaselineReadResult {
    if DiskFileSystem.get_metadata(path).is_ok_and(|metadata| metadata.kind != FileKind::RegularFile) {
        return Err(Error::InvalidBaseline { path: path.into(), source: BaselineError::NotRegularFile });
    }
    Baseline::read_file(path).map(Arc::new)
}
