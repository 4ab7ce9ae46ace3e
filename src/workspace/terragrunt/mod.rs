//! Turns the evaluated configuration of a Terragrunt unit into a root module and the sources of its variables.
//!
//! A unit is a directory with a `terragrunt.hcl`. Terragrunt copies the module that its `source` names, writes the
//! unit's own files and its generated files over that copy, and runs Terraform there.

mod config;
mod environment_name;
mod generated_files;
mod source;
mod unit;
mod variable_sources;

pub(crate) use config::{ExtraArguments, GeneratedFile, TerragruntConfig, TerragruntSource};
pub(crate) use source::{UNKNOWN_SEGMENT, UnresolvedSource};
pub(crate) use unit::TerragruntUnit;
