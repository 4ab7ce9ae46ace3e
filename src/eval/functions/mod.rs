//! Terraform's built-in functions. Each submodule declares a table of signatures and implements them.
//!
//! [`dispatch`] handles arity, type conversion, nulls, unknowns and conditional values for all of them. A call of a
//! function that is in no table gives an unknown, never an error.

mod call_context;
mod cidr;
mod codecs;
mod conversions;
mod crypto_and_time;
mod dispatch;
mod files;
mod format;
mod format_verb;
mod kubectl;
mod manifests;
mod mappings;
mod numbers;
mod regex;
mod regex_translation;
mod selection;
mod sequences;
mod sets;
mod signature;
mod strings;
mod templates;
mod terragrunt;

use signature::Function;

const FUNCTION_TABLES: &[&[Function]] = &[
    codecs::FUNCTIONS,
    conversions::FUNCTIONS,
    files::FUNCTIONS,
    templates::FUNCTIONS,
    format::FUNCTIONS,
    manifests::FUNCTIONS,
    mappings::FUNCTIONS,
    cidr::FUNCTIONS,
    numbers::FUNCTIONS,
    crypto_and_time::FUNCTIONS,
    regex::FUNCTIONS,
    selection::FUNCTIONS,
    sequences::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
];

/// Iterates over the names of all functions that poolint evaluates.
pub(crate) fn iter_function_names<'n>() -> impl Iterator<Item = &'n str> {
    FUNCTION_TABLES.iter().copied().flatten().map(|function| function.name).chain(["try", "can"])
}

/// Returns the function `name` without the `core::` namespace, which every built-in function can be called with.
pub(super) fn strip_core_namespace(name: &str) -> &str {
    name.strip_prefix("core::").unwrap_or(name)
}

/// Returns `true` if calls of the function `name` with equal arguments can return different results.
pub(super) fn is_impure_function(name: &str) -> bool {
    find_function(strip_core_namespace(name)).is_some_and(|function| function.is_impure)
}

fn find_terragrunt_function(name: &str) -> Option<&'static Function> {
    terragrunt::FUNCTIONS.iter().find(|function| function.name == name)
}

fn find_function(name: &str) -> Option<&'static Function> {
    FUNCTION_TABLES.iter().copied().flatten().find(|function| function.name == name)
}
