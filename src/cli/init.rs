//! The `poolint init` command, which creates a config file with an inferred policy.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{ArgMatches, Args};

use super::inputs::InputArgs;
use super::{CommandStatus, output, progress};
use crate::error::{Error, IoOperation};
use crate::init::{InferredPolicy, infer_policy};
use crate::report::{Report, escape_control_chars};
use crate::source::{create_new_file, format_relative_path};
use crate::workspace::Workspace;

/// The arguments of `poolint init`.
#[derive(Args)]
#[command(mut_arg("config", |argument| argument.hide(true)))]
pub(super) struct InitArgs {
    /// Any directory inside the project
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    inputs: InputArgs,
}

/// Runs `poolint init`. Fails if the project already has a config file or has no node pools.
pub(super) fn run_init(args: &InitArgs, matches: &ArgMatches) -> Result<CommandStatus, Error> {
    let options = args.inputs.to_analysis_options(matches)?;
    if options.config_path.is_some() {
        return Err(Error::InitWithConfigOption);
    }
    let mut workspace = Workspace::default();
    let file_system = workspace.file_system();
    let dir =
        file_system.list_directory(&args.dir, &mut |_, _| {}).and_then(|()| file_system.canonicalize_path(&args.dir));
    let dir = dir.map_err(|error| Error::from_io(IoOperation::Read, &args.dir, error))?;
    let project = workspace.find_enclosing_project(&dir, &options.working_dir);
    if let Some(path) = project.config_path {
        return Err(Error::ConfigExists { display_path: format_relative_path(&path, &options.working_dir) });
    }
    let (policy, analysis) =
        infer_policy(&mut workspace, &options, &project.dir, &progress::analyze_with_progress_line)?;
    let report = Report::new(&analysis, &workspace.sources, &options.working_dir);
    let Some(policy) = policy else {
        output::print_stderr(|out| report.write_summary(out, false))?;
        return Err(Error::NoNodePools);
    };
    let path = format_relative_path(&policy.path, &options.working_dir);
    create_new_file(&policy.path, policy.text.as_bytes())
        .map_err(|error| Error::from_io(IoOperation::Write, &path, error))?;
    output::print_stdout(|out| {
        write_inference_summary(out, &path, &policy).and_then(|()| report.write_summary(out, false))
    })?;
    Ok(CommandStatus::Passed)
}

fn write_inference_summary(out: &mut dyn Write, path: &str, policy: &InferredPolicy) -> io::Result<()> {
    let suffix =
        if policy.blocks.is_empty() { " with no policy blocks: too few node pool settings are known" } else { "" };
    writeln!(out, "wrote {}{suffix}", escape_control_chars(path))?;
    for (header, exclusions) in &policy.blocks {
        writeln!(out, "  {header}")?;
        for exclusion in exclusions {
            writeln!(out, "    excluded: {}", escape_control_chars(exclusion))?;
        }
    }
    write_titled_list(out, "no longer reported under this policy:", &policy.removed_findings)?;
    write_titled_list(out, "the policy fails until these unknown inputs are resolved:", &policy.unknown_inputs)
}

/// Writes `title` and one indented line for each of `items`, or nothing if `items` is empty.
fn write_titled_list(out: &mut dyn Write, title: &str, items: &[String]) -> io::Result<()> {
    if !items.is_empty() {
        writeln!(out, "{title}")?;
    }
    for item in items {
        writeln!(out, "  {}", escape_control_chars(item))?;
    }
    Ok(())
}
