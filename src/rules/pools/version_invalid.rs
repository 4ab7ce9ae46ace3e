//! `version-invalid`: a Kubernetes version has a format that the cloud rejects, or has lost its trailing zero.

use std::sync::Arc;

use super::SettingName;
use crate::model::{ResourceInfo, VersionSetting};
use crate::rules::prelude::*;
use crate::source::Str;
use crate::value::Marks;

pub(super) const RULE: Rule = Rule::new(RuleId::VersionInvalid, check_version_formats);

fn check_version_formats(cx: &mut RuleContext) {
    for cluster in cx.model.clusters.iter().filter(|cluster| cluster.is_declared) {
        check_version_format(cx, &cluster.resource, &cluster.version, None);
    }
    for pool in &cx.model.pools {
        check_version_format(cx, &pool.resource, &pool.version, pool.version_argument);
    }
}

/// Reports the validation error in each branch of `version`, which `resource` sets in `argument`.
fn check_version_format(
    cx: &mut RuleContext,
    resource: &Arc<ResourceInfo>,
    version: &VersionSetting,
    argument: Option<&'static str>,
) {
    cx.check_each_conditional_branch(resource, &version.error, |error_branch, path_condition| {
        let Some(error) = error_branch.require_known()? else { return Ok(None) };
        let text = path_condition.select_branch(&version.text);
        let display_text = text.unwrap_or(Str::new()).to_display_text();
        let name = SettingName::from_version_argument(argument);
        // An unquoted number is not shown, because its string form differs from the source: `1.30` becomes "1.3".
        let setting_text = if text.origin.has_any_mark(Marks::NUMBER_LITERAL) {
            name.format_name()
        } else {
            name.format_with_value(&display_text)
        };
        let finding = FindingBuilder::new(format!("{setting_text} of {} {}", resource.display_name, error.message))
            .add_primary_label(&text.origin, "invalid Kubernetes version")
            .with_fix(suggest_quoted_version(text))
            .with_fingerprint_key(display_text)
            .with_help(error.help.as_str())
            .with_constraint(error.constraint);
        Ok(Some(finding))
    });
}

/// Returns the fix that quotes `version` if it is a number. Terraform converts an unquoted `1.30` to "1.3".
fn suggest_quoted_version(version: &Symbolic<Option<Str>>) -> Option<FixSuggestion> {
    if !version.origin.has_any_mark(Marks::NUMBER_LITERAL) {
        return None;
    }
    // Restore the trailing zero that the conversion to a string has dropped.
    let number = version.as_known()?.clone()? + "0";
    Some(FixSuggestion {
        title: format!("write `\"{number}\"`"),
        safety: FixSafety::Safe,
        action: FixAction::QuoteNumber { span: version.origin.span, number },
    })
}
