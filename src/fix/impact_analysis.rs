//! Analyzes every node pool that depends on the files that fixes edit, in all root modules and environments, including
//! those that the command line did not select.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::analysis::{
    Analysis, AnalysisCache, AnalysisOptions, MergedFinding, Occurrence, RootInstance, analyze_with_cache,
    analyze_workspace,
};
use crate::diagnostics::{FixAction, FixSuggestion};
use crate::error::Error;
use crate::model::Pool;
use crate::source::{DiskFileSystem, FileId, FileSystem, SourceMap, Span};
use crate::value::{Origin, Value};
use crate::workspace::Workspace;

/// Identifies a resource instance, usually a node pool, in one environment of one root module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ResourceInstanceKey<'a> {
    root_dir: &'a Path,
    environment: Option<&'a str>,
    /// `None` matches every resource in this environment of the root module.
    address: Option<&'a str>,
}

impl<'a> ResourceInstanceKey<'a> {
    /// Returns the key of the resource at `address` in `root_instance`.
    pub(crate) fn new(root_instance: &'a RootInstance, address: &'a str) -> Self {
        Self {
            root_dir: &root_instance.root_dir,
            environment: root_instance.environment.as_deref(),
            address: Some(address),
        }
    }

    /// Returns the key of the resources that an occurrence (a finding in one environment of one root module) is about.
    ///
    /// A misspelled map key is reported once for all the node pools that ignore it, so the key for a `RenameKey` fix
    /// matches every resource in that environment of the root module.
    pub(crate) fn from_occurrence(Occurrence { root_instance, finding, .. }: &'a Occurrence) -> Self {
        let key = Self::new(root_instance, &finding.resource.address);
        match &finding.fix_suggestion {
            Some(FixSuggestion { action: FixAction::RenameKey { .. }, .. }) => Self { address: None, ..key },
            _ => key,
        }
    }

    /// Returns `true` if `keys` contains this key, or the same key with `address: None`, which matches every resource.
    pub(crate) fn is_matched_by(self, keys: &FxHashSet<ResourceInstanceKey>) -> bool {
        keys.contains(&self) || keys.contains(&Self { address: None, ..self })
    }
}

/// The options of the analyses that together cover everything that some fixes can affect.
pub(super) struct ImpactScope {
    /// Keeps the `--var` and `--var-file` values of the command line.
    primary_options: AnalysisOptions,
    /// The options without `--var` and `--var-file`, or `None` if the command line has neither. With those arguments,
    /// `primary_options` does not analyze the environments discovered in the repository, but a fix must not break these
    /// environments either.
    discovered_environment_options: Option<AnalysisOptions>,
}

/// The results of the analyses of an [`ImpactScope`].
pub(super) struct ImpactAnalysis(Vec<Analysis>);

impl ImpactScope {
    /// Returns the scope of the root modules that have `findings` or read a file of `edited_spans`.
    pub(crate) fn new<'r>(
        options: &AnalysisOptions,
        sources: &SourceMap,
        findings: impl Iterator<Item = &'r MergedFinding>,
        edited_spans: impl Iterator<Item = Span>,
    ) -> Self {
        let root_instances: Vec<_> = findings
            .flat_map(|merged_finding| &merged_finding.occurrences)
            .map(|occurrence| &occurrence.root_instance)
            .collect();
        let edited_paths = edited_spans.map(|span| sources.get(span.file).path.clone());
        let root_dirs = root_instances.iter().map(|root_instance| root_instance.root_dir.clone());
        let mut paths: BTreeSet<PathBuf> = root_dirs.collect();
        // The directory of a unit in a Terragrunt stack exists only in memory. An edited path selects that unit.
        paths.retain(|dir| DiskFileSystem.path_exists(dir));
        paths.extend(edited_paths);
        // The whole repository is searched for affected root modules, except with `--config`: that file applies to the
        // selected projects, and may not suit the others.
        let mut repository_roots = BTreeSet::new();
        if options.config_path.is_none() {
            repository_roots.extend(root_instances.iter().map(|root_instance| &root_instance.repository_root));
        }
        let extra_search_dirs = repository_roots.into_iter().cloned().collect();
        let mut primary_options = AnalysisOptions { retains_models: true, extra_search_dirs, ..options.clone() };
        primary_options.selection.paths = paths.into_iter().collect();
        primary_options.selection.environments.clear();
        if options.selection.cli_inputs.is_empty() {
            return Self { primary_options, discovered_environment_options: None };
        }

        let mut discovered_environment_options = primary_options.clone();
        discovered_environment_options.selection.cli_inputs.clear();
        if options.selection.paths.is_empty() {
            primary_options.selection.paths.push(options.working_dir.clone());
        } else {
            primary_options.selection.paths.extend_from_slice(&options.selection.paths);
        }
        Self { primary_options, discovered_environment_options: Some(discovered_environment_options) }
    }

    /// Returns the options of each analysis.
    pub(crate) fn iter_analysis_options(&self) -> impl Iterator<Item = &AnalysisOptions> {
        std::iter::once(&self.primary_options).chain(&self.discovered_environment_options)
    }

    /// Runs the analyses on `workspace`. `cache` is empty or belongs to the analysis that produced the findings.
    pub(crate) fn analyze_impact(&self, workspace: &Workspace, cache: &AnalysisCache) -> Result<ImpactAnalysis, Error> {
        let mut analyses = vec![analyze_with_cache(workspace, &self.primary_options, cache)?];
        if let Some(options) = &self.discovered_environment_options {
            analyses.push(analyze_workspace(workspace, options)?);
        }
        Ok(ImpactAnalysis(analyses))
    }
}

