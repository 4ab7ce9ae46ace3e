//! The order in which variable sources override each other.

use crate::workspace::{VarFile, VariableSource};

/// Returns `base_sources` followed by `environment_sources`, in increasing order of precedence.
///
/// An unreadable file (such as an encrypted one) may set any variable, so it makes the values of all earlier sources
/// unknown. Unreadable files are therefore moved to the front, where they override only the variable defaults.
///
/// Exception: if every file in `environment_sources` is unreadable, these files stay last, because nothing shows that
/// the values of `base_sources` apply in that environment.
pub(super) fn merge_variable_sources(
    base_sources: Vec<VariableSource>,
    mut environment_sources: Vec<VariableSource>,
) -> Vec<VariableSource> {
    let is_readable = |source: &VariableSource| !matches!(source, VariableSource::UnreadableFile(_));
    let mut sources = base_sources;
    if environment_sources.iter().any(is_readable) {
        sources.append(&mut environment_sources);
        sources.sort_by_key(is_readable);
    } else {
        sources.sort_by_key(is_readable);
        sources.append(&mut environment_sources);
    }
    sources
}

/// Sorts `files` in Terraform's load order: `terraform.tfvars`, `terraform.tfvars.json`, then the others by name.
pub(super) fn sort_by_load_order(files: &mut [&VarFile]) {
    files.sort_by_key(|file| (file.get_stem() != "terraform", &file.path));
}
