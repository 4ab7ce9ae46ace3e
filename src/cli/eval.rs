//! The `poolint eval` command, which prints the value of an expression.

use std::path::PathBuf;

use clap::{ArgMatches, Args};

use super::inputs::InputArgs;
use super::{CommandStatus, output};
use crate::analysis::{ExpressionResult, evaluate_in_root};
use crate::error::Error;
use crate::report::{Location, escape_control_chars};
use crate::workspace::Workspace;

/// The arguments of `poolint eval`.
#[derive(Args)]
pub(super) struct EvalArgs {
    /// A Terraform expression, which may also refer to an output as `output.NAME`
    expression: String,
    /// The directory of the root module to evaluate the expression in
    #[arg(long, default_value = ".", value_name = "DIR")]
    root: PathBuf,
    #[command(flatten)]
    inputs: InputArgs,
}

/// Runs `poolint eval`. The status is `Failed` if the value is unknown or the expression has an error.
pub(super) fn run_eval(args: &EvalArgs, matches: &ArgMatches) -> Result<CommandStatus, Error> {
    let workspace = Workspace::default();
    let options = args.inputs.to_analysis_options(matches)?;
    match evaluate_in_root(&workspace, &options, &args.root, &args.expression)? {
        ExpressionResult::Json(json) => {
            output::print_stdout(|out| writeln!(out, "{json}"))?;
            return Ok(CommandStatus::Passed);
        }
        ExpressionResult::Unknown(reason) => {
            output::print_stderr_line(format_args!("unknown: {}", escape_control_chars(&reason)))
        }
        ExpressionResult::Error(message, span) if span.is_user_code() => {
            output::print_stderr_line(format_args!(
                "error: {}: {}",
                Location::from_span(span, &workspace.sources, &options.working_dir),
                escape_control_chars(&message)
            ));
        }
        ExpressionResult::Error(message, _) => output::print_error(&message),
    }
    Ok(CommandStatus::Failed)
}
