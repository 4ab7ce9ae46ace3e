//! Caches the result of each root instance (a root module in one environment) between runs, for as long as the files
//! that it read are unchanged.

use std::collections::hash_map::Entry::Occupied;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::RootInstanceResult;
use super::coverage_gaps::ModuleEvaluationSummary;
use super::root_instance::{InstanceInputs, has_overlapping_path};
use crate::discovery::ModuleTree;
use crate::source::{Str, is_within};
use crate::syntax::ParsedFile;
use crate::workspace::{Environment, Module};

/// The directory of a root module, the directory of the evaluated module, and the environment name.
type CacheKey = (PathBuf, PathBuf, Option<Str>);

/// The inputs that a cached value was computed from.
#[derive(Clone, Copy)]
struct CacheInputs<'a> {
    module_tree: &'a ModuleTree<'a>,
    module: &'a Module,
    environment: Option<&'a Environment>,
}

impl<'a> CacheInputs<'a> {
    fn from_instance(InstanceInputs { root, module, environment }: InstanceInputs<'a>) -> Self {
        Self { module_tree: &root.module_tree, module, environment }
    }

    fn to_key(self) -> CacheKey {
        let environment_name = self.environment.map(|environment| environment.name.clone());
        // `modules[0]` is the root module.
        (self.module_tree.modules[0].get_root_dir().into(), self.module.dir.clone(), environment_name)
    }

    fn iter_parsed_files(self) -> impl Iterator<Item = &'a Arc<ParsedFile>> {
        let module_files = self.module_tree.modules.iter().flat_map(|module| module.iter_input_files());
        module_files.chain(self.environment.into_iter().flat_map(Environment::iter_var_files))
    }
}

struct CacheEntry<T> {
    /// A changed file is read into a new allocation, so the sources of these are compared by pointer.
    parsed_files: Vec<Arc<ParsedFile>>,
    value: T,
    /// Whether a run has read or written the entry since the last eviction.
    is_used: bool,
}

/// Values that stay valid while the files of a module tree and of an environment are unchanged.
struct ResultCache<T>(Mutex<FxHashMap<CacheKey, CacheEntry<T>>>);

impl<T> Default for ResultCache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone + Send + 'static> ResultCache<T> {
    /// Returns the value for `inputs`. An outdated entry is removed.
    fn get(&self, inputs: CacheInputs) -> Option<T> {
        let key = inputs.to_key();
        let mut entries = self.lock_entries();
        let Occupied(mut entry) = entries.entry(key) else { return None };
        let sources = entry.get().parsed_files.iter().map(|file| Arc::as_ptr(&file.source));
        if !sources.eq(inputs.iter_parsed_files().map(|file| Arc::as_ptr(&file.source))) {
            super::drop_in_background(entry.remove());
            return None;
        }
        entry.get_mut().is_used = true;
        Some(entry.get().value.clone())
    }

    fn insert(&self, inputs: CacheInputs, value: &T) {
        // If a module call's `source` depends on variables, `module_tree` lacks the files of the called module. A
        // change to them would go undetected, so the value is not cached.
        if inputs.module_tree.modules.iter().any(|module| module.has_call_with_unknown_source()) {
            return;
        }
        let parsed_files = inputs.iter_parsed_files().cloned().collect();
        let entry = CacheEntry { parsed_files, value: value.clone(), is_used: true };
        self.lock_entries().insert(inputs.to_key(), entry);
    }

    /// Removes the values that pass `is_outdated`, and returns their number.
    fn remove_where(&self, is_outdated: impl Fn(&T) -> bool) -> usize {
        self.lock_entries().extract_if(|_, entry| is_outdated(&entry.value)).count()
    }

    fn remove_unused(&self) {
        self.lock_entries().retain(|_, entry| std::mem::take(&mut entry.is_used));
    }

    fn lock_entries(&self) -> MutexGuard<'_, FxHashMap<CacheKey, CacheEntry<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The cached results of one workspace. Runs that share the cache must have the same `AnalysisOptions`, except for
/// `selection`. Clones share their entries.
#[derive(Clone, Default)]
pub struct AnalysisCache {
    results: Arc<ResultCache<RootInstanceResult>>,
    summaries: Arc<ResultCache<Arc<ModuleEvaluationSummary>>>,
    /// The YAML files that declare no NodePool, whose contents the workspace does not retain.
    yaml_files_without_pools: Arc<Mutex<FxHashSet<OsString>>>,
}

impl AnalysisCache {
    /// Returns the result of the root-scoped rules for `inputs`, if it is cached and current.
    pub(super) fn get_result(&self, inputs: InstanceInputs) -> Option<RootInstanceResult> {
        let result = self.results.get(CacheInputs::from_instance(inputs))?;
        // The index of a project depends on the selection of the run.
        Some(RootInstanceResult { project_index: inputs.root.project_index, ..result })
    }

    /// Stores `result` for `inputs`, if it is cacheable.
    pub(super) fn insert_result(&self, inputs: InstanceInputs, result: &RootInstanceResult) {
        if result.is_cacheable {
            self.results.insert(CacheInputs::from_instance(inputs), result);
        }
    }

    /// Returns the summary of the root of `module_tree` in `environment`, and calls `summarize` if it is not cached.
    pub(super) fn get_or_summarize(
        &self,
        module_tree: &ModuleTree,
        environment: Option<&Environment>,
        summarize: impl FnOnce() -> ModuleEvaluationSummary,
    ) -> Arc<ModuleEvaluationSummary> {
        // `modules[0]` is the root module.
        let inputs = CacheInputs { module_tree, module: module_tree.modules[0], environment };
        self.summaries.get(inputs).unwrap_or_else(|| {
            let summary = Arc::new(summarize());
            self.summaries.insert(inputs, &summary);
            summary
        })
    }

    /// Removes the entries that read `path` through a function such as `file()`. Returns `true` if there were any.
    pub(super) fn invalidate_path(&self, path: &Path) -> bool {
        let paths = [path.to_path_buf()];
        let file_count = self.lock_yaml_files_without_pools().extract_if(|file| is_within(file.as_ref(), path)).count();
        let summary_count = self.summaries.remove_where(|summary| has_overlapping_path(&summary.files_read, &paths));
        let result_count = self.results.remove_where(|result| result.has_read_any_path(&paths));
        file_count + summary_count + result_count > 0
    }

    /// Returns the paths of the YAML files that are known to declare no NodePool.
    pub(super) fn lock_yaml_files_without_pools(&self) -> MutexGuard<'_, FxHashSet<OsString>> {
        self.yaml_files_without_pools.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Removes the entries that no run has used since the previous call.
    pub(super) fn evict_unused(&self) {
        self.results.remove_unused();
        self.summaries.remove_unused();
    }
}
