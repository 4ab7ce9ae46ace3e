//! Names the environment of a Terragrunt unit, which a policy reads as `pool.environment`.

use std::path::Path;

use super::TerragruntConfig;
use crate::source::{Str, is_within};
use crate::value::Marks;
use crate::workspace::{Environment, Workspace};

/// The stems of the files that conventionally hold the settings of one environment, as in `prod/env.hcl`.
const ENVIRONMENT_FILE_STEMS: [&str; 2] = ["env", "environment"];
/// Conventional names of environment directories, separated by spaces.
const ENVIRONMENT_DIR_NAMES: &str = "dev develop development int integration nonprod non-prod perf preprod pre-prod \
    prd prod production qa sandbox stage staging stg test testing uat";
/// The inputs that conventionally hold the name of the environment.
const ENVIRONMENT_INPUTS: [&str; 2] = ["environment", "env"];
/// The inputs that conventionally hold the name of the cloud region.
const REGION_INPUTS: [&str; 3] = ["region", "aws_region", "location"];

/// Returns the environment name of the unit `config`, in the repository at `repository_root`.
///
/// That is the first to exist of: the innermost enclosing directory that has an `env.hcl` which the unit reads or has a
/// conventional name, the value of an input such as `environment`, and `default`. A directory that is named after the
/// unit's region does not count.
pub(super) fn infer_environment_name(workspace: &Workspace, config: &TerragruntConfig, repository_root: &Path) -> Str {
    let has_environment_file = |dir: &Path| {
        config.iter_paths_read().any(|path| {
            path.parent() == Some(dir)
                && path.file_stem().is_some_and(|stem| ENVIRONMENT_FILE_STEMS.iter().any(|expected| stem == *expected))
                && workspace.file_system().is_file(path)
        })
    };
    let is_region_name = |name: &str| {
        let mut regions = REGION_INPUTS.iter().filter_map(|input| config.inputs.as_mapping()?.get(input)?.as_str());
        regions.any(|region| region.as_str() == name)
    };
    let dirs =
        config.directory.ancestors().take_while(|dir| *dir != repository_root && is_within(dir, repository_root));
    for dir in dirs {
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        if ENVIRONMENT_DIR_NAMES.split(' ').any(|expected| name.eq_ignore_ascii_case(expected))
            || (has_environment_file(dir) && !is_region_name(&name))
        {
            return name.into();
        }
    }
    let inputs = ENVIRONMENT_INPUTS.iter().filter_map(|name| config.inputs.as_mapping()?.get(name));
    let mut names =
        inputs.filter(|value| !value.origin.has_any_mark(Marks::SENSITIVE)).filter_map(|value| value.as_str());
    names.find(|name| !name.is_empty()).cloned().unwrap_or(Environment::DEFAULT_NAME.into())
}
