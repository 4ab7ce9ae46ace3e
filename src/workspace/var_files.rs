//! A var file (`*.tfvars`), and what its name and its content show about its purpose.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_names::is_auto_loaded_var_file;
use super::unreadable_cause::{is_sops_metadata, iter_sops_attributes};
use super::{FileEntry, UnreadableCause, VariableSource, Workspace};
use crate::source::{SourceKind, Str, format_relative_path};
use crate::syntax::{ParsedFile, TemplateSyntax};
use crate::value::{Origin, Unknown, UnknownKind, UnknownReason, Value};

/// Words in the path of a file that the user is meant to copy and fill in.
const SAMPLE_WORDS: [&str; 5] = ["sample", "example", "template", "skeleton", "boilerplate"];
/// File stems that do not name an environment.
const GENERIC_STEMS: [&str; 10] =
    ["terraform", "tofu", "variables", "vars", "values", "main", "inputs", "config", "env", "settings"];
/// The arguments of the `azurerm`, `gcs` and `s3` backends, separated by spaces.
const BACKEND_ARGUMENTS: &str = "access_key acl bucket client_id client_secret container_name credentials \
    dynamodb_table encrypt encryption_key environment impersonate_service_account key kms_key_id prefix profile \
    region resource_group_name role_arn sas_token secret_key snapshot storage_account_name subscription_id tenant_id \
    use_azuread_auth use_lockfile use_msi use_oidc workspace_key_prefix";
/// The backend arguments that give the location of the state file.
const STATE_LOCATION_ARGUMENTS: [&str; 3] = ["key", "bucket", "container_name"];

/// A parsed var file.
#[derive(Clone)]
pub(crate) struct VarFile {
    /// The path in the directory listing. For a symlink, it differs from the path of `parsed_file`.
    pub path: PathBuf,
    pub parsed_file: Arc<ParsedFile>,
}

impl VarFile {
    /// Loads the var file of `entry` from `workspace`.
    pub(crate) fn from_entry(workspace: &Workspace, entry: &FileEntry) -> Self {
        let parse = if entry.is_json() { ParsedFile::parse_json_var_file } else { ParsedFile::parse_hcl };
        Self { path: entry.path.clone(), parsed_file: workspace.load_parsed_file(entry, SourceKind::User, parse) }
    }

    /// Returns `true` if the file was read and has no syntax error.
    pub(crate) fn has_valid_syntax(&self) -> bool {
        self.parsed_file.get_first_error().is_none()
    }

    /// Returns the directory that contains `path`.
    pub(crate) fn get_dir(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Returns the file name without `.tfvars` or `.tfvars.json`.
    pub(crate) fn get_stem(&self) -> &str {
        let name = self.path.file_name().and_then(OsStr::to_str).unwrap_or_default();
        let name = name.strip_suffix(".json").unwrap_or(name);
        name.strip_suffix(".tfvars").unwrap_or(name)
    }

    /// Returns `true` if Terraform loads a file of this name automatically from the directory of a root module.
    pub(crate) fn is_auto_loaded(&self) -> bool {
        is_auto_loaded_var_file(&self.path.file_name().unwrap_or_default().to_string_lossy())
    }

    /// Returns `true` if the file is for `terraform init -backend-config`, and so sets no variables.
    pub(crate) fn is_backend_config(&self) -> bool {
        let has_backend_stem = self.get_stem().contains("backend");
        let is_in_backend_dir = self.get_dir_name().is_some_and(|name| name.contains("backend"));
        if self.is_auto_loaded() || !(has_backend_stem || is_in_backend_dir) {
            return false;
        }
        let is_backend_argument = |name: &Str| BACKEND_ARGUMENTS.split(' ').any(|argument| name == argument);
        let sets_state_location =
            self.iter_variable_names().any(|name| STATE_LOCATION_ARGUMENTS.contains(&name.as_str()));
        (sets_state_location || (has_backend_stem && self.is_unreadable()))
            && self.iter_variable_names().all(is_backend_argument)
    }

    /// Returns `true` if the user is meant to copy the file and fill it in.
    ///
    /// A sample file has a name such as `example.tfvars`, or is in a directory such as `examples` and contains text
    /// such as `<node-count>`.
    pub(crate) fn is_sample(&self) -> bool {
        if self.is_auto_loaded() {
            return false;
        }
        is_sample_path(self.get_stem())
            || (self.parsed_file.get_template_syntax() == Some(TemplateSyntax::Placeholder)
                && self.get_dir_name().is_some_and(is_sample_path))
    }

    /// Returns `true` if the file has an [`UnreadableCause`], such as encryption.
    pub(crate) fn is_unreadable(&self) -> bool {
        UnreadableCause::from_parsed_file(&self.parsed_file).is_some()
    }

    /// Returns `true` if the file name does not name an environment, as with `terraform.tfvars` or `values.tfvars`.
    pub(crate) fn has_generic_stem(&self) -> bool {
        self.is_auto_loaded() || GENERIC_STEMS.contains(&self.get_stem())
    }

    /// Returns the name of the environment that this file defines: `prod` for `prod.tfvars`. For a generic file name,
    /// as in `prod/terraform.tfvars`, returns the directory name.
    pub(crate) fn get_environment_name(&self) -> Str {
        match self.get_dir_name() {
            Some(dir_name) if self.has_generic_stem() => dir_name.into(),
            _ => self.get_stem().into(),
        }
    }

    /// Returns the names of the variables that the file sets, in source order.
    pub(crate) fn iter_variable_names(&self) -> impl Iterator<Item = &Str> {
        let attributes = self.parsed_file.body.attributes.iter();
        attributes.filter(|attribute| !is_sops_metadata(attribute)).map(|attribute| &attribute.name)
    }

    /// Returns the number of variables that the file sets.
    pub(crate) fn count_variables(&self) -> usize {
        self.iter_variable_names().count()
    }

    /// Returns the file as a variable source. For each variable that SOPS encrypted, another source follows, which
    /// overrides the ciphertext with an unknown value.
    ///
    /// The [`UnknownReason`] of such a value has the path of the file relative to `root_dir`.
    pub(crate) fn build_variable_sources(&self, root_dir: &Path) -> Vec<VariableSource> {
        let parsed_file = Arc::clone(&self.parsed_file);
        if self.is_unreadable() {
            return vec![VariableSource::UnreadableFile(parsed_file)];
        }
        let mut sources = vec![VariableSource::File(parsed_file)];
        for attribute in iter_sops_attributes(&self.parsed_file) {
            let display_path = format_relative_path(&self.parsed_file.source.path, root_dir);
            let reason = UnknownReason::new(UnknownKind::VarFile, display_path);
            let value = Value::new(Unknown::new_unique(reason), Origin::from_span(attribute.name_span));
            sources.push(VariableSource::Value { name: attribute.name.clone(), value });
        }
        sources
    }

    fn get_dir_name(&self) -> Option<&str> {
        self.get_dir().file_name()?.to_str()
    }
}

/// Returns `true` if a word of `path`, such as `example`, shows that the user is meant to copy the file and fill it in.
pub(crate) fn is_sample_path(path: &str) -> bool {
    let mut words = path.split(|character: char| !character.is_alphanumeric()).map(|word| word.trim_end_matches('s'));
    words.any(|word| SAMPLE_WORDS.iter().any(|sample_word| word.eq_ignore_ascii_case(sample_word)))
}
