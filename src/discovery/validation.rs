//! Checks the `--var` and `--env` arguments against the discovered root modules, and applies `--env`.

use std::collections::BTreeSet;

use super::{RootModule, Selection};
use crate::error::Error;
use crate::suggest::find_closest_match;
use crate::workspace::{CliInput, Environment};

/// Fails if `selection` sets a variable that none of `roots` uses.
pub(super) fn validate_variable_names(selection: &Selection, roots: &[RootModule]) -> Result<(), Error> {
    for input in &selection.cli_inputs {
        if let CliInput::Variable { name, .. } = input
            && !roots.iter().any(|root| root.module.may_use_variable(name))
        {
            let suggestion = find_closest_match(name, roots.iter().flat_map(|root| root.module.iter_variable_names()));
            return Err(Error::UnknownVariable { name: name.to_string(), suggestion: suggestion.map(String::from) });
        }
    }
    Ok(())
}

/// Removes from `roots` each environment that `selection` does not select, and then each root module that has no
/// environment left. Fails if `selection` names an environment that no root module has.
pub(super) fn retain_selected_environments(selection: &Selection, roots: &mut Vec<RootModule>) -> Result<(), Error> {
    if selection.environments.is_empty() {
        return Ok(());
    }
    let available_names: BTreeSet<&str> =
        roots.iter().flat_map(|root| &root.environments).map(|environment| environment.name.as_str()).collect();
    if let Some(name) = selection.environments.iter().find(|name| !available_names.contains(name.as_str())) {
        return Err(Error::UnknownEnvironment {
            name: name.clone(),
            suggestion: find_closest_match(name, available_names.iter().copied()).map(String::from),
            available_names: available_names.into_iter().map(String::from).collect(),
        });
    }
    // A root module with only the default environment has the same values in every environment.
    let is_selected = |name: &str| {
        name == Environment::DEFAULT_NAME || selection.environments.iter().any(|selected| selected == name)
    };
    for root in roots.iter_mut() {
        root.environments.retain(|environment| is_selected(&environment.name));
    }
    roots.retain(|root| !root.environments.is_empty());
    Ok(())
}
