//! `label-invalid`: a node label or a cloud resource label whose key or value has invalid syntax.

use crate::model::{Label, ValidationError};
use crate::rules::prelude::*;
use crate::rules::violations;
use crate::source::Str;

pub(super) const RULE: Rule = Rule::new(RuleId::LabelInvalid, check_label_syntax);

fn check_label_syntax(cx: &mut RuleContext) {
    check_node_labels(cx);
    check_cloud_labels(cx);
    violations::report_constraint_violations(cx, None);
}

fn check_node_labels(cx: &mut RuleContext) {
    for pool in &cx.model.pools {
        for label in &pool.labels {
            check_label_field(cx, pool, label, "key", &label.key, &label.key_error);
            // The value of a label with an invalid key is not checked, unless the key's finding is suppressed or does
            // not fail the run (`is_treated_as_valid`).
            if label.is_treated_as_valid || !matches!(label.key_error.as_known(), Some(Some(_))) {
                check_label_field(cx, pool, label, "value", &label.value, &label.value_error);
            }
        }
    }
}

/// Reports each branch of `error`, the validation result of `field`, which is the key or the value of `label`.
fn check_label_field(
    cx: &mut RuleContext,
    pool: &Pool,
    label: &Label,
    field_name: &str,
    field: &Symbolic<Str>,
    error: &Symbolic<Option<ValidationError>>,
) {
    cx.check_each_conditional_branch(&pool.resource, error, |error, path_condition| {
        path_condition.assume_true(&label.is_present)?;
        let Some(error) = error.require_known()? else { return Ok(None) };
        let field = path_condition.select_branch(field);
        let text = field.to_display_text();
        let message = format!("the label {field_name} `{text}` of {} {}", pool.resource.display_name, error.message);
        let finding = FindingBuilder::new(message)
            .add_primary_label(&field.origin, format!("{} rejects this {field_name}", pool.cloud.service_name))
            .with_fingerprint_key(text)
            .with_help(error.help.as_str())
            .with_constraint(error.constraint);
        Ok(Some(finding))
    });
}

fn check_cloud_labels(cx: &mut RuleContext) {
    for (resource, name) in &cx.model.cloud_labels {
        cx.check_each_conditional_branch(resource, &name.text, |branch, _| {
            let Some(error) = name.validate_branch(branch)? else { return Ok(None) };
            let text = branch.unwrap_or(Str::new()).to_display_text();
            let message =
                format!("the {} `{text}` of {} {}", name.format.display_name, resource.display_name, error.message);
            let finding = FindingBuilder::new(message)
                .add_primary_label(&branch.origin, format!("invalid {}", name.format.display_name))
                .with_fingerprint_key(text)
                .with_help(error.help.as_str())
                .with_constraint(error.constraint);
            Ok(Some(finding))
        });
    }
}
