//! Compares poolint with conftest, tflint and trivy, if they are installed. They run without network access.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::generate::create_temp_dir;
use crate::measure::{Cost, build_poolint_command, measure_median, print_header};
use crate::repositories::{find_pool_file, list_repositories, list_terraform_files};

/// A Rego rule that never matches, so that conftest does little more than parse the files.
const TRIVIAL_RULE: &str = "package main\n\ndeny contains \"never\" if input.nothing\n";
const TRIVY_ARGUMENTS: [&str; 6] =
    ["config", "--skip-check-update", "--skip-version-check", "--disable-telemetry", "-q", "."];

/// Prints one row for a single file, one for a single root module, and one for each repository.
pub(crate) fn compare_with_peers(repositories_dir: &Path) {
    let temp_dir = create_temp_dir();
    let policy_dir = temp_dir.path().join("policy");
    fs::create_dir(&policy_dir)
        .and_then(|()| fs::write(policy_dir.join("main.rego"), TRIVIAL_RULE))
        .expect("the policy can be written");
    let repositories = list_repositories(repositories_dir);
    print_header(&["input", "files", "poolint", "conftest", "tflint", "trivy", "memory against tflint"]);
    // The file and the root module are copied, so that each tool sees nothing else.
    if let Some(file) = repositories.iter().find_map(|(_, files)| find_pool_file(files)) {
        let module_files = list_terraform_files(file.parent().unwrap_or(file))
            .into_iter()
            .filter(|candidate| candidate.parent() == file.parent());
        for (name, files) in [("one file", vec![file.clone()]), ("one root module", module_files.collect())] {
            let dir = temp_dir.path().join(name);
            fs::create_dir(&dir).expect("the directory can be created");
            files.iter().for_each(|file| drop(fs::copy(file, dir.join(file.file_name().unwrap_or_default()))));
            print_row(name, &dir, &policy_dir);
        }
    }
    for (dir, _) in &repositories {
        print_row(&dir.file_name().unwrap_or_default().to_string_lossy(), dir, &policy_dir);
    }
}

fn print_row(name: &str, dir: &Path, policy_dir: &Path) {
    let files = list_terraform_files(dir);
    let poolint_cost = measure_median(&mut build_poolint_command(dir, &[]));
    // The time to enter a network namespace is subtracted from the peer's time.
    let namespace_overhead = measure_median(build_offline_command("true").current_dir(dir)).time;
    let measure_peer = |program: &str, add_arguments: &dyn Fn(&mut Command) -> &mut Command| {
        build_offline_command(program).arg("--version").output().is_ok_and(|output| output.status.success()).then(
            || {
                let total = measure_median(add_arguments(&mut build_offline_command(program)).current_dir(dir));
                Cost { time: total.time.saturating_sub(namespace_overhead), ..total }
            },
        )
    };
    let conftest =
        measure_peer("conftest", &|command| command.args(["test", "--combine", "-p"]).arg(policy_dir).args(&files));
    let tflint = measure_peer("tflint", &|command| command.arg("--recursive"));
    let trivy = measure_peer("trivy", &|command| command.args(TRIVY_ARGUMENTS));
    let format_cell =
        |peer_cost: Cost| format!("{} ms: {:.1}x", peer_cost.time.as_millis(), peer_cost.get_time_ratio(poolint_cost));
    let cells = [conftest, tflint, trivy].map(|peer_cost| peer_cost.map_or("not run".into(), format_cell)).join(" | ");
    let memory = tflint.map_or(String::new(), |peer_cost| format!("{:.2}", poolint_cost.get_memory_ratio(peer_cost)));
    println!("| {name} | {} | {poolint_cost} | {cells} | {memory} |", files.len());
}

/// Returns a command that runs `program` in a new network namespace, which has no network access.
fn build_offline_command(program: &str) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", program]);
    command
}
