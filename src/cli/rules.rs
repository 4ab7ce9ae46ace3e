//! The `poolint rules` and `poolint explain` commands, which list and document the rules.

use super::inputs::ConfigArgs;
use super::{CommandStatus, output};
use crate::analysis::{build_unknown_rule_error, read_local_config};
use crate::descriptors::{Constraint, RuleId, Severity};
use crate::error::Error;
use crate::report::{Location, escape_control_chars};
use crate::rules;
use crate::workspace::Workspace;

/// Runs `poolint rules`, which lists the built-in rules and the config's `check` blocks.
pub(super) fn list_rules(config_args: &ConfigArgs) -> Result<CommandStatus, Error> {
    let config = read_local_config(&Workspace::default(), &config_args.to_analysis_options(None)?)?;
    let checks = config.policy.checks.iter();
    let custom_checks = checks.map(|check| {
        (check.name.as_str(), check.severity, format!("Asserts `{}`.", escape_control_chars(&check.assertion.text)))
    });
    let built_in_rules = RuleId::BUILT_IN
        .iter()
        .map(|rule| (rule.as_str(), rule.get_default_severity(), rule.get_summary().unwrap_or_default().into()));
    let mut rules: Vec<_> = custom_checks.chain(built_in_rules).collect();
    rules.sort();
    let width = rules.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
    output::print_stdout(|out| {
        rules.iter().try_for_each(|(name, severity, summary)| {
            let severity = config.get_severity_override(name).unwrap_or(*severity).map_or("off", Severity::as_str);
            writeln!(out, "{name:width$}  {severity:7}  {summary}")
        })
    })?;
    Ok(CommandStatus::Passed)
}

/// Runs `poolint explain` for the rule or check id `name`. The config is read only for a custom check, so built-in
/// pages work even if the config is invalid.
pub(super) fn explain_rule(name: &str, config_args: &ConfigArgs) -> Result<CommandStatus, Error> {
    let page = match (RuleId::from_name(name).get_documentation(), rules::find_constraint(name)) {
        (Some(page), _) => page.into(),
        (None, Some(constraint)) => format_constraint_page(constraint),
        (None, None) => build_custom_check_page(name, config_args)?,
    };
    output::print_stdout(|out| out.write_all(page.as_bytes()))?;
    Ok(CommandStatus::Passed)
}

fn format_constraint_page(constraint: &Constraint) -> String {
    let Constraint { id, rule, severity, summary, sources, verified_on } = constraint;
    let sources: String = sources.iter().map(|url| format!("- <{url}>\n")).collect();
    format!(
        "# {id}\n\n{summary}\n\nA check of the rule `{rule}`, with the default severity `{}`. \
         See `poolint explain {rule}`.\n\n## Source\n\n{sources}\nVerified on {verified_on}.\n",
        severity.as_str()
    )
}

fn build_custom_check_page(name: &str, config_args: &ConfigArgs) -> Result<String, Error> {
    let workspace = Workspace::default();
    let options = config_args.to_analysis_options(None)?;
    let config = read_local_config(&workspace, &options)?;
    let custom_check_names = config.policy.checks.iter().map(|check| check.name.as_str());
    let check = config.find_custom_check(name).ok_or_else(|| {
        build_unknown_rule_error(name, custom_check_names.chain(rules::iter_rule_and_constraint_names()))
    })?;
    let location = Location::from_span(check.span, &workspace.sources, &options.working_dir);
    let source = workspace.sources.get(check.span.file);
    let lines: Vec<_> = source
        .get_text(check.span.to_range())
        .lines()
        .map(|line| escape_control_chars(&line.replace('\t', "  ")).into_owned())
        .collect();
    Ok(format!("# {name}\n\nA custom check, defined at {location}.\n\n```hcl\n{}\n```\n", lines.join("\n")))
}
