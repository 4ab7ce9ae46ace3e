//! Finds the blocks, other than `aws_eks_addon`, that configure the VPC CNI or install another CNI plugin.
//!
//! poolint does not evaluate Helm releases, provisioners and most module calls, so this module searches the syntax
//! trees of their arguments for keywords. The search follows references to locals, variable defaults and data sources.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use super::resource_types::{LAUNCH_CONFIGURATION, LAUNCH_TEMPLATE, NODE_GROUP, SUBNET};
use crate::providers::builder::ModelBuilder;
use crate::source::SourceKind;
use crate::syntax::{Block, Expr, ExprKind, TemplatePart, TraversalStep};
use crate::workspace::{BlockKind, Module};

/// The environment variables of the VPC CNI that change how many IP addresses a node allocates.
pub(super) const IP_ALLOCATION_VARIABLES: [&str; 6] = [
    "ENABLE_PREFIX_DELEGATION",
    "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG",
    "WARM_IP_TARGET",
    "WARM_ENI_TARGET",
    "MINIMUM_IP_TARGET",
    "MAX_ENI",
];
/// The VPC CNI also allocates pod IP addresses from the subnets that have this tag.
const POD_SUBNET_TAG: &str = "kubernetes.io/role/cni";
/// Substrings that identify another CNI plugin. Tigera is the vendor of Calico.
const PLUGIN_NAMES: [&str; 3] = ["cilium", "calico", "tigera"];
/// The Helm charts that install those plugins.
const CHART_NAMES: [&str; 3] = ["cilium", "calico", "tigera-operator"];
/// The taint that keeps pods off a node until Cilium runs on it.
const CILIUM_STARTUP_TAINT: &str = "node.cilium.io/agent-not-ready";

/// A substring finder for each keyword that [`has_keyword`] looks for. Every string that [`CniSearch`] matches contains
/// one of these keywords.
static KEYWORD_FINDERS: LazyLock<Vec<Finder<'static>>> = LazyLock::new(|| {
    IP_ALLOCATION_VARIABLES.into_iter().chain(PLUGIN_NAMES).chain([POD_SUBNET_TAG]).map(Finder::new).collect()
});

/// The resource types whose arguments are all searched. For any other resource type, only the `provisioner` blocks are
/// searched.
const RESOURCE_TYPES: [&str; 8] = [
    "helm_release",
    "null_resource",
    "terraform_data",
    SUBNET,
    "aws_ec2_tag",
    NODE_GROUP,
    LAUNCH_TEMPLATE,
    LAUNCH_CONFIGURATION,
];
/// The prefixes of further resource types whose arguments are all searched.
const RESOURCE_TYPE_PREFIXES: [&str; 2] = ["kubernetes_", "kubectl_"];
/// The arguments that name software to install or a command to run.
const INSTALLER_ARGUMENTS: [&str; 10] =
    ["source", "chart", "repository", "command", "inline", "image", "yaml_body", "manifest", "url", "pattern"];

/// What the strings of an argument mean, which determines how they are matched.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ArgumentKind {
    /// An argument that is neither `Installer` nor `Tags`. The name of a CNI plugin matches as a part of a key, or as a
    /// whole string.
    Setting,
    /// One of [`INSTALLER_ARGUMENTS`]. A plugin also matches as a part of a string, such as a URL or a command.
    Installer,
    /// Resource tags. Only [`POD_SUBNET_TAG`] matches.
    Tags,
}

impl ArgumentKind {
    /// Returns `true` if `text`, in an argument of this kind, configures the VPC CNI or names another CNI plugin.
    fn matches_string(self, text: &str) -> bool {
        let matches_line = |line: &str| {
            line.contains(CILIUM_STARTUP_TAINT)
                || contains_any(line, &IP_ALLOCATION_VARIABLES)
                || (self == Self::Installer && contains_any(line, &PLUGIN_NAMES))
        };
        let mut code_lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        text == POD_SUBNET_TAG || (self != Self::Tags && (CHART_NAMES.contains(&text) || code_lines.any(matches_line)))
    }
}

fn contains_any(text: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| text.contains(keyword))
}

/// Returns `true` if the user's modules in `builder` may change how pods get IP addresses.
pub(super) fn may_customize_ip_allocation(builder: &ModelBuilder) -> bool {
    let mut user_modules = builder.module_tree.modules.iter().filter(|module| module.source_kind == SourceKind::User);
    builder.may_have_unparsed_resources()
        || user_modules.any(|module| has_keyword(module) && CniSearch::search_module(module))
}

/// A prefilter that avoids parsing: [`CniSearch`] finds nothing in a `module` whose source has no keyword.
fn has_keyword(module: &Module) -> bool {
    module.files.iter().any(|file| KEYWORD_FINDERS.iter().any(|finder| finder.find(&file.source.bytes).is_some()))
}

