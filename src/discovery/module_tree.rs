//! Finds the child modules of a root module, and which of them may declare resources that poolint checks.
//!
//! No expression is evaluated. The evaluator uses the result to skip modules.

use std::collections::hash_map::Entry;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::Str;
use crate::workspace::{
    BlockKind, MergedBlock, MissingModule, Module, ModulePurpose, ModuleResolver, ModuleSource, Project, Workspace,
};

/// Tells discovery which resources are relevant. `providers` supplies these functions, because `discovery` must not
/// import that layer.
pub(crate) struct ResourceFilter {
    /// Returns `true` if a provider adapter reads resources of the given type.
    pub is_modeled_type: fn(&str) -> bool,
    /// Returns `true` if the module has resources that may create node pools indirectly, such as Kubernetes manifests
    /// and provisioners. Only evaluation shows whether they do.
    pub has_manifests_or_provisioners: fn(&Module) -> bool,
    /// Infers what an unresolved module declares, from its source and its `module` block.
    pub infer_module_purpose: fn(&ModuleSource, &MergedBlock) -> ModulePurpose,
}

/// The modules that one root module calls, directly or indirectly.
#[derive(Default)]
pub(crate) struct ModuleTree<'w> {
    /// The root module and its descendants, each once, in breadth-first order.
    pub modules: Vec<&'w Module>,
    /// The sources of the unresolved modules that appear to declare node pools or networks.
    pub unresolved_sources: Vec<Str>,
    pub missing_modules: Vec<MissingModule<'w>>,
    /// The directories of the modules that cannot declare a modeled resource (one whose type passes
    /// [`ResourceFilter::is_modeled_type`]), either themselves or through a descendant.
    unmodeled_dirs: FxHashSet<&'w Path>,
    /// The directories of the modules that have Kubernetes manifests or provisioners, themselves or in a descendant.
    manifest_or_provisioner_dirs: FxHashSet<&'w Path>,
}

/// For the directory of each module, the directories of the modules that call it.
type CallerMap<'w> = FxHashMap<&'w Path, Vec<&'w Path>>;

impl<'w> ModuleTree<'w> {
    /// Returns the tree of `root`, a module of `project` in `workspace`. `filter` tells which resources are relevant.
    pub(crate) fn from_root(
        workspace: &'w Workspace,
        project: &'w Project,
        root: &'w Module,
        filter: &ResourceFilter,
    ) -> Self {
        let resolver = ModuleResolver::new(workspace, &project.discovery_settings, &root.dir);
        let mut tree = Self { modules: vec![root], ..Self::default() };
        let mut callers = CallerMap::default();
        callers.insert(&root.dir, Vec::new());
        let mut modeled_dirs = Vec::new();
        let mut next_index = 0;
        while let Some(&module) = tree.modules.get(next_index) {
            next_index += 1;
            let mut is_modeled = may_declare_modeled_resource(module, filter);
            for call in module.calls() {
                let Some(block) = module.find_block(BlockKind::Module, &call.name, "") else { continue };
                match resolver.resolve_call(module, &call.source, &block) {
                    Some(resolved) => tree.add_resolved_call(&mut callers, module, resolved.module),
                    None => is_modeled |= tree.add_unresolved_call(&resolver, filter, module, &call.source, block),
                }
            }
            if is_modeled {
                modeled_dirs.push(module.dir.as_path());
            }
        }
        let modeled_dirs = collect_transitive_callers(modeled_dirs, &callers);
        tree.unmodeled_dirs = callers.keys().copied().filter(|dir| !modeled_dirs.contains(dir)).collect();
        let manifest_or_provisioner_modules =
            tree.modules.iter().filter(|module| (filter.has_manifests_or_provisioners)(module));
        tree.manifest_or_provisioner_dirs = collect_transitive_callers(
            manifest_or_provisioner_modules.map(|module| module.dir.as_path()).collect(),
            &callers,
        );
        tree
    }

    /// Returns `true` if `module` or one of its descendants may declare a resource that a provider adapter reads.
    pub(crate) fn may_have_modeled_resources(&self, module: &Module) -> bool {
        !self.unmodeled_dirs.contains(module.dir.as_path())
    }

    /// Returns `true` if [`ResourceFilter::has_manifests_or_provisioners`] holds for `module` or a descendant.
    pub(crate) fn has_manifests_or_provisioners(&self, module: &Module) -> bool {
        self.manifest_or_provisioner_dirs.contains(module.dir.as_path())
    }

    /// Records in `callers` that `caller` calls `callee`, and adds `callee` to the tree if it is new.
    fn add_resolved_call(&mut self, callers: &mut CallerMap<'w>, caller: &'w Module, callee: &'w Module) {
        let entry = callers.entry(&callee.dir);
        if let Entry::Vacant(_) = entry {
            self.modules.push(callee);
        }
        entry.or_default().push(&caller.dir);
    }

    /// Records the `module` block `call` of `caller`, whose `source` does not resolve.
    ///
    /// Returns `true` if `caller` must be evaluated, so that the call is reported.
    fn add_unresolved_call(
        &mut self,
        resolver: &ModuleResolver,
        filter: &ResourceFilter,
        caller: &Module,
        source: &'w ModuleSource,
        call: MergedBlock<'w>,
    ) -> bool {
        let purpose = (filter.infer_module_purpose)(source, &call);
        if matches!(purpose, ModulePurpose::NodePools | ModulePurpose::Network) {
            self.unresolved_sources.push(source.get_display_text().clone());
        }
        match resolver.find_missing_directory(caller, source, &call) {
            Some(missing_directory) => {
                self.missing_modules.push(MissingModule { call, source, purpose, missing_directory });
                purpose != ModulePurpose::Unrelated
            }
            None => purpose == ModulePurpose::NodePools,
        }
    }
}

/// Returns `dirs` and the directories of all their direct and indirect `callers`.
fn collect_transitive_callers<'w>(dirs: Vec<&'w Path>, callers: &CallerMap<'w>) -> FxHashSet<&'w Path> {
    let mut pending_dirs = dirs;
    let mut reached_dirs = FxHashSet::default();
    while let Some(dir) = pending_dirs.pop() {
        if reached_dirs.insert(dir) {
            pending_dirs.extend(&callers[dir]);
        }
    }
    reached_dirs
}

/// Returns `true` if `module` itself may declare a resource of a modeled type, or has a call that cannot be followed.
fn may_declare_modeled_resource(module: &Module, filter: &ResourceFilter) -> bool {
    module.has_call_with_unknown_source()
        || module.iter_blocks(BlockKind::Resource).any(|resource| (filter.is_modeled_type)(&resource.labels[0]))
        || module
            .files
            .iter()
            .any(|file| !file.has_valid_structure() && may_name_modeled_type(&file.source.bytes, filter))
}

/// Returns `true` if `bytes`, the content of a file whose syntax tree is incomplete, may name a modeled type.
///
/// An unreadable file is empty, and a binary or UTF-16 file has NUL bytes. Either may declare anything.
fn may_name_modeled_type(bytes: &[u8], filter: &ResourceFilter) -> bool {
    let mut words = bytes.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    bytes.is_empty() || bytes.contains(&0) || words.any(|word| str::from_utf8(word).is_ok_and(filter.is_modeled_type))
}
