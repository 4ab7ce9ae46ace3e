//! Lints files in a temporary repository, and writes the reports.

use std::sync::LazyLock;

use poolint::{AnalysisOptions, Report, Workspace, analyze_workspace};

static TEMP_DIR: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Lints `files`, each a name and its content. Returns the number of findings, or `None` if the analysis fails.
pub(crate) fn lint_files(files: &[(&str, &[u8])]) -> Option<usize> {
    let dir = TEMP_DIR.path().canonicalize().unwrap();
    for (name, bytes) in files.iter().chain([&(".git", &[][..])]) {
        std::fs::write(dir.join(name), bytes).unwrap();
    }
    let workspace = Workspace::default();
    // `retains_models` keeps the evaluated node pools, which `write_pools_json` prints.
    let options = AnalysisOptions { retains_models: true, ..AnalysisOptions::new(dir, "2027-01-02".parse().unwrap()) };
    let analysis = analyze_workspace(&workspace, &options).ok()?;
    let (report, sink) = (Report::new(&analysis, &workspace.sources, &options.working_dir), &mut std::io::sink());
    report
        .write_pretty(sink, false, 80)
        .and(report.write_json(sink, true))
        .and(report.write_undecided_checks(sink))
        .and(report.write_pools_json(sink))
        .unwrap();
    Some(analysis.findings.len())
}
