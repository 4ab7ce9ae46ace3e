//! The rules about VM sizes, which Google Cloud calls machine types and AWS calls instance types.

mod candidates;
mod vm_size_denied;
mod vm_size_incompatible;
mod vm_size_limit;
mod vm_size_retired;
mod vm_size_unknown;
mod vm_size_unsupported;

use super::Rule;
use crate::model::{Catalog, Pool};

/// The rules in execution order.
pub(super) const RULES: &[Rule] = &[
    vm_size_denied::RULE,
    vm_size_limit::RULE,
    vm_size_unknown::RULE,
    vm_size_unsupported::RULE,
    vm_size_incompatible::RULE,
    vm_size_retired::RULE,
];

/// The deduplication key of `vm-size-unsupported`. `vm-size-retired` skips a node pool that has such a finding.
const UNSUPPORTED_VM_SIZE_DEDUP_KEY: &str = "size";

/// Returns the deduplication key of the findings about the VM size at `index` in `Pool::vm_sizes`.
fn format_vm_size_dedup_key(index: usize) -> String {
    format!("size {index}")
}

/// Returns the term that the vendor of `catalog` uses for a VM size.
fn get_vm_size_term(catalog: Option<Catalog>) -> &'static str {
    match catalog {
        Some(Catalog::Aws) => "instance type",
        Some(Catalog::Gcp) => "machine type",
        Some(Catalog::Azure) | None => "VM size",
    }
}

/// Returns the start of a message about the VM size `size_name` of `pool`.
///
/// An example is ``node pool `apps` uses `vm_size = "Standard_D2s_v5"` ``.
fn format_vm_size_message_prefix(pool: &Pool, size_name: &str) -> String {
    let pool_name = &pool.resource.display_name;
    match pool.vm_size_argument {
        Some(argument) if pool.is_vm_size_argument_list => format!("{pool_name} uses {size_name:?} in `{argument}`"),
        Some(argument) => format!("{pool_name} uses `{argument} = {size_name:?}`"),
        None => format!("{pool_name} uses the {} {size_name:?}", get_vm_size_term(pool.cloud.catalog)),
    }
}

/// Returns the start of a help text that asks for another VM size for `pool`, such as "change `vm_size` to a VM size".
fn format_change_vm_size_help(pool: &Pool) -> String {
    let term = get_vm_size_term(pool.cloud.catalog);
    let article = if matches!(pool.cloud.catalog, Some(Catalog::Aws)) { "an" } else { "a" };
    match pool.vm_size_argument {
        Some(argument) if pool.is_vm_size_argument_list => format!("in `{argument}`, use {article} {term}"),
        Some(argument) => format!("change `{argument}` to {article} {term}"),
        None => format!("use {article} {term}"),
    }
}
