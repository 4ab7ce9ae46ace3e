//! Groups the var files of a root module into environments.
//!
//! `prod.tfvars` is the environment `prod`, and so are the files in `prod/`. A group with a name such as `common` is a
//! base group: its values apply in the environments beside and below it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::precedence::{merge_variable_sources, sort_by_load_order};
use crate::source::{Str, format_relative_path};
use crate::workspace::{Environment, VarFile, VariableSource};

/// The names of groups that may be base groups.
const SHARED_NAMES: [&str; 4] = ["common", "shared", "global", "defaults"];
/// Directory names that do not name an environment.
const GENERIC_DIRECTORY_NAMES: [&str; 4] = ["terraform", "tofu", "vars", "tfvars"];

/// The var files of one environment or base group, in load order.
#[derive(Clone)]
struct VarFileGroup<'f> {
    /// A directory, or the path of a file without its extension. The last component is the name of the group.
    path: PathBuf,
    files: Vec<&'f VarFile>,
}

/// How a group is used. `shared.tfvars` may be a base group, an environment, or both.
struct GroupRole {
    is_base: bool,
    is_environment: bool,
}

impl VarFileGroup<'_> {
    fn get_name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or(Environment::DEFAULT_NAME)
    }

    fn has_shared_name(&self) -> bool {
        SHARED_NAMES.contains(&self.get_name())
    }

    fn is_unreadable(&self) -> bool {
        self.files.iter().all(|file| file.is_unreadable())
    }

    /// Returns `true` if this group is in or below the directory that contains `base_group`.
    fn is_in_scope_of(&self, base_group: &VarFileGroup) -> bool {
        base_group.path.parent().is_some_and(|dir| self.path.starts_with(dir))
    }

    fn collect_variable_names(&self) -> FxHashSet<&Str> {
        self.files.iter().flat_map(|file| file.iter_variable_names()).collect()
    }

    fn build_variable_sources(&self, root_dir: &Path) -> Vec<VariableSource> {
        self.files.iter().flat_map(|file| file.build_variable_sources(root_dir)).collect()
    }

    /// Returns the role of this group among `groups`.
    ///
    /// A group whose name is not in `SHARED_NAMES` is an environment. A group whose name is in `SHARED_NAMES` is
    /// normally a base group, but base values that every environment overrides would be useless. So if the group sets
    /// all of `overridden_names`, the variables that every sibling environment sets, its role depends on their share:
    ///
    /// - `overridden_names` are all of its variables: it is only an environment.
    /// - They are more than half of its variables: it is both a base group and an environment.
    /// - Otherwise: it is only a base group.
    ///
    /// The group `defaults` is never an environment, and the group `common` never has both roles.
    fn infer_role(&self, groups: &[VarFileGroup]) -> GroupRole {
        const BASE_ONLY: GroupRole = GroupRole { is_base: true, is_environment: false };
        const ENVIRONMENT_ONLY: GroupRole = GroupRole { is_base: false, is_environment: true };
        if !self.has_shared_name() {
            return ENVIRONMENT_ONLY;
        }
        let names = self.collect_variable_names();
        let overridden_names = self.collect_common_sibling_variables(groups);
        if self.get_name() == "defaults" || overridden_names.is_empty() || !overridden_names.is_subset(&names) {
            return BASE_ONLY;
        }
        if overridden_names.len() == names.len() {
            return ENVIRONMENT_ONLY;
        }
        let is_mostly_overridden = overridden_names.len() * 2 > names.len();
        GroupRole { is_base: true, is_environment: self.get_name() != "common" && is_mostly_overridden }
    }

    /// Returns the variables that are set by every readable environment of `groups` in the directory of this group.
    fn collect_common_sibling_variables<'g>(&self, groups: &'g [VarFileGroup]) -> FxHashSet<&'g Str> {
        groups
            .iter()
            .filter(|group| group.path.parent() == self.path.parent())
            .filter(|group| !group.has_shared_name() && !group.is_unreadable())
            .map(VarFileGroup::collect_variable_names)
            .reduce(|common_names, names| &common_names & &names)
            .unwrap_or_default()
    }
}

/// Returns the environments that `files` form for the root module in `root_dir`. There is always at least one.
///
/// Each environment starts with `base_sources`.
pub(super) fn group_into_environments(
    root_dir: &Path,
    base_sources: &[VariableSource],
    files: &[&VarFile],
) -> Vec<Environment> {
    let (base_groups, mut environment_groups) = partition_by_role(&group_var_files(root_dir, files));
    let has_base_values = base_sources.iter().any(|source| matches!(source, VariableSource::File(_)))
        || base_groups.iter().any(|group| !group.is_unreadable());
    // In an environment whose files are all unreadable, the base values are unknown. If no environment has a readable
    // file, the base values would never be checked, so a `default` environment is added for them. `default` also gets
    // the unreadable files, at the lowest precedence, because these files may set the variables that have no base
    // value.
    let mut unreadable_sources = Vec::new();
    if environment_groups.is_empty() || (has_base_values && environment_groups.iter().all(VarFileGroup::is_unreadable))
    {
        unreadable_sources.extend(environment_groups.iter().flat_map(|group| group.build_variable_sources(root_dir)));
        insert_default_group(&mut environment_groups, root_dir);
    }
    // A base group with no environment in its scope applies to all environments.
    let is_global_base: Vec<bool> = base_groups
        .iter()
        .map(|base_group| !environment_groups.iter().any(|group| group.is_in_scope_of(base_group)))
        .collect();

    let names = build_environment_names(&environment_groups);
    let environments = environment_groups.iter().zip(names).map(|(group, name)| {
        let mut applicable_bases = Vec::new();
        for (base_group, &is_global) in base_groups.iter().zip(&is_global_base) {
            if (is_global || group.is_in_scope_of(base_group)) && base_group.path != group.path {
                applicable_bases.push(base_group);
            }
        }
        // A base group in a deeper directory has higher precedence.
        applicable_bases.sort_by_key(|base_group| base_group.path.components().count());
        let mut sources = base_sources.to_vec();
        sources.extend(applicable_bases.iter().flat_map(|base_group| base_group.build_variable_sources(root_dir)));
        let is_default_group = group.files.is_empty();
        if is_default_group {
            sources.extend_from_slice(&unreadable_sources);
        }
        let variable_sources = merge_variable_sources(sources, group.build_variable_sources(root_dir));
        Environment { name, variable_sources, workspace: None }
    });
    environments.collect()
}