/// A worklist search through the expressions of one module.
struct CniSearch<'m> {
    module: &'m Module,
    pending_expressions: Vec<(&'m Expr, ArgumentKind)>,
    /// The references that have been followed, which may form cycles. An address is padded to three names with `""`, as
    /// in `["var", "chart", ""]`.
    visited_references: FxHashSet<([&'m str; 3], ArgumentKind)>,
    has_match: bool,
}

impl<'m> CniSearch<'m> {
    /// Returns `true` if a module call or a resource of `module` matches.
    fn search_module(module: &'m Module) -> bool {
        let mut search = Self {
            module,
            pending_expressions: Vec::new(),
            visited_references: FxHashSet::default(),
            has_match: false,
        };
        for file in &module.files {
            for module_call in file.body.iter_blocks("module") {
                search.add_block(module_call, ArgumentKind::Setting);
            }
            for resource in file.body.iter_blocks("resource") {
                search.add_resource(resource);
            }
        }
        while !search.has_match
            && let Some((expr, kind)) = search.pending_expressions.pop()
        {
            search.visit_expression(expr, kind);
        }
        search.has_match
    }

    fn add_resource(&mut self, resource: &'m Block) {
        let resource_type = resource.labels[0].as_str();
        // The cilium provider's resources are `cilium` and `cilium_*`.
        self.has_match |= resource_type.split('_').next() == Some("cilium");
        if RESOURCE_TYPES.contains(&resource_type)
            || RESOURCE_TYPE_PREFIXES.iter().any(|prefix| resource_type.starts_with(prefix))
        {
            self.add_block(resource, ArgumentKind::Setting);
        } else if let Some(body) = resource.body() {
            for provisioner in body.iter_blocks("provisioner") {
                self.add_block(provisioner, ArgumentKind::Setting);
            }
        }
    }

    fn add_block(&mut self, block: &'m Block, kind: ArgumentKind) {
        let Some(body) = block.body() else { return };
        for attribute in &body.attributes {
            self.add_entry(&attribute.name, attribute.value(), kind);
        }
        for nested_block in &body.blocks {
            self.add_block(nested_block, kind);
        }
    }

    /// Adds an argument or an object entry. The `key` can match too, as in `enable_cilium = true`.
    fn add_entry(&mut self, key: &str, value: &'m Expr, parent_kind: ArgumentKind) {
        if key.ends_with("description") || key == "depends_on" {
            return;
        }
        let kind = if key == "tags" || key.ends_with("_tags") {
            ArgumentKind::Tags
        } else if parent_kind == ArgumentKind::Setting && INSTALLER_ARGUMENTS.contains(&key) {
            ArgumentKind::Installer
        } else {
            parent_kind
        };
        let is_disabled = matches!(value.kind, ExprKind::Bool(false) | ExprKind::Null);
        let has_plugin_name = kind != ArgumentKind::Tags && contains_any(key, &PLUGIN_NAMES);
        self.has_match |= !is_disabled && (has_plugin_name || kind.matches_string(key));
        self.pending_expressions.push((value, kind));
    }

    fn visit_expression(&mut self, expr: &'m Expr, kind: ArgumentKind) {
        let with_kind = |operand| (operand, kind);
        match &expr.kind {
            ExprKind::String(text) => self.has_match |= kind.matches_string(text),
            ExprKind::Template(parts) => self.visit_template(parts, kind),
            ExprKind::Object(entries) => {
                for (key, value) in entries {
                    self.add_entry(key.as_str().map_or("", |key| key), value, kind);
                }
            }
            ExprKind::Tuple(operands) | ExprKind::Call { arguments: operands, .. } => {
                self.pending_expressions.extend(operands.iter().map(with_kind));
            }
            // The first operand is the condition, which is not part of the result.
            ExprKind::Conditional(operands) => self.pending_expressions.extend(operands[1..].iter().map(with_kind)),
            ExprKind::Traversal(base, _) => self.pending_expressions.push((base, kind)),
            ExprKind::For(for_expr) => {
                self.pending_expressions.extend([&for_expr.header.collection, &for_expr.value].map(with_kind));
            }
            ExprKind::Reference(root_name, steps) => self.follow_reference(root_name, steps, kind),
            _ => {}
        }
    }

    fn visit_template(&mut self, parts: &'m [TemplatePart], kind: ArgumentKind) {
        for part in parts {
            match part {
                TemplatePart::Literal(text) => self.has_match |= kind.matches_string(text),
                TemplatePart::Interpolation(expr) => self.pending_expressions.push((expr, kind)),
                TemplatePart::If(_, if_true, if_false) => {
                    self.visit_template(if_true, kind);
                    self.visit_template(if_false, kind);
                }
                TemplatePart::For(header, body) => {
                    self.pending_expressions.push((&header.collection, kind));
                    self.visit_template(body, kind);
                }
            }
        }
    }

    /// Adds the local value, variable default or data source that `root_name` and `steps` reference.
    fn follow_reference(&mut self, root_name: &'m str, steps: &'m [TraversalStep], kind: ArgumentKind) {
        let [first_name, second_name] = [0, 1].map(|index| match steps.get(index) {
            Some(TraversalStep::Attribute(name)) => name.as_str(),
            _ => "",
        });
        // Only the address of a data source has two names after its root.
        let second_name = if root_name == "data" { second_name } else { "" };
        if !self.visited_references.insert(([root_name, first_name, second_name], kind)) {
            return;
        }
        let module = self.module;
        let attribute = match root_name {
            "local" => module.find_local(first_name),
            "var" => module
                .find_block(BlockKind::Variable, first_name, "")
                .and_then(|variable| variable.get_attribute("default")),
            "data" if let Some(data_source) = module.find_block(BlockKind::Data, first_name, second_name) => {
                self.add_block(data_source.base, kind);
                return;
            }
            _ => None,
        };
        if let Some(attribute) = attribute {
            self.pending_expressions.push((attribute.value(), kind));
        }
    }
}
