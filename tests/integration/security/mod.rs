//! Tests that untrusted input cannot leak secrets, exhaust resources, overwrite inputs or inject CI commands.

mod file_access;
mod output_paths;
mod pathological_inputs;
mod secrets;
mod terragrunt;
mod workflow_commands;
