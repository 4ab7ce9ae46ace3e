//! Times the pre-commit hook through `pre-commit`, if that is installed.

use std::path::Path;
use std::process::Command;

use crate::generate::create_temp_dir;
use crate::measure::{build_poolint_command, measure_median, print_header};
use crate::repositories::{find_pool_file, list_repositories};

/// The number of largest repositories to run the hook in.
const REPOSITORY_COUNT: usize = 3;

/// Times the hook on one changed file and on all files, with and without the overhead of `pre-commit`.
pub(crate) fn time_hook(repositories_dir: &Path) {
    if Command::new("pre-commit").arg("--version").output().is_err() {
        return println!("not run: there is no pre-commit");
    }
    print_header(&["repository", "changed files", "poolint alone", "through pre-commit", "a no-op hook"]);
    for (original_dir, files) in list_repositories(repositories_dir).iter().rev().take(REPOSITORY_COUNT) {
        let temp_dir = create_temp_dir();
        let dir = temp_dir.path();
        let copy_status = Command::new("cp").arg("-R").arg(original_dir.join(".")).arg(dir).status();
        assert!(copy_status.is_ok_and(|status| status.success()));
        assert!(
            Command::new("git").args(["init", "-q"]).current_dir(dir).status().is_ok_and(|status| status.success())
        );
        for changed_files in [Vec::from_iter(find_pool_file(files)), files.iter().collect()] {
            let changed_files: Vec<_> =
                changed_files.iter().filter_map(|file| file.strip_prefix(original_dir).ok()?.to_str()).collect();
            let mut poolint_command = build_poolint_command(dir, &changed_files);
            let hook_time = time_through_pre_commit(dir, &poolint_command, &changed_files);
            let no_op_time = time_through_pre_commit(dir, &Command::new("true"), &changed_files);
            let name = original_dir.file_name().unwrap_or_default().display();
            println!(
                "| {name} | {} | {} | {hook_time} | {no_op_time} |",
                changed_files.len(),
                measure_median(&mut poolint_command)
            );
        }
    }
}

/// Returns the formatted median time of `pre-commit` with one hook, which runs the program of `entry` on
/// `changed_files`.
fn time_through_pre_commit(dir: &Path, entry: &Command, changed_files: &[&str]) -> String {
    let hook = serde_json::json!({
        "id": "timed", "name": "timed", "entry": entry.get_program().to_str(), "language": "system", "require_serial": true,
    });
    let config = serde_json::json!({ "repos": [{ "repo": "local", "hooks": [hook] }] });
    std::fs::write(dir.join("timed.yaml"), config.to_string()).expect("the config can be written");
    let mut command = Command::new("pre-commit");
    command.args(["run", "--config", "timed.yaml", "--files"]).args(changed_files).current_dir(dir);
    format!("{:.0} ms", measure_median(command.env("PRE_COMMIT_HOME", dir.join(".cache"))).time.as_secs_f64() * 1e3)
}
