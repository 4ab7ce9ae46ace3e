//! Files that a CI job renders or decrypts to a module file or a var file, such as `main.tf.j2` or `prod.tfvars.gpg`.

use std::path::Path;

use super::Project;
use super::file_names::{is_module_file, is_var_file};
use crate::syntax::strip_template_extension;

const ENCRYPTED_EXTENSIONS: [&str; 9] = ["enc", "encrypted", "gpg", "pgp", "asc", "age", "sops", "secret", "vault"];

/// What a [`PreprocessedFile`] is, as its extensions show.
#[derive(Clone, Copy, PartialEq)]
pub enum PreprocessedKind {
    ModuleTemplate,
    VarFileTemplate,
    EncryptedVarFile,
}

/// A file that Terraform can read only after it is rendered or decrypted.
pub struct PreprocessedFile<'p> {
    pub path: &'p Path,
    pub kind: PreprocessedKind,
    /// The name of the rendered or decrypted file.
    pub output_name: &'p str,
}

/// Returns the kind of the file called `name` and the name of its output, if it is a preprocessed file.
pub(super) fn parse_preprocessed_name(name: &str) -> Option<(PreprocessedKind, &str)> {
    match strip_template_extension(name) {
        Some(output_name) if is_module_file(output_name) => Some((PreprocessedKind::ModuleTemplate, output_name)),
        Some(output_name) if is_var_file(output_name) => Some((PreprocessedKind::VarFileTemplate, output_name)),
        Some(_) => None,
        None => {
            let (output_name, extension) = name.rsplit_once('.')?;
            let is_encrypted_var_file = is_var_file(output_name) && ENCRYPTED_EXTENSIONS.contains(&extension);
            is_encrypted_var_file.then_some((PreprocessedKind::EncryptedVarFile, output_name))
        }
    }
}

impl Project {
    /// Returns the preprocessed files that the config does not exclude, and whose output is not in their directory.
    pub fn iter_preprocessed_files(&self) -> impl Iterator<Item = PreprocessedFile<'_>> {
        self.listings.iter().flat_map(move |listing| {
            listing.preprocessed_files.iter().filter_map(move |entry| {
                let (kind, output_name) = parse_preprocessed_name(entry.get_file_name())?;
                let mut siblings = listing.module_files.iter().chain(&listing.var_files);
                if siblings.any(|sibling| sibling.get_file_name() == output_name) || self.is_excluded(&entry.path) {
                    return None;
                }
                Some(PreprocessedFile { path: &entry.path, kind, output_name })
            })
        })
    }
}
