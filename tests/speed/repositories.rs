//! Times whole repositories: against reading their files, on one and two threads, and with each command.

use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::generate::SHAPES;
use crate::measure::{build_poolint_command, measure_median, print_header};

const COMMANDS: &[&[&str]] = &[
    &["check"],
    &["check", "--format", "concise"],
    &["check", "--format", "json"],
    &["check", "--format", "sarif"],
    &["check", "--format", "github"],
    &["check", "--format", "gitlab"],
    &["check", "--format", "junit"],
    &["check", "--diff"],
    &["pools"],
    &["pools", "--format", "json"],
    &["pools", "--format", "markdown"],
    &["pools", "--format", "csv"],
    &["networks"],
    &["networks", "--format", "json"],
    &["networks", "--format", "svg"],
];

/// Returns the `.tf` files under `dir`, outside hidden directories.
pub(crate) fn list_terraform_files(dir: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(dir)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'));
    entries
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|extension| extension == "tf"))
        .collect()
}

/// Returns the directory and the `.tf` files of each repository in `repositories_dir`, sorted by file count.
pub(crate) fn list_repositories(repositories_dir: &Path) -> Vec<(PathBuf, Vec<PathBuf>)> {
    let dirs = repositories_dir.read_dir().expect("the directory can be listed").flatten().map(|entry| entry.path());
    let mut repositories: Vec<_> = dirs
        .map(|dir| (list_terraform_files(&dir), dir))
        .filter(|(files, _)| !files.is_empty())
        .map(|(files, dir)| (dir, files))
        .collect();
    repositories.sort_by_key(|(dir, files)| (files.len(), dir.clone()));
    repositories
}

/// Returns the last of `files` that declares a node pool.
pub(crate) fn find_pool_file(files: &[PathBuf]) -> Option<&PathBuf> {
    let declares_pool = |text: String| {
        text.lines().any(|line| {
            line.starts_with("resource") && (line.contains("_node_pool\"") || line.contains("_node_group\""))
        })
    };
    files.iter().rfind(|file| std::fs::read_to_string(file).is_ok_and(declares_pool))
}

/// Compares a run on all repositories with reading their files, and a run on one changed file with a full run.
pub(crate) fn time_repositories(repositories_dir: &Path) {
    let read_cost = measure_median(
        Command::new("sh").args(["-c", "find . -name '*.tf' -print0 | xargs -0 cat"]).current_dir(repositories_dir),
    );
    let measure_with_threads = |thread_count| {
        measure_median(build_poolint_command(repositories_dir, &[]).env("RAYON_NUM_THREADS", thread_count))
    };
    let (single_thread_cost, two_thread_cost) = (measure_with_threads("1"), measure_with_threads("2"));
    print_header(&["run", "time, memory", "compared with", "time, memory", "ratio"]);
    println!(
        "| all {} files | {two_thread_cost} | `find` and `cat` | {read_cost} | {:.2}x its time |",
        list_terraform_files(repositories_dir).len(),
        two_thread_cost.get_time_ratio(read_cost)
    );
    println!(
        "| the same on two threads | {two_thread_cost} | one thread | {single_thread_cost} | {:.2}x as fast |",
        single_thread_cost.get_time_ratio(two_thread_cost)
    );
    for (dir, files) in list_repositories(repositories_dir).iter().rev().take(3) {
        let Some(file) = find_pool_file(files).and_then(|file| file.strip_prefix(dir).ok()?.to_str()) else { continue };
        let (partial_cost, full_cost) = (
            measure_median(&mut build_poolint_command(dir, &[file])),
            measure_median(&mut build_poolint_command(dir, &[])),
        );
        println!(
            "| `{file}` changed | {partial_cost} | all of {} | {full_cost} | {:.2} of its time |",
            dir.file_name().unwrap_or_default().display(),
            partial_cost.get_time_ratio(full_cost)
        );
    }
}

/// Times each command and output format.
pub(crate) fn time_commands(repositories_dir: &Path) {
    // `SHAPES` lists the kinds of generated repository. The last kind has a finding in each node pool.
    let findings_shape = &SHAPES[SHAPES.len() - 1];
    let (small, large) =
        (findings_shape.write_repository(10), findings_shape.write_repository(findings_shape.max_count));
    print_header(&["command", "10 node pools with findings", "10,000 node pools with findings", "all repositories"]);
    for command in COMMANDS {
        let [small, large, repositories_cost] = [small.path(), large.path(), repositories_dir]
            .map(|dir| measure_median(&mut build_poolint_command(dir, command)));
        println!("| `{}` | {small} | {large} | {repositories_cost} |", command.join(" "));
    }
}
