//! Reports the code that defines or configures node pools but cannot be checked, so that none is skipped silently.
//!
//! Each case becomes a coverage gap, an unresolved module or a code error in the model.
//!
//! A coverage gap is code that defines node pools but is not evaluated. It is reported as `pools-unchecked`.

mod azapi;
pub(super) mod embedded_manifests;
pub(super) mod module_purpose;
mod pool_commands;
mod provisioners;
pub(super) mod terragrunt_unit;
pub(super) mod unevaluated_resources;
pub(super) mod unparsed_files;
pub(super) mod unreadable_files;
pub(super) mod unresolved_modules;
mod unsupported_resources;
pub(super) mod var_file_errors;
