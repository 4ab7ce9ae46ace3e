//! Discovery: finds the root modules that a run evaluates, and the environments of each.
//!
//! An environment is one set of values for the variables of a root module, such as those of `prod.tfvars`. Discovery
//! evaluates no expression: it uses module calls, variable declarations and file names.

mod discovered_roots;
mod inputs;
mod module_graph;
mod module_tree;
mod precedence;
mod root_discovery;
mod root_names;
mod selection;
mod standalone_modules;
mod terragrunt;
mod test_paths;
mod unused_files;
mod validation;
mod var_file_groups;
mod var_file_matcher;

pub(crate) use discovered_roots::{CandidateRoot, DiscoveredRoots, RootModule, UnappliedVarFile};
pub(crate) use inputs::build_command_line_environment;
pub(crate) use module_tree::{ModuleTree, ResourceFilter};
pub(crate) use root_discovery::discover_roots;
pub(crate) use selection::Selection;
