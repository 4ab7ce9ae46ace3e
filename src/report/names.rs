//! Names resources and root modules in the node pool table and the network tree.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::ResourceInfo;
use crate::workspace::Environment;

/// Returns the name of `resource`, or its shortened address if the name is unset, unknown or sensitive.
pub(super) fn get_name_or_shortened_address(resource: &ResourceInfo) -> String {
    resource.name.as_deref().map_or_else(|| shorten_address(&resource.address), String::from)
}

/// Returns `address` without its resource type, its `module` keywords and a child module's `this` label.
///
/// For example, `module.hub.azurerm_subnet.nodes["a"]` becomes `hub.nodes["a"]`. Text that is not a resource address
/// is returned unchanged.
fn shorten_address(address: &str) -> String {
    let mut is_in_instance_key = false;
    let segments = address.split(|character| {
        is_in_instance_key ^= character == '"';
        character == '.' && !is_in_instance_key
    });
    match segments.collect::<Vec<_>>().as_chunks() {
        (pairs @ [module_calls @ .., [resource_type, _]], [])
            if resource_type.contains('_') && module_calls.iter().all(|[keyword, _]| *keyword == "module") =>
        {
            let mut labels: Vec<_> = pairs.iter().map(|[_, label]| *label).collect();
            labels.pop_if(|label| !module_calls.is_empty() && ["this", "this[0]"].contains(label));
            labels.join(".")
        }
        _ => address.into(),
    }
}

/// Returns a qualifier, the text that distinguishes rows with the same label, for each of `rows`, which are pairs of a
/// label and a resource address.
///
/// A row with a unique label gets `None`. Rows with the same label get their shortened addresses or, if those are not
/// distinct, their full addresses. Rows that share an address too, as nested blocks do, are also numbered.
pub(super) fn disambiguate_duplicate_labels(rows: &[(&str, &str)]) -> Vec<Option<String>> {
    let mut indexes_by_label: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, (label, _)) in rows.iter().enumerate() {
        indexes_by_label.entry(label).or_default().push(index);
    }
    let mut qualifiers = vec![None; rows.len()];
    for indexes in indexes_by_label.into_values().filter(|indexes| indexes.len() > 1) {
        let addresses: Vec<_> = indexes.iter().map(|&index| rows[index].1).collect();
        for (index, qualifier) in indexes.into_iter().zip(format_distinct_addresses(&addresses)) {
            qualifiers[index] = Some(qualifier);
        }
    }
    qualifiers
}

/// Returns `addresses` in the shortest form in which no two are equal.
fn format_distinct_addresses(addresses: &[&str]) -> Vec<String> {
    let count_distinct = |texts: &[String]| texts.iter().collect::<FxHashSet<_>>().len();
    let short_addresses: Vec<_> = addresses.iter().copied().map(shorten_address).collect();
    let full_addresses: Vec<_> = addresses.iter().copied().map(String::from).collect();
    let distinct_count = count_distinct(&full_addresses);
    let texts = if count_distinct(&short_addresses) == distinct_count { short_addresses } else { full_addresses };
    if distinct_count == addresses.len() {
        return texts;
    }
    (1..).zip(texts).map(|(number, text)| format!("{text} #{number}")).collect()
}

/// Returns the heading for the root module in `root_dir`, with `environment` unless that is the default.
pub(super) fn format_root_heading(root_dir: &str, environment: &str) -> String {
    match environment {
        Environment::DEFAULT_NAME => format!("root module {root_dir}"),
        _ => format!("root module {root_dir}, environment {environment}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_duplicate_labels_are_qualified() {
        let qualifiers = disambiguate_duplicate_labels(&[
            ("prod", r#"module.nodes["a.b"].aws_eks_node_group.this[0]"#),
            ("gpu", "aws_eks_node_group.gpu"),
            ("prod", "aws_eks_node_group.spot"),
        ]);
        assert_eq!(qualifiers, [Some(r#"nodes["a.b"]"#.into()), None, Some("spot".into())]);
    }

    #[test]
    fn qualifiers_are_distinct_when_short_addresses_are_equal() {
        let addresses = ["aws_eks_node_group.web", "aws_autoscaling_group.web"];
        assert_eq!(format_distinct_addresses(&addresses), addresses);
        assert_eq!(format_distinct_addresses(&["google_container_cluster.main"; 2]), ["main #1", "main #2"]);
    }
}
