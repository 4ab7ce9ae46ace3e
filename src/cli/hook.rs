//! Supports `--pre-commit`. pre-commit passes only the added and modified files, so deletions are read from git.

use std::path::Path;
use std::process::Command;

/// The extensions of the files whose deletion can change a result: code, config, data and scripts. Another
/// extension may follow, as in `main.tf.j2`.
const INPUT_EXTENSIONS: [&str; 16] = [
    "tf", "tofu", "tfvars", "hcl", "json", "yaml", "yml", "csv", "txt", "tpl", "tmpl", "tftpl", "template", "sh",
    "bash", "ps1",
];

/// Returns `true` if the commit deletes or renames a file that a root module may read, or if `git diff` fails.
pub(super) fn may_delete_input(working_dir: &Path) -> bool {
    // `pre-commit run --from-ref` and the pre-push stage compare two commits instead of the work tree.
    let revisions = match (std::env::var("PRE_COMMIT_FROM_REF"), std::env::var("PRE_COMMIT_TO_REF")) {
        (Ok(from), Ok(to)) => format!("{from}...{to}"),
        _ => "HEAD".into(),
    };
    let output = Command::new("git")
        .args(["diff", "--name-only", "--no-renames", "--diff-filter=D", "-z", "--end-of-options", &revisions, "--"])
        .current_dir(working_dir)
        .output();
    match output {
        Ok(output) if output.status.success() => String::from_utf8_lossy(&output.stdout)
            .split('\0')
            .any(|path| path.split('.').skip(1).any(|extension| INPUT_EXTENSIONS.contains(&extension))),
        _ => true,
    }
}
