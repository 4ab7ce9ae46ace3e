//! Classifies files and directories by their names.

use std::path::Path;

/// The name of a project's config file.
pub(crate) const CONFIG_FILE: &str = ".poolint.hcl";
/// The name of the file that makes a directory a Terragrunt unit.
pub(crate) const TERRAGRUNT_FILE: &str = "terragrunt.hcl";
/// The JSON form of [`TERRAGRUNT_FILE`].
pub(super) const TERRAGRUNT_JSON_FILE: &str = "terragrunt.hcl.json";
/// The name of the file that defines a Terragrunt stack.
pub(super) const TERRAGRUNT_STACK_FILE: &str = "terragrunt.stack.hcl";

/// Directories that tools fill with downloads, copies of the user's files, or their own state.
const TOOL_DIRECTORY_NAMES: &str = ".angular .asdf .bundle .bzr .cargo .config .cursor .dart_tool .devbox \
    .direnv .eggs .external_modules .flox .gem .git .git-crypt .go .gradle .hermit .hg .history .idea .infracost .jj \
    .local .m2 .mise .next .nox .npm .nuget .nuxt .nvm .pc .pixi .pnpm-store .pulumi .pyenv .repo .rustup .serverless \
    .sl .snapshot .snapshots .stversions .svelte-kit .svn .temp .tfenv .tflint.d .tmp .tofu .tofuenv .tox .trunk \
    .turbo .vagrant .vendor .venv .vs .vscode .vscode-server .worktrees .yarn .zfs";
/// Prefixes of more such directories, such as `.terraform`, `.terraform.d`, `.terragrunt-stack` and `.Trash-1000`.
const TOOL_DIRECTORY_PREFIXES: [&str; 3] = [".terra", ".trash", ".backup"];
const CONFIG_STEM: &str = "poolint";
/// The extensions that a user may give a config file by mistake.
const CONFIG_EXTENSIONS: [&str; 9] = ["hcl", "hcl.json", "hcl.txt", "toml", "yaml", "yml", "json", "conf", "cfg"];

/// Returns `true` if `name` ends in `.tf`, `.tofu`, `.tf.json` or `.tofu.json`.
pub(crate) fn is_module_file(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name.ends_with(".tf") || name.ends_with(".tofu")
}

/// Returns `true` if `name` ends in `.tfvars` or `.tfvars.json`.
pub(super) fn is_var_file(name: &str) -> bool {
    name.strip_suffix(".json").unwrap_or(name).ends_with(".tfvars")
}

/// Returns `true` if Terraform loads a var file called `name` from a root module without a `-var-file` option.
pub(super) fn is_auto_loaded_var_file(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// Returns `true` if `path` has the name of a module file, a var file or a config file.
pub(crate) fn is_terraform_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_module_file(&name) || is_var_file(&name) || name == CONFIG_FILE
}

/// Returns `true` if `path` has the name of a Terragrunt unit file or stack file.
pub(crate) fn is_terragrunt_file(path: &Path) -> bool {
    [TERRAGRUNT_FILE, TERRAGRUNT_JSON_FILE, TERRAGRUNT_STACK_FILE].iter().any(|name| path.ends_with(name))
}

/// Returns `true` if the name of the JSON file at `path`, or of its directory, suggests a Kubernetes manifest.
///
/// JSON is valid YAML, but other JSON files are too many and too large to read them all.
pub(super) fn may_be_node_pool_json(path: &Path) -> bool {
    path.iter().rev().take(2).any(|name| {
        let name = name.to_string_lossy().to_ascii_lowercase();
        ["pool", "provisioner", "karpenter", "manifest", "k8s", "kubernetes"].iter().any(|word| name.contains(word))
    })
}

/// Returns `true` if the search for root modules skips a directory called `name`.
pub(crate) fn is_skipped_directory_name(name: &str) -> bool {
    if !name.starts_with('.') {
        return name == "lost+found";
    }
    let name = name.to_ascii_lowercase();
    name.contains("cache")
        || TOOL_DIRECTORY_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || TOOL_DIRECTORY_NAMES.split(' ').any(|tool_directory| tool_directory == name)
}

/// Returns `true` if a file called `name` marks its directory as a cache or a virtual environment.
pub(super) fn is_cache_marker(name: &str) -> bool {
    matches!(name, "CACHEDIR.TAG" | "pyvenv.cfg")
}

/// Returns `true` if `name`, which is not `.poolint.hcl`, is probably a misspelling of it.
pub(super) fn resembles_config_name(name: &str) -> bool {
    let unprefixed_name = name.strip_prefix('.').unwrap_or(name);
    if !unprefixed_name.starts_with(['p', 'P']) {
        return false;
    }
    let unprefixed_name = unprefixed_name.to_ascii_lowercase();
    let (stem, extension) = unprefixed_name.split_once('.').unwrap_or((&unprefixed_name, ""));
    let has_config_extension =
        CONFIG_EXTENSIONS.contains(&extension) || (extension.is_empty() && name.starts_with('.'));
    let stem = stem.strip_suffix("rc").unwrap_or(stem).replace(['-', '_'], "");
    // The edit distance is 1 for the typo `poollint`, and 2 for `protolint`, which is another tool.
    has_config_extension && strsim::osa_distance(&stem, CONFIG_STEM) <= 1
}
