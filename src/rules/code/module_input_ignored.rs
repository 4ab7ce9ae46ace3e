//! `module-input-ignored`: a key of a module input that the module does not read.

use crate::rules::prelude::*;
use crate::value::Origin;

pub(super) const RULE: Rule = Rule::new(RuleId::ModuleInputIgnored, check_ignored_inputs);

fn check_ignored_inputs(cx: &mut RuleContext) {
    for ignored_input in &cx.model.ignored_inputs {
        let message = format!("`{}` has no effect: {}", ignored_input.key, ignored_input.reason);
        let mut finding = FindingBuilder::new(message)
            .add_primary_label(&ignored_input.origin, "silently ignored")
            .with_fingerprint_key(ignored_input.key.clone());
        if let Some(type_span) = ignored_input.type_span {
            finding = finding.add_secondary_label(&Origin::from_span(type_span), "this type does not declare the key");
        }
        finding = match ignored_input.suggestion.clone() {
            Some(to) => finding.with_help(format!("did you mean `{to}`?")).with_fix(FixSuggestion {
                title: format!("rename the key to `{to}`"),
                safety: FixSafety::Unsafe,
                action: FixAction::RenameKey { span: ignored_input.origin.span, from: ignored_input.key.clone(), to },
            }),
            None => finding.with_help("remove the key, or use one that the module reads"),
        };
        if !ignored_input.affects_nodes {
            finding = finding.with_severity(Severity::Note);
        }
        cx.report_finding(&ignored_input.resource, finding);
    }
}
