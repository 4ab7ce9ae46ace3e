//! Tests of how root modules, child modules and var files are found, and of inputs that cannot be analyzed.

mod environments;
mod input_variants;
mod missing_inputs;
mod module_resolution;
mod reusable_modules;
mod terragrunt;
mod unchecked_pools;
mod var_files;
