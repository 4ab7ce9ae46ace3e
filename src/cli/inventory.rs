//! The `poolint pools` and `poolint networks` commands, which list node pools and networks.

use std::io::{self, Write};

use clap::{ArgMatches, Args, ValueEnum};

use super::inputs::TargetArgs;
use super::{CommandStatus, output, progress};
use crate::analysis::AnalysisOptions;
use crate::error::Error;
use crate::report::Report;
use crate::workspace::Workspace;

/// The arguments of `poolint pools`.
#[derive(Args)]
pub(super) struct PoolsArgs {
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: PoolsFormat,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum PoolsFormat {
    #[default]
    Table,
    Json,
    Markdown,
    Csv,
}

/// The arguments of `poolint networks`.
#[derive(Args)]
pub(super) struct NetworksArgs {
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: NetworksFormat,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum NetworksFormat {
    #[default]
    Tree,
    Json,
    Svg,
}

/// Runs `poolint pools`.
pub(super) fn run_pools(
    PoolsArgs { format, target }: &PoolsArgs,
    matches: &ArgMatches,
) -> Result<CommandStatus, Error> {
    print_inventory(target.to_analysis_options(matches)?, *format == PoolsFormat::Table, |report, out| match format {
        PoolsFormat::Table => report.write_pools_table(out, output::get_terminal_settings()),
        PoolsFormat::Json => report.write_pools_json(out),
        PoolsFormat::Markdown => report.write_pools_markdown(out),
        PoolsFormat::Csv => report.write_pools_csv(out),
    })
}

/// Runs `poolint networks`.
pub(super) fn run_networks(
    NetworksArgs { format, target }: &NetworksArgs,
    matches: &ArgMatches,
) -> Result<CommandStatus, Error> {
    print_inventory(target.to_analysis_options(matches)?, *format == NetworksFormat::Tree, |report, out| match format {
        NetworksFormat::Tree => report.write_networks_tree(out, output::get_terminal_settings()),
        NetworksFormat::Json => report.write_networks_json(out),
        NetworksFormat::Svg => report.write_networks_svg(out),
    })
}

/// Runs the analysis and prints it with `write_inventory`. The summary line goes to standard output if
/// `is_human_readable`, and otherwise to standard error.
fn print_inventory(
    options: AnalysisOptions,
    is_human_readable: bool,
    write_inventory: impl FnOnce(&Report, &mut dyn Write) -> io::Result<()>,
) -> Result<CommandStatus, Error> {
    let options = AnalysisOptions { retains_models: true, ..options };
    let workspace = Workspace::default();
    let analysis = progress::analyze_with_progress_line(&workspace, &options)?;
    let report = Report::new(&analysis, &workspace.sources, &options.working_dir);
    output::print_stdout(|out| write_inventory(&report, out))?;
    // These commands list no findings, so the `includes_finding_counts` argument is `false`.
    let write_summary = |out: &mut dyn Write| report.write_summary(out, false);
    if is_human_readable {
        output::print_stdout(write_summary)?;
    } else {
        output::print_stderr(write_summary)?;
    }
    // The process is about to exit, and freeing the models would only delay that.
    std::mem::forget((analysis, workspace));
    Ok(CommandStatus::Passed)
}
