//! Finds the inputs on which a public module fails at plan time.
//!
//! poolint evaluates a built-in stub, a simplified copy under `rules/modules/`, in place of such a module. The stub
//! declares each failure as a `poolint_failure` resource: if its `when` argument is true, the module rejects `value`
//! for the reason in `message`.

use super::adapter::Adapter;
use super::builder::ModelBuilder;
use super::resource_info;
use crate::model::CodeError;
use crate::value::{EvalDiagnostic, EvalDiagnosticKind, Marks};

const FAILURE_RESOURCE_TYPE: &str = "poolint_failure";

/// The adapter for `poolint_failure` resources.
pub(super) const ADAPTER: Adapter = Adapter { pool_types: &[], other_types: &[FAILURE_RESOURCE_TYPE], read_resources };

fn read_resources(builder: &mut ModelBuilder) {
    for block in builder.iter_resources(FAILURE_RESOURCE_TYPE) {
        let module = builder.evaluator.get_module(block.resource.block.scope.module);
        let fails = block.resource.instance.presence.logical_and(&block.get_value("when"));
        if fails.as_bool() != Some(true) || module.is_stub_outdated {
            continue;
        }
        let origin = block.get_value("value").origin;
        let Some(message) = block.get_value("message").as_str().cloned() else { continue };
        // A value with the `EMPTY_DEFAULT` mark depends on an empty variable default, which CI may override.
        if !origin.span.is_user_code() || origin.has_any_mark(Marks::EMPTY_DEFAULT) {
            continue;
        }
        let diagnostic = EvalDiagnostic {
            kind: EvalDiagnosticKind::InvalidExpression,
            span: origin.span,
            message,
            operands: vec![origin],
            module: module.id,
        };
        let resource = resource_info::from_module(builder.evaluator, module.id);
        builder.model.code_errors.push(CodeError { diagnostic, resource });
    }
}
