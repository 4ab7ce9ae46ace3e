//! `module-unresolved`: a module call whose source cannot be read.

use crate::model::UnresolvedCause;
use crate::rules::prelude::*;
use crate::value::Origin;

pub(super) const RULE: Rule = Rule::new(RuleId::ModuleUnresolved, check_unresolved_modules);

fn check_unresolved_modules(cx: &mut RuleContext) {
    for module in &cx.model.unresolved_modules {
        let (display_name, source) = (&module.resource.display_name, &module.source);
        let build_unchecked_finding = || {
            FindingBuilder::new(format!(
                "{display_name} appears to declare node pools, which are not checked because its source cannot be read"
            ))
        };
        let finding = match module.cause {
            UnresolvedCause::MissingDirectory => FindingBuilder::new(format!(
                "{display_name} sets `source = \"{source}\"`, where there is no module, so `terraform init` fails"
            ))
            .with_severity(Severity::Error)
            .with_help("correct the path; if a download step creates that directory, list it in .gitignore"),
            UnresolvedCause::NotCheckedOut => build_unchecked_finding().with_help(
                "run `git submodule update --init`, or the step that creates that directory, before poolint",
            ),
            UnresolvedCause::NotDownloaded => build_unchecked_finding().with_help(
                "run `terraform get`, or map the source to a local copy in a `module` block of .poolint.hcl",
            ),
        };
        let finding = match cx.policy.first_block_header_span {
            Some(span) => finding.add_policy_label(span, "this policy is not checked for that module"),
            None => finding,
        };
        cx.report_finding(
            &module.resource,
            finding
                .add_primary_label(&Origin::from_span(module.source_span), "this source cannot be read")
                .with_fingerprint_key(source.clone()),
        );
    }
}
