//! Prevents `--output` and `--write-baseline` from overwriting an input file.

use std::path::Path;

use same_file::is_same_file;

use crate::error::Error;
use crate::source::{DiskFileSystem, FileKind, FileSystem, SourceMap};
use crate::workspace::is_terraform_file;

/// Fails if `path`, the value of `option`, is one of `sources` or `other_inputs`, or has the name of an input file.
///
/// An input file name is that of a Terraform file, or of an existing HCL or YAML file. It is checked because `sources`
/// lacks the files of unselected root modules, and because a new `.tf` file would become part of the module in its
/// directory.
pub(super) fn check_output_path<'p>(
    option: &str,
    path: &Path,
    sources: &SourceMap,
    mut other_inputs: impl Iterator<Item = &'p Path>,
) -> Result<(), Error> {
    let resolve_path = |path: &Path| {
        DiskFileSystem.canonicalize_existing_prefix(&std::path::absolute(path).unwrap_or_else(|_| path.into()))
    };
    let target = resolve_path(path);
    let existing_file_size = DiskFileSystem
        .get_metadata(&target)
        .ok()
        .filter(|metadata| metadata.kind == FileKind::RegularFile)
        .map(|metadata| metadata.size_bytes);
    let is_target = |input: &Path| existing_file_size.is_some() && is_same_file(input, &target).unwrap_or(false);
    let has_input_name = |path: &Path| {
        let is_config_or_manifest = path.extension().is_some_and(|extension| {
            ["hcl", "yaml", "yml"].iter().any(|input_extension| extension == *input_extension)
        });
        is_terraform_file(path) || (existing_file_size.is_some() && is_config_or_manifest)
    };
    // Comparing sizes first avoids a system call for nearly every source file.
    let is_source = || {
        sources.has_matching_file(|file| {
            file.path == target || (existing_file_size == Some(file.bytes.len() as u64) && is_target(&file.path))
        })
    };
    if has_input_name(path)
        || has_input_name(&target)
        || other_inputs.any(|input| resolve_path(input) == target || is_target(input))
        || is_source()
    {
        return Err(Error::OutputOverwritesInput { option: option.into(), path: path.into() });
    }
    Ok(())
}
