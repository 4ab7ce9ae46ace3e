//! Finds the `provider` block that configures a resource, through aliases and module calls.

use super::{BlockInstance, Evaluator, ModuleInstance, Resource};
use crate::source::Str;
use crate::syntax::{Expr, ExprKind, TraversalStep};
use crate::workspace::{BlockKind, MergedBlock, Module};

/// The local name of a provider, and the alias of one of its configurations.
type ProviderName = (Str, Option<Str>);

/// Parses `aws` or `aws.east`, as a reference or as a quoted string.
fn parse_provider_name(expr: &Expr) -> Option<ProviderName> {
    match &expr.kind {
        ExprKind::Reference(name, steps) => match steps.first() {
            Some(TraversalStep::Attribute(alias)) => Some((name.clone(), Some(alias.clone()))),
            _ => Some((name.clone(), None)),
        },
        ExprKind::String(text) => match text.split_once('.') {
            Some((name, alias)) => Some((name.into(), Some(alias.into()))),
            None => Some((text.clone(), None)),
        },
        _ => None,
    }
}

/// Returns the `provider` block of `module` with `name` and `alias`. Skips a proxy block, which has no arguments
/// except `alias` and `version`, and only declares that the caller passes the configuration.
fn find_provider_block<'w>(module: &'w Module, (name, alias): &ProviderName) -> Option<MergedBlock<'w>> {
    let blocks = module.iter_blocks(BlockKind::Provider).filter(|block| block.labels[0] == *name);
    blocks.map(MergedBlock::from_block).find(|block| {
        block.get_attribute("alias").and_then(|attribute| attribute.value().as_str()) == alias.as_ref()
            && block.iter_attributes().any(|argument| !matches!(argument.name.as_str(), "alias" | "version"))
    })
}

/// Returns the caller's provider that the `providers` argument of the call of `instance` passes as `name`.
fn find_caller_provider_name(instance: &ModuleInstance, name: &ProviderName) -> Option<ProviderName> {
    let providers = instance.call.as_ref()?.find_attribute("providers")?;
    let ExprKind::Object(items) = &providers.value().kind else { return None };
    let (_, caller_name) =
        items.iter().find(|(child_name, _)| parse_provider_name(child_name).as_ref() == Some(name))?;
    parse_provider_name(caller_name)
}

impl Resource<'_> {
    /// Returns the local name and the alias of the provider, from the `provider` argument or else the resource type.
    pub(crate) fn get_provider_name(&self) -> Option<ProviderName> {
        let explicit_name =
            self.block.find_attribute("provider").and_then(|provider| parse_provider_name(provider.value()));
        explicit_name.or_else(|| Some((self.ty.split('_').next()?.into(), None)))
    }
}

impl<'w> Evaluator<'w> {
    /// Returns the `provider` block that configures `resource`, or `None` if the provider uses its defaults.
    pub(crate) fn find_provider_config(&self, resource: &Resource<'w>) -> Option<BlockInstance<'w>> {
        let mut name = resource.get_provider_name()?;
        for instance in self.iter_ancestors(resource.block.scope.module) {
            if let Some(block) = find_provider_block(instance.module, &name) {
                return Some(BlockInstance::from_provider_block(block, instance.to_scope()));
            }
            if let Some(caller_name) = find_caller_provider_name(instance, &name) {
                name = caller_name;
            }
        }
        None
    }
}
