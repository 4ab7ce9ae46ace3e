//! Formats the scope of a merged finding: the environments, root modules and resource instances in which it occurs.

use std::collections::BTreeSet;

use super::{Report, escape_control_chars, format_count, format_truncated_list};
use crate::analysis::{MergedFinding, Occurrence};
use crate::workspace::Environment;

/// The maximum number of additional messages that the scope of a merged finding quotes.
const MAX_QUOTED_MESSAGES: usize = 3;

impl Report<'_> {
    /// Returns the message of `merged_finding` on one line, followed by its scope and its check id.
    pub fn format_headline(&self, merged_finding: &MergedFinding) -> String {
        let mut headline = escape_control_chars(&merged_finding.finding.message).into_owned();
        if let Some(scope) = self.format_scope(merged_finding) {
            headline += &format!(" ({scope})");
        }
        if let Some(constraint_id) = merged_finding.finding.get_constraint_id() {
            headline += &format!(" [{constraint_id}]");
        }
        headline
    }

    /// Returns where `merged_finding` occurs, followed by the messages of occurrences that have different values.
    ///
    /// Returns `None` if the location of the finding already implies its scope.
    pub fn format_scope(&self, merged_finding: &MergedFinding) -> Option<String> {
        let groups = merged_finding.group_by_message();
        let file = self.sources.get(merged_finding.finding.primary.span.file);
        let root_dirs = merged_finding.list_root_dirs();
        let shows_environments =
            merged_finding.list_environments().iter().any(|name| *name != Environment::DEFAULT_NAME);
        let shows_roots = root_dirs.len() > 1 || root_dirs.iter().any(|root_dir| !file.path.starts_with(root_dir));
        let describe_group = |group: &[&Occurrence]| {
            let root_instances = group.iter().map(|occurrence| &occurrence.root_instance);
            let environments =
                list_distinct(root_instances.clone().filter_map(|instance| instance.environment.as_deref()));
            let mut clauses = Vec::new();
            if shows_environments && !environments.is_empty() {
                clauses.push(format_scope_clause("environment", &environments));
            }
            if shows_roots {
                let root_dirs = list_distinct(root_instances.map(|instance| instance.root_dir.as_path()));
                clauses.push(format_scope_clause("root module", &self.format_paths(root_dirs)));
            }
            clauses
        };

        let mut clauses = describe_group(&groups[0]);
        let addresses = groups[0].iter().map(|occurrence| occurrence.finding.resource.address.as_str());
        let addresses = list_distinct(addresses.filter(|address| !address.is_empty()));
        if addresses.len() > 1 {
            clauses.push(format!("for {}", format_truncated_list(&addresses)));
        }
        for group in groups.iter().skip(1).take(MAX_QUOTED_MESSAGES) {
            let message = escape_control_chars(&group[0].finding.message);
            clauses.push(format!("also {}: {message}", describe_group(group).join(" ")));
        }
        let omitted_count = groups.len().saturating_sub(MAX_QUOTED_MESSAGES + 1);
        if omitted_count > 0 {
            clauses.push(format!("and {} with other values", format_count(omitted_count, "more message")));
        }
        if clauses.is_empty() { None } else { Some(clauses.join("; ")) }
    }
}

/// Returns a clause such as `in environments dev, prod`, where `noun` is the singular term for `names`.
pub(super) fn format_scope_clause(noun: &str, names: &[impl AsRef<str>]) -> String {
    let plural_suffix = if names.len() == 1 { "" } else { "s" };
    format!("in {noun}{plural_suffix} {}", format_truncated_list(names))
}

/// Returns `items` sorted and without duplicates.
fn list_distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<BTreeSet<_>>().into_iter().collect()
}
