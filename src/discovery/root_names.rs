//! Breaks a tie between root modules that match a var file equally, by the directory names in the file's path.

use std::ffi::OsStr;
use std::path::Path;

use crate::source::count_common_components;
use crate::workspace::VarFile;

/// Root modules, each with the directory names that distinguish it from the others.
pub(super) struct RootNames<'w> {
    /// The innermost directory that contains all the root modules.
    common_dir: &'w Path,
    /// The `ModuleGraph` index of each root module, and the components of its path below `common_dir`.
    roots: Vec<(usize, Vec<&'w str>)>,
}

impl<'w> RootNames<'w> {
    /// Returns the names of `roots`, which holds the `ModuleGraph` index and the directory of each root module.
    pub(crate) fn new(roots: &[(usize, &'w Path)]) -> Self {
        let contains_all_roots = |ancestor: &&Path| roots.iter().all(|(_, dir)| dir.starts_with(ancestor));
        let common_dir = roots.first().and_then(|(_, dir)| dir.ancestors().find(contains_all_roots));
        let common_dir = common_dir.unwrap_or(Path::new(""));
        let common_count = common_dir.iter().count();
        let list_names = |dir: &'w Path| dir.iter().skip(common_count).filter_map(OsStr::to_str).collect();
        Self { common_dir, roots: roots.iter().map(|&(root, dir)| (root, list_names(dir))).collect() }
    }

    /// Returns the roots that the path of `file` names, or all roots if it names none.
    ///
    /// For example, `envs/east/prod.tfvars` and `vars/east-prod.tfvars` both name the root module `east/`.
    ///
    /// A file stem that matches a root can be a coincidence: `prod` in `prod.tfvars` may only be an environment name.
    /// So the stem is ignored unless the stem of one of `siblings`, the var files in the same directory, names a
    /// different root.
    pub(crate) fn select_roots(mut self, file: &VarFile, siblings: &[&VarFile]) -> Vec<usize> {
        let common_count = count_common_components(file.get_dir(), self.common_dir);
        let dir_names: Vec<_> = file.get_dir().iter().skip(common_count).filter_map(OsStr::to_str).collect();
        for dir_name in dir_names.iter().rev() {
            if self.roots.iter().any(|(_, names)| names.contains(dir_name)) {
                self.roots.retain(|(_, names)| names.contains(dir_name));
            }
        }
        let named_roots = self.match_stem(file.get_stem());
        let names_different_root = |sibling: &&VarFile| {
            let sibling_roots = self.match_stem(sibling.get_stem());
            !sibling_roots.is_empty() && sibling_roots != named_roots
        };
        if !named_roots.is_empty() && siblings.iter().any(names_different_root) {
            return named_roots;
        }
        self.roots.into_iter().map(|(root, _)| root).collect()
    }

    /// Returns the roots whose names cover the most bytes of `stem`, or none if `stem` contains no name.
    fn match_stem(&self, stem: &str) -> Vec<usize> {
        let count_matched_bytes = |names: &[&str]| -> usize {
            names.iter().filter(|name| contains_whole_word(stem, name)).map(|name| name.len()).sum()
        };
        let byte_counts: Vec<_> = self.roots.iter().map(|(_, names)| count_matched_bytes(names)).collect();
        let Some(max_count @ 1..) = byte_counts.iter().copied().max() else { return Vec::new() };
        let best_matches = self.roots.iter().zip(byte_counts).filter(|(_, byte_count)| *byte_count == max_count);
        best_matches.map(|((root, _), _)| *root).collect()
    }
}

/// Returns `true` if `word` occurs in `text` with no letter or digit next to it.
fn contains_whole_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + word.len()..].starts_with(char::is_alphanumeric)
    })
}