/// Returns the base groups and the environment groups of `groups`. A group may be in both lists.
fn partition_by_role<'f>(groups: &[VarFileGroup<'f>]) -> (Vec<VarFileGroup<'f>>, Vec<VarFileGroup<'f>>) {
    let mut base_groups = Vec::new();
    let mut environment_groups = Vec::new();
    for group in groups {
        let role = group.infer_role(groups);
        if role.is_base {
            base_groups.push(group.clone());
        }
        if role.is_environment {
            environment_groups.push(group.clone());
        }
    }
    (base_groups, environment_groups)
}

/// Inserts an empty group with the path `<root_dir>/default` into the sorted `groups`, unless a group already has that
/// path.
fn insert_default_group(groups: &mut Vec<VarFileGroup>, root_dir: &Path) {
    let path = root_dir.join(Environment::DEFAULT_NAME);
    if let Err(index) = groups.binary_search_by(|group| group.path.cmp(&path)) {
        groups.insert(index, VarFileGroup { path, files: Vec::new() });
    }
}

/// Returns the name of each of the sorted `groups`. A name that is not unique is qualified, as in `east/prod`.
fn build_environment_names(groups: &[VarFileGroup]) -> Vec<Str> {
    let mut counts_by_name: FxHashMap<&str, usize> = FxHashMap::default();
    for group in groups {
        *counts_by_name.entry(group.get_name()).or_default() += 1;
    }
    let build_name = |group: &VarFileGroup| match counts_by_name[group.get_name()] {
        1 => group.get_name().into(),
        _ => build_qualified_name(group, groups),
    };
    groups.iter().map(build_name).collect()
}

/// Returns the path of `group` relative to the innermost directory that contains all of the sorted `groups`.
fn build_qualified_name(group: &VarFileGroup, groups: &[VarFileGroup]) -> Str {
    // In sorted order, a directory that contains the first and the last group contains them all.
    let contains_all_groups =
        |dir: &&Path| [groups.first(), groups.last()].iter().flatten().all(|bound| bound.path.starts_with(dir));
    let common_dir = group.path.ancestors().skip(1).find(contains_all_groups);
    format_relative_path(&group.path, common_dir.unwrap_or(&group.path)).into()
}

/// Returns the directory that names the environment of the files in `dir`. For `prod/terraform`, that is `prod`.
fn find_environment_dir(dir: &Path) -> &Path {
    match (dir.parent(), dir.file_name()) {
        (Some(parent), Some(name)) if GENERIC_DIRECTORY_NAMES.iter().any(|generic| name == *generic) => parent,
        _ => dir,
    }
}

/// Groups `files`, the var files of the root module in `root_dir`, and returns the groups sorted by path.
///
/// Normally each file is its own group. Files whose stem does not identify an environment, such as
/// `prod/terraform.tfvars`, are grouped by directory instead.
fn group_var_files<'f>(root_dir: &Path, files: &[&'f VarFile]) -> Vec<VarFileGroup<'f>> {
    let mut dirs_by_stem: FxHashMap<&str, FxHashSet<&Path>> = FxHashMap::default();
    let mut files_by_dir: BTreeMap<&Path, Vec<&VarFile>> = BTreeMap::new();
    for file in files {
        dirs_by_stem.entry(file.get_stem()).or_default().insert(file.get_dir());
        files_by_dir.entry(file.get_dir()).or_default().push(file);
    }
    let mut files_by_group_path: BTreeMap<PathBuf, Vec<&VarFile>> = BTreeMap::new();
    for (dir, dir_files) in files_by_dir {
        let has_ambiguous_stem = |file: &VarFile| {
            let is_repeated = dirs_by_stem[file.get_stem()].len() > 1 && !SHARED_NAMES.contains(&file.get_stem());
            dir != root_dir && (is_repeated || file.has_generic_stem())
        };
        // Files that set the same variable are separate environments, as `prod/east` and `prod/west` are.
        let mut seen_names = FxHashSet::default();
        let has_disjoint_variables = dir_files
            .iter()
            .filter(|file| has_ambiguous_stem(file) && !file.is_auto_loaded())
            .flat_map(|file| file.iter_variable_names())
            .all(|name| seen_names.insert(name));
        for file in &dir_files {
            let group_path = if has_ambiguous_stem(file) && (has_disjoint_variables || file.is_auto_loaded()) {
                find_environment_dir(dir).into()
            } else {
                dir.join(file.get_stem().trim_start_matches('.'))
            };
            files_by_group_path.entry(group_path).or_default().push(file);
        }
    }
    let groups = files_by_group_path.into_iter().map(|(path, mut files)| {
        sort_by_load_order(&mut files);
        VarFileGroup { path, files }
    });
    groups.collect()
}