impl ImpactAnalysis {
    /// Returns every occurrence of every finding.
    pub(crate) fn iter_occurrences(&self) -> impl Iterator<Item = &Occurrence> {
        self.0.iter().flat_map(|analysis| &analysis.findings).flat_map(|merged_finding| &merged_finding.occurrences)
    }

    /// Returns the spans of all sensitive values.
    pub(crate) fn iter_sensitive_spans(&self) -> impl Iterator<Item = Span> {
        self.0.iter().flat_map(|analysis| &analysis.sensitive_spans).copied()
    }

    fn iter_pools(&self) -> impl Iterator<Item = (ResourceInstanceKey<'_>, &Pool)> {
        self.0.iter().flat_map(|analysis| &analysis.models).flat_map(|evaluated| {
            evaluated
                .model
                .pools
                .iter()
                .map(|pool| (ResourceInstanceKey::new(&evaluated.root_instance, &pool.resource.address), pool))
        })
    }

    /// Returns a hash of the settings of each node pool.
    pub(crate) fn compute_pool_digests(&self) -> FxHashMap<ResourceInstanceKey<'_>, u64> {
        let mut hashers: FxHashMap<ResourceInstanceKey, FxHasher> = FxHashMap::default();
        for (pool_key, pool) in self.iter_pools() {
            let hasher = hashers.entry(pool_key).or_default();
            visit_pool_settings(pool, &mut |text, _| text.hash(hasher));
            hasher.write_u8(0);
        }
        hashers.into_iter().map(|(pool_key, hasher)| (pool_key, hasher.finish())).collect()
    }

    /// Returns an index from source spans to the node pools whose settings depend on them.
    pub(crate) fn build_dependent_index(&self) -> DependentPoolIndex<'_> {
        let mut index = DependentPoolIndex::default();
        for (pool_key, pool) in self.iter_pools() {
            visit_pool_settings(pool, &mut |_, origin| {
                let input_origins = origin.iter_inputs().flat_map(Origin::collect_leaf_origins);
                let spans = std::iter::once(origin).chain(input_origins).map(|origin| origin.span);
                for span in spans.filter(|span| span.is_user_code()) {
                    index.spans_by_file.entry(span.file).or_default().push((span, index.pools.len() as u32));
                }
            });
            index.pools.push(pool_key);
        }
        for spans in index.spans_by_file.values_mut() {
            spans.sort_unstable_by_key(|(span, _)| span.start);
        }
        index
    }
}

/// Maps source spans to the node pools that take a value from them.
#[derive(Default)]
pub(super) struct DependentPoolIndex<'a> {
    pools: Vec<ResourceInstanceKey<'a>>,
    /// Each span with the index in `pools` of a node pool that depends on it, sorted by start offset.
    spans_by_file: FxHashMap<FileId, Vec<(Span, u32)>>,
}

impl<'a> DependentPoolIndex<'a> {
    /// Returns the node pools that take a value from inside `target`. A node pool may appear more than once.
    pub(crate) fn iter_dependents(&self, target: Span) -> impl Iterator<Item = ResourceInstanceKey<'a>> {
        let spans = self.spans_by_file.get(&target.file).map_or(&[][..], Vec::as_slice);
        let spans_from_start = &spans[spans.partition_point(|(span, _)| span.start < target.start)..];
        let candidates = spans_from_start.iter().take_while(move |(span, _)| span.start < target.end);
        candidates
            .filter(move |(span, _)| target.contains(*span))
            .map(|(_, pool_index)| self.pools[*pool_index as usize])
    }
}

/// Calls `visit` with the text and origin of each map key and scalar in the arguments of `pool`, of each part of its
/// labels and taints, and of each VM size.
fn visit_pool_settings(pool: &Pool, visit: &mut dyn FnMut(&str, &Origin)) {
    let labels = pool.labels.iter().flat_map(|label| [&label.key, &label.value]);
    let taints = pool.iter_explicit_taints().flat_map(|taint| [&taint.key, &taint.value, &taint.effect_text]);
    for setting in labels.chain(taints).chain(pool.vm_sizes.iter().map(|size| &size.name)) {
        for branch in setting.collect_branches() {
            visit(branch.as_known().map_or("", |text| text), &branch.origin);
        }
    }
    for argument in pool.arguments.iter() {
        visit_nested_values(&argument.value, visit);
    }
}

fn visit_nested_values(value: &Value, visit: &mut dyn FnMut(&str, &Origin)) {
    for value in value.collect_branches() {
        let number_or_bool_text =
            value.as_number().map(ToString::to_string).or(value.as_bool().map(|flag| flag.to_string()));
        visit(value.as_str().map_or(number_or_bool_text.as_deref().unwrap_or_default(), |text| text), &value.origin);
        let items = value.as_sequence().into_iter().flat_map(|list| &list.items);
        let segments = value.as_unknown().into_iter().flat_map(|unknown| &unknown.segments);
        for nested_value in items.chain(segments) {
            visit_nested_values(nested_value, visit);
        }
        for entry in value.as_mapping().into_iter().flat_map(|map| map.entries()) {
            visit(&entry.key, &entry.key_origin);
            visit_nested_values(&entry.value, visit);
        }
    }
}
