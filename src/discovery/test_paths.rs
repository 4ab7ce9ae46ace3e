//! Recognizes examples and test fixtures by their paths.

use std::ffi::OsStr;
use std::path::Path;

use crate::source::count_common_components;

const TEST_DIRECTORY_NAMES: [&str; 11] =
    ["example", "examples", "sample", "samples", "test", "tests", "testdata", "testing", "fixture", "fixtures", "e2e"];
/// In one of these directories, `test` is the name of an environment.
const ENVIRONMENT_DIRECTORY_NAMES: [&str; 9] =
    ["env", "envs", "environment", "environments", "live", "deployments", "tfvars", "vars", "variables"];

/// Returns `true` if a component of `dir`, below its common ancestor with `base_dir`, is an example or test directory.
pub(super) fn is_in_test_directory_relative_to(dir: &Path, base_dir: &Path) -> bool {
    let is_one_of = |name: &OsStr, candidates: &[&str]| candidates.iter().any(|word| name.eq_ignore_ascii_case(word));
    let parent_names = std::iter::once(OsStr::new("")).chain(dir);
    parent_names.zip(dir).skip(count_common_components(dir, base_dir)).any(|(parent_name, name)| {
        is_one_of(name, &TEST_DIRECTORY_NAMES) && !is_one_of(parent_name, &ENVIRONMENT_DIRECTORY_NAMES)
    })
}
