//! Detects a root module that has no node pool only because a variable has an empty default, such as `{}`.
//!
//! The real value of such a variable often comes from CI, so the root module must not pass as checked.

use std::sync::Arc;

use crate::analysis::root_instance::InstanceInputs;
use crate::analysis::run::AnalysisRun;
use crate::discovery::RootModule;
use crate::eval::Evaluator;
use crate::model::{Model, ResourceInfo, Undecided};
use crate::source::{Span, Str};
use crate::value::{Origin, SymbolId, Type, Unknown, UnknownKind, UnknownReason, Value};
use crate::workspace::VariableSource;

/// A node pool that would exist if a variable did not keep its empty default.
pub(super) struct DisabledPool {
    pub resource: Arc<ResourceInfo>,
    pub variable_name: Str,
    pub default_span: Span,
}

impl AnalysisRun<'_> {
    /// Returns a node pool that `root` would have if the variables whose empty defaults `evaluator` read were set.
    ///
    /// It evaluates `root` again with those variables unknown. Returns `None` if `model` already has a node pool.
    pub(super) fn find_disabled_pool(
        &self,
        root: &RootModule,
        evaluator: &Evaluator,
        model: &Model,
    ) -> Option<DisabledPool> {
        let environment = evaluator.environment()?;
        let has_policy = self.configs[root.project_index].policy.first_block_header_span.is_some();
        // The second evaluation is expensive, so without a policy it runs only if there is a cluster.
        if find_first_pool(model).is_some() || (!has_policy && model.clusters.is_empty()) {
            return None;
        }
        let empty_defaults = evaluator.list_empty_defaults();
        let first_default = empty_defaults.first()?;
        let mut environment = environment.clone();
        for (name, default_span) in &empty_defaults {
            let reason = UnknownReason::new(UnknownKind::EmptyDefault, name.clone());
            let value =
                Value::new(Unknown::new(reason, SymbolId::from_key(name), Type::Any), Origin::from_span(*default_span));
            environment.variable_sources.push(VariableSource::Value { name: name.clone(), value });
        }
        let model = self.build_model(InstanceInputs { root, module: root.module, environment: Some(&environment) });
        let resource = Arc::clone(find_first_pool(&model)?);
        let controlling_default = match resource.exists.require_known() {
            Err(Undecided::Unknown(reason)) => empty_defaults.iter().find(|(name, _)| *name == reason.name),
            _ => None,
        };
        let (variable_name, default_span) = controlling_default.unwrap_or(first_default).clone();
        Some(DisabledPool { resource, variable_name, default_span })
    }
}

/// Returns the first node pool of `model`, or else its first unresolved module call, which may declare one.
fn find_first_pool(model: &Model) -> Option<&Arc<ResourceInfo>> {
    let pools = model.iter_pools_after_apply().map(|pool| &pool.resource);
    pools.chain(model.unresolved_modules.iter().map(|module| &module.resource)).next()
}
