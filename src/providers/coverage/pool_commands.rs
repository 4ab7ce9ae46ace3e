//! Recognizes the CLI commands that create or resize node pools.

use std::ops::Range;

use crate::providers::embedded::shell::{ShellWord, parse_commands};

/// The maximum number of nested `bash -c "…"` scripts that are parsed.
const MAX_SHELL_DEPTH: usize = 4;

/// The options that make an `update` command set a node pool's size, labels or taints.
const POOL_OPTIONS: &[&str] = &[
    "--min-count",
    "--max-count",
    "--node-vm-size",
    "--nodepool-labels",
    "--nodepool-taints",
    "--node-labels",
    "--node-taints",
    "--min-nodes",
    "--max-nodes",
    "--total-min-nodes",
    "--total-max-nodes",
    "--machine-type",
    "--scaling-config",
    "--labels",
    "--taints",
    "--count",
];

/// With one of these options, a command changes no node pool.
const NO_POOL_OPTIONS: &[&str] = &["--help", "-h", "--dry-run", "--without-nodegroup", "--fargate"];

/// Each program with its subcommands, in which `|` separates the canonical word from its aliases.
/// An `update` subcommand matches only with one of `POOL_OPTIONS`.
const POOL_COMMANDS: &[(&str, &[&str])] = &[
    ("az", &["aks create", "aks scale", "aks nodepool add", "aks nodepool scale", "aks nodepool update"]),
    (
        "gcloud",
        &[
            "container clusters create",
            "container clusters resize",
            "container node-pools create",
            "container node-pools update",
        ],
    ),
    ("aws", &["eks create-nodegroup", "eks update-nodegroup-config"]),
    ("eksctl", &["create cluster", "create nodegroup|nodegroups|ng", "scale nodegroup|nodegroups|ng"]),
    ("kops", &["create cluster", "create instancegroup|instancegroups|ig"]),
    (
        "doctl",
        &[
            "kubernetes|kube|k8s|k cluster|clusters|c create|c",
            "node-pool|node-pools|nodepool|pool|np create|c",
            "node-pool|node-pools|nodepool|pool|np update|u",
        ],
    ),
    ("linode-cli", &["lke cluster-create", "lke pool-create", "lke pool-update"]),
    ("scw", &["k8s pool create"]),
    ("oci", &["ce node-pool create"]),
];

/// A command in a script that creates or resizes a node pool.
pub(super) struct PoolCommand {
    /// The program and its subcommand without aliases, such as `az aks nodepool add`.
    pub name: String,
    /// The byte range in the script from the program to the end of the subcommand.
    pub range: Range<usize>,
}

/// Returns the first command of `script` that creates or resizes a node pool.
pub(super) fn find_pool_command(script: &str) -> Option<PoolCommand> {
    find_in_script(script, 0)
}

/// Searches `script`, which is nested in `depth` other scripts.
fn find_in_script(script: &str, depth: usize) -> Option<PoolCommand> {
    parse_commands(script).iter().find_map(|words| match_command(words).or_else(|| find_in_nested_script(words, depth)))
}

/// Searches the script that the command `words` passes to a shell, as in `bash -c "…"`.
fn find_in_nested_script(words: &[ShellWord], depth: usize) -> Option<PoolCommand> {
    if depth == MAX_SHELL_DEPTH {
        return None;
    }
    let is_script_option =
        |word: &ShellWord| matches!(&*word.text.to_lowercase(), "-c" | "-lc" | "-ec" | "-command" | "eval");
    let [_, script] = words.array_windows().find(|[option, _]| is_script_option(option))?;
    let command = find_in_script(&script.text, depth + 1)?;
    // Offsets in the unquoted text differ from those in the outer script, so the range is the whole argument.
    Some(PoolCommand { range: script.range.clone(), ..command })
}

/// Matches the command `words` against `POOL_COMMANDS`.
///
/// The program may follow a wrapper, such as `sudo` or `timeout 600`, and global options may follow the program.
fn match_command(words: &[ShellWord]) -> Option<PoolCommand> {
    if has_option(words, NO_POOL_OPTIONS) {
        return None;
    }
    let program_names: Vec<_> = words.iter().map(ShellWord::to_program_name).collect();
    for (program, subcommands) in POOL_COMMANDS {
        let Some(program_index) = program_names.iter().position(|name| name == program) else { continue };
        for subcommand in *subcommands {
            let pattern: Vec<_> = subcommand.split(' ').collect();
            let Some(end_offset) = find_subcommand_end(&words[program_index + 1..], &pattern) else { continue };
            if subcommand.contains("update") && !has_option(words, POOL_OPTIONS) {
                continue;
            }
            let canonical_words: Vec<_> = pattern.iter().filter_map(|aliases| aliases.split('|').next()).collect();
            return Some(PoolCommand {
                name: format!("{program} {}", canonical_words.join(" ")),
                range: words[program_index].range.start..end_offset,
            });
        }
    }
    None
}

/// Returns the end offset of the first consecutive `arguments` that match the aliases in `pattern`.
fn find_subcommand_end(arguments: &[ShellWord], pattern: &[&str]) -> Option<usize> {
    let matched_words = arguments.windows(pattern.len()).find(|window| {
        window.iter().zip(pattern).all(|(word, aliases)| aliases.split('|').any(|alias| alias == word.text))
    })?;
    Some(matched_words.last()?.range.end)
}

/// Returns `true` if the command `words` has one of `options`, other than as `--option=false`.
fn has_option(words: &[ShellWord], options: &[&str]) -> bool {
    words
        .iter()
        .filter(|word| !word.text.ends_with("=false"))
        .filter_map(|word| word.text.split('=').next())
        .any(|name| options.contains(&name))
}
