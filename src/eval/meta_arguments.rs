//! Meta-arguments: arguments and nested blocks that Terraform interprets instead of passing to a provider or module.

/// The meta-arguments that create several instances of a block.
pub(super) const REPETITION_ARGUMENTS: [&str; 2] = ["count", "for_each"];

/// The nested blocks of a resource that run commands during apply.
pub(super) const PROVISIONER_BLOCKS: [&str; 2] = ["provisioner", "connection"];

/// Returns `true` if `name` is a meta-argument in a block of type `block_kind`.
pub(super) fn is_meta_argument(block_kind: &str, name: &str) -> bool {
    match block_kind {
        "resource" | "data" => {
            REPETITION_ARGUMENTS.contains(&name)
                || PROVISIONER_BLOCKS.contains(&name)
                || matches!(name, "provider" | "depends_on" | "lifecycle")
        }
        "module" => REPETITION_ARGUMENTS.contains(&name) || matches!(name, "providers" | "depends_on"),
        // OpenTofu allows `for_each` in a provider configuration.
        "provider" => name == "for_each",
        _ => false,
    }
}
