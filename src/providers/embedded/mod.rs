//! Tolerant scanners for the shell scripts and YAML that Terraform code embeds in strings or reads from files.

pub(super) mod node_pool_documents;
pub(super) mod shell;
pub(super) mod yaml;
