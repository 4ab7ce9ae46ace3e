//! Finds the projects that the selected directories belong to, and assigns directory listings to them.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::listing::list_directory_tree;
use super::project::ProjectLocation;
use super::{CONFIG_FILE, DirectoryListing, Project, Workspace};
use crate::source::{FileSystem, is_within};

/// How many levels below each ancestor of a project are searched for var files that its root modules may use.
const MAX_OUTER_VAR_FILE_DEPTH: usize = 4;

/// A directory that must be listed, and the project that contains it.
struct SearchTarget<'p> {
    dir: &'p Path,
    project: ProjectLocation<'p>,
}

impl Workspace {
    /// Returns the project that contains `dir`, with no directory listed.
    ///
    /// If `dir` is in no repository and under no config file, the project directory is `working_dir`, provided that
    /// `working_dir` contains `dir`.
    pub fn find_enclosing_project(&self, dir: &Path, working_dir: &Path) -> Project {
        let location = ProjectLocation::find_enclosing(self.file_system(), dir, working_dir);
        Project::new(self.file_system(), location.dir, location.has_config)
    }

    /// Returns the projects that contain the canonical directories `dirs`, and the projects nested in those, with their
    /// directories listed. Each project comes before those nested in it.
    ///
    /// If one of these projects may use var files elsewhere in its repository, the other projects of that repository
    /// are included, with `is_loaded_only_for_var_files` set. For `working_dir`, see [`Self::find_enclosing_project`].
    pub fn find_projects(&self, dirs: &[&Path], working_dir: &Path) -> Vec<Project> {
        let file_system = self.file_system();
        let mut dirs = dirs.to_vec();
        dirs.sort();
        dirs.dedup();
        let mut targets: Vec<_> = dirs
            .into_iter()
            .map(|dir| SearchTarget { dir, project: ProjectLocation::find_enclosing(file_system, dir, working_dir) })
            .collect();
        targets.sort_by_key(|target| target.project.dir);

        let mut outermost_dirs: Vec<&Path> = targets.iter().map(|target| target.project.dir).collect();
        outermost_dirs.dedup_by(|dir, previous_dir| is_within(dir, previous_dir));
        for dir in find_var_file_repositories(file_system, &outermost_dirs) {
            let has_config = file_system.has_entry(&dir.join(CONFIG_FILE));
            targets.push(SearchTarget { dir, project: ProjectLocation { dir, has_config } });
        }
        targets.sort_by_key(|target| target.project.dir);

        let mut projects = list_projects(file_system, &targets);
        for project in &mut projects {
            project.is_loaded_only_for_var_files = !outermost_dirs.iter().any(|dir| is_within(&project.dir, dir));
        }
        projects
    }
}

/// Returns the repository root of each of `project_dirs` that may use var files elsewhere in its repository, without
/// duplicates.
fn find_var_file_repositories<'p>(file_system: &dyn FileSystem, project_dirs: &[&'p Path]) -> Vec<&'p Path> {
    let mut repository_roots = Vec::new();
    for project_dir in project_dirs {
        if let Some(repository_root) = file_system.find_repository_root(project_dir)
            && !repository_roots.contains(&repository_root)
            && has_outer_var_files(file_system, project_dir, repository_root)
        {
            repository_roots.push(repository_root);
        }
    }
    repository_roots
}

/// Returns `true` if there is a var file in or near an ancestor of `project_dir`, up to `repository_root`.
///
/// This is cheaper than listing the whole repository, which most runs on one project do not need.
fn has_outer_var_files(file_system: &dyn FileSystem, project_dir: &Path, repository_root: &Path) -> bool {
    project_dir.ancestors().skip(1).take_while(|dir| is_within(dir, repository_root)).any(|dir| {
        let listing = DirectoryListing::from_dir(file_system, dir.into());
        has_var_files_within_depth(file_system, &listing, MAX_OUTER_VAR_FILE_DEPTH, project_dir)
    })
}

/// Returns `true` if there is a var file in `listing`, or up to `max_depth` levels below it.
///
/// The search does not enter modules, other projects, or the directories that contain `project_dir`.
fn has_var_files_within_depth(
    file_system: &dyn FileSystem,
    listing: &DirectoryListing,
    max_depth: usize,
    project_dir: &Path,
) -> bool {
    if !listing.var_files.is_empty() {
        return true;
    }
    if max_depth == 0 {
        return false;
    }
    let is_searched = |dir: &&PathBuf| !is_within(project_dir, dir) && !dir.ends_with("node_modules");
    listing.subdirectories.par_iter().filter(is_searched).any(|dir| {
        let child = DirectoryListing::from_dir(file_system, dir.clone());
        let is_project_or_module = child.has_config || child.has_git_entry || !child.module_files.is_empty();
        !is_project_or_module && has_var_files_within_depth(file_system, &child, max_depth - 1, project_dir)
    })
}

/// Lists the projects of `targets`, which are sorted by project directory, and the projects nested in them.
fn list_projects(file_system: &dyn FileSystem, targets: &[SearchTarget]) -> Vec<Project> {
    let mut projects: Vec<Project> = Vec::new();
    for target in targets {
        // Listing the project directory normally lists `target.dir` too. If `target.dir` is in a skipped directory,
        // such as `.terraform`, the second iteration lists it.
        for start_dir in [target.project.dir, target.dir] {
            if projects.iter().any(|project| project.find_listing(start_dir).is_some()) {
                continue;
            }
            let project_index = match projects.iter().position(|project| project.dir == target.project.dir) {
                Some(index) => index,
                None => {
                    projects.push(Project::new(file_system, target.project.dir, target.project.has_config));
                    projects.len() - 1
                }
            };
            assign_listings(file_system, list_directory_tree(file_system, start_dir), project_index, &mut projects);
        }
    }
    projects
}

/// Adds each of `listings` to the innermost project that contains it: the one at `outer_index`, or a new nested one.
///
/// A directory with a `.poolint.hcl` starts a nested project. A directory with a `.git` entry also starts a nested
/// project, unless the enclosing project has a config.
fn assign_listings(
    file_system: &dyn FileSystem,
    listings: Vec<DirectoryListing>,
    outer_index: usize,
    projects: &mut Vec<Project>,
) {
    let mut enclosing_indexes = vec![outer_index];
    for listing in listings {
        enclosing_indexes.retain(|&index| is_within(&listing.dir, &projects[index].dir));
        let mut index = enclosing_indexes.last().copied().unwrap_or(outer_index);
        let starts_project = listing.has_config || (listing.has_git_entry && projects[index].config_path.is_none());
        if starts_project && listing.dir != projects[index].dir {
            index = projects.len();
            projects.push(Project::new(file_system, &listing.dir, listing.has_config));
            enclosing_indexes.push(index);
        }
        projects[index].listings.push(listing);
    }
}
