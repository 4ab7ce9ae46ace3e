//! The command-line interface: parses arguments, calls `analysis` and `report`, and sets the exit status.

mod args;
mod check;
mod eval;
mod hook;
mod init;
mod inputs;
mod inventory;
mod output;
mod output_guard;
mod progress;
mod rules;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use crate::error::Error;
use crate::report::escape_workflow_commands;
use args::{CliArgs, CliCommand};

/// The result of a command that ran to completion.
#[derive(Clone, Copy)]
enum CommandStatus {
    Passed,
    Failed,
}

/// Runs the command in the process's arguments. Returns exit status 0 on success, 1 if the command ran but did not pass
/// (as when there are findings), and 2 if it could not run.
pub fn run_cli() -> ExitCode {
    let matches = CliArgs::command().try_get_matches().unwrap_or_else(|error| exit_with_usage_error(&error));
    let cli_args = CliArgs::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let matches = matches.subcommand().map_or(&matches, |(_, matches)| matches);
    cli_args.color.set_process_color_mode();
    match run_command(cli_args, matches) {
        Ok(CommandStatus::Passed) => ExitCode::SUCCESS,
        Ok(CommandStatus::Failed) => ExitCode::FAILURE,
        Err(error) => {
            output::print_error(&error.to_string());
            ExitCode::from(2)
        }
    }
}

/// Prints `error` and exits. clap quotes the rejected argument, which may be a file name that looks like a CI workflow
/// command, so such a message is escaped.
fn exit_with_usage_error(error: &clap::Error) -> ! {
    let message = error.to_string();
    if escape_workflow_commands(&message) == message {
        error.exit()
    }
    output::print_stderr_line(message.trim_end());
    std::process::exit(error.exit_code())
}

fn run_command(cli_args: CliArgs, matches: &ArgMatches) -> Result<CommandStatus, Error> {
    cli_args.reject_command_as_path()?;
    match cli_args.command.unwrap_or(CliCommand::Check(cli_args.check)) {
        CliCommand::Check(args) => check::run_check(&args, matches),
        CliCommand::Pools(args) => inventory::run_pools(&args, matches),
        CliCommand::Networks(args) => inventory::run_networks(&args, matches),
        CliCommand::Init(args) => init::run_init(&args, matches),
        CliCommand::Eval(args) => eval::run_eval(&args, matches),
        CliCommand::Lsp(inputs) => run_lsp(&inputs, matches),
        CliCommand::Rules(config) => rules::list_rules(&config),
        CliCommand::Explain { rule, config } => rules::explain_rule(&rule, &config),
        CliCommand::Completions { shell } => print_completions(shell),
    }
}

/// Runs the language server. The status is `Failed` if the client exits without a `shutdown` request.
fn run_lsp(inputs: &inputs::InputArgs, matches: &ArgMatches) -> Result<CommandStatus, Error> {
    let was_shut_down = crate::lsp::serve_stdio(inputs.to_analysis_options(matches)?, &|| inputs.get_effective_date())?;
    Ok(if was_shut_down { CommandStatus::Passed } else { CommandStatus::Failed })
}

fn print_completions(shell: clap_complete::Shell) -> Result<CommandStatus, Error> {
    // `generate` panics on a closed pipe, so it writes to a buffer first.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CliArgs::command(), "poolint", &mut script);
    output::print_stdout(|out| out.write_all(&script))?;
    Ok(CommandStatus::Passed)
}
