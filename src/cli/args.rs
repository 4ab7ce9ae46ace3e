//! The top-level command-line arguments. The options of each subcommand are defined in that subcommand's file.

use clap::{CommandFactory, Parser, Subcommand};

use super::inputs::{ConfigArgs, InputArgs};
use super::output::ColorMode;
use super::{check, eval, init, inventory};
use crate::error::Error;
use crate::source::{DiskFileSystem, FileSystem};
use crate::suggest::find_closest_match;

/// Lint the Kubernetes node pools in Terraform and OpenTofu code
#[derive(Parser)]
#[command(name = "poolint", version, args_conflicts_with_subcommands = true)]
pub(super) struct CliArgs {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub check: check::CheckArgs,
    /// When to use color
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN")]
    pub color: ColorMode,
}

/// The subcommands. clap prints the doc comments of the variants and their fields as `--help` text.
#[derive(Subcommand)]
pub(super) enum CliCommand {
    /// Check the node pools and report findings (the default command)
    Check(check::CheckArgs),
    /// List the node pools that the code would create
    Pools(inventory::PoolsArgs),
    /// Show networks, subnets and their IP address usage at maximum node count
    Networks(inventory::NetworksArgs),
    /// Create a .poolint.hcl with a policy inferred from the existing node pools
    Init(init::InitArgs),
    /// Evaluate a Terraform expression and print its value as JSON
    Eval(eval::EvalArgs),
    /// Run the language server (LSP) on standard input and output
    Lsp(InputArgs),
    /// List the rules and their severities
    Rules(ConfigArgs),
    /// Print the documentation of a rule or a check id
    Explain {
        /// A rule name or a check id
        rule: String,
        #[command(flatten)]
        config: ConfigArgs,
    },
    /// Print a shell completion script
    Completions {
        /// The shell to generate the script for
        shell: clap_complete::Shell,
    },
}

impl CliArgs {
    /// Fails if the first path does not exist and resembles a subcommand name. clap parses a subcommand as a path if it
    /// is misspelled or follows an option.
    pub(crate) fn reject_command_as_path(&self) -> Result<(), Error> {
        let Some(path) = self.check.target.paths.first() else { return Ok(()) };
        if DiskFileSystem.has_entry(path) {
            return Ok(());
        }
        let Some(argument) = path.to_str() else { return Ok(()) };
        let command = <Self as CommandFactory>::command();
        match find_closest_match(argument, command.get_subcommands().map(clap::Command::get_name)) {
            Some(name) if name == argument => Err(Error::MisplacedCommand { name: name.into() }),
            Some(name) => Err(Error::UnknownCommand { name: argument.into(), suggestion: name.into() }),
            None => Ok(()),
        }
    }
}
