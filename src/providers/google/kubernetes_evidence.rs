//! Decides whether the Compute Engine instances of a module are Kubernetes nodes.
//!
//! The search for Kubernetes keywords covers the resources that create or provision the instances and their network,
//! and the locals and variables that those resources use. It skips comments, descriptions and outputs. It evaluates no
//! expression, so an instance that is unrelated to Kubernetes causes no evaluation error.

use rustc_hash::FxHashSet;

use crate::syntax::{Block, Expr, ExprKind, TemplatePart, TraversalStep};
use crate::workspace::{BlockKind, Module};

const KUBERNETES_KEYWORDS: [&str; 3] = ["kubernetes", "kubeadm", "pod-cidr"];
const API_SERVER_PORT: &str = "6443";
/// The resource and data source types outside `google_compute_*` that run or render a node's setup scripts.
const PROVISIONING_TYPES: [&str; 6] =
    ["null_resource", "terraform_data", "local_file", "template_file", "cloudinit_config", "template_cloudinit_config"];

/// Returns `true` if a name, tag, label, metadata entry, script or port in `module` refers to Kubernetes.
pub(super) fn module_refers_to_kubernetes(module: &Module) -> bool {
    let mut pending_expressions = Vec::new();
    for block in module.iter_blocks(BlockKind::Resource).chain(module.iter_blocks(BlockKind::Data)) {
        let [resource_type, name] = &block.labels;
        if resource_type.starts_with("google_compute_") || PROVISIONING_TYPES.contains(&resource_type.as_str()) {
            if refers_to_kubernetes(name) {
                return true;
            }
            collect_arguments(block, &mut pending_expressions);
        }
    }
    let mut visited_references = FxHashSet::default();
    let mut has_match = false;
    while !has_match && let Some(expression) = pending_expressions.pop() {
        expression.visit_expressions(&mut |expr| match &expr.kind {
            ExprKind::String(text) | ExprKind::Number(text) => has_match |= refers_to_kubernetes(text),
            ExprKind::Template(parts) => has_match |= template_refers_to_kubernetes(parts),
            ExprKind::Reference(namespace, steps) => {
                if let Some(TraversalStep::Attribute(name)) = steps.first()
                    && visited_references.insert((namespace, name))
                {
                    has_match |= refers_to_kubernetes(name);
                    pending_expressions.extend(find_definition(module, namespace, name));
                }
            }
            _ => {}
        });
    }
    has_match
}

/// Appends every argument of `block` and of its nested blocks to `arguments`, except `description`.
fn collect_arguments<'m>(block: &'m Block, arguments: &mut Vec<&'m Expr>) {
    let Some(body) = block.body() else { return };
    let attributes = body.attributes.iter().filter(|attribute| attribute.name != "description");
    arguments.extend(attributes.map(|attribute| attribute.value()));
    for nested_block in body.blocks.iter().filter(|nested_block| nested_block.kind != "lifecycle") {
        collect_arguments(nested_block, arguments);
    }
}

/// Returns the expression of `local.<name>`, or the default of `var.<name>`.
fn find_definition<'m>(module: &'m Module, namespace: &str, name: &str) -> Option<&'m Expr> {
    let attribute = match namespace {
        "local" => module.find_local(name),
        "var" => module.find_block(BlockKind::Variable, name, "")?.get_attribute("default"),
        _ => None,
    };
    Some(attribute?.value())
}

fn template_refers_to_kubernetes(parts: &[TemplatePart]) -> bool {
    parts.iter().any(|part| match part {
        TemplatePart::Literal(text) => refers_to_kubernetes(text),
        TemplatePart::If(_, then, otherwise) => {
            template_refers_to_kubernetes(then) || template_refers_to_kubernetes(otherwise)
        }
        TemplatePart::For(_, body) => template_refers_to_kubernetes(body),
        TemplatePart::Interpolation(_) => false,
    })
}

fn refers_to_kubernetes(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    KUBERNETES_KEYWORDS.iter().any(|keyword| text.contains(keyword))
        || text.split(|character: char| !character.is_ascii_alphanumeric()).any(|word| word == API_SERVER_PORT)
}
