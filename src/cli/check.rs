//! The `poolint check` command, which reports findings and optionally fixes them.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{ArgMatches, Args, ValueEnum};

use super::inputs::TargetArgs;
use super::output_guard::check_output_path;
use super::progress::analyze_with_progress_line;
use super::{CommandStatus, hook, output};
use crate::analysis::{Analysis, AnalysisOptions, MergedFinding};
use crate::baseline::{AcceptAllFindings, Baseline, ConfiguredBaselines};
use crate::descriptors::FailOn;
use crate::diagnostics::FixSafety;
use crate::error::Error;
use crate::fix::{AnalyzedWorkspace, FixedFiles};
use crate::report::{FixCounts, Report};
use crate::source::{SourceMap, Str};
use crate::workspace::{MAX_FILE_BYTES, Workspace};

/// The arguments of `poolint check`.
#[derive(Args)]
pub(super) struct CheckArgs {
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// Write the report to this file in --format, and print the pretty report to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Report only these rules or check ids
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    select: Vec<String>,
    /// Do not report these rules or check ids
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The lowest severity that causes exit status 1 [default: the config's `fail_on`, or warning]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// Check standard input as the content of this file, which need not exist
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    /// List each undecided check and the unknown input that it depends on
    #[arg(long)]
    show_undecided: bool,
    /// Hide the findings recorded in this baseline file [default: the config's `baseline`]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Ignore the config's `baseline` and report all findings
    #[arg(long, conflicts_with_all = ["baseline", "write_baseline"])]
    no_baseline: bool,
    /// Record the current findings in this baseline file
    #[arg(long, value_name = "FILE", conflicts_with = "stdin_filename")]
    write_baseline: Option<PathBuf>,
    /// Apply the safe fixes and report the remaining findings
    #[arg(long, conflicts_with_all = ["diff", "stdin_filename", "write_baseline"])]
    fix: bool,
    /// Print the changes that --fix would make as a diff, without writing any file
    #[arg(long, conflicts_with_all = ["stdin_filename", "write_baseline"])]
    diff: bool,
    /// With --fix or --diff, also include the fixes that change what would be deployed
    #[arg(long)]
    unsafe_fixes: bool,
    /// Treat the paths as a commit's changed files: check everything if the commit deletes an input file, and otherwise
    /// nothing if there are no paths
    #[arg(long, conflicts_with = "stdin_filename")]
    pre_commit: bool,
    #[command(flatten)]
    pub target: TargetArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum ReportFormat {
    #[default]
    Pretty,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
}

impl CheckArgs {
    /// Fails if `--write-baseline` or `--output` would overwrite a file that the run reads.
    fn check_output_paths(&self, analysis: &Analysis, sources: &SourceMap) -> Result<(), Error> {
        if let Some(path) = &self.write_baseline {
            check_output_path("--write-baseline", path, sources, std::iter::empty())?;
        }
        let Some(path) = &self.output else { return Ok(()) };
        let configured_paths = analysis.root_instances.iter().map(|root_instance| &root_instance.baseline_path);
        let baseline_paths: BTreeSet<_> =
            configured_paths.chain([&self.baseline, &self.write_baseline]).flatten().collect();
        check_output_path("--output", path, sources, baseline_paths.into_iter().map(PathBuf::as_path))
    }

    /// Writes `report` to the `--output` file and to standard output. A `diff` replaces the report on standard output.
    fn write_outputs(&self, report: &Report, diff: Option<&FixedFiles>) -> Result<(), Error> {
        if let Some(path) = &self.output {
            output::write_file(path, |out| self.write_report(report, self.format, out, false, output::DEFAULT_WIDTH))?;
        }
        // `print_stdout_escaped` escapes text that a CI runner would execute as a workflow command.
        if let Some(files) = diff {
            let print_output = if matches!(self.format, ReportFormat::Github) {
                output::print_stdout_escaped
            } else {
                output::print_stdout
            };
            print_output(|out: &mut dyn Write| report.write_diff(out, files))?;
            return Ok(output::print_stderr(|out| self.write_footer(report, out))?);
        }
        let format = if self.output.is_some() { ReportFormat::Pretty } else { self.format };
        let print_output = if matches!(format, ReportFormat::Pretty | ReportFormat::Concise) {
            output::print_stdout_escaped
        } else {
            output::print_stdout
        };
        print_output(|out: &mut dyn Write| {
            self.write_report(report, format, out, output::has_color(), output::get_terminal_width())
        })?;
        match format {
            ReportFormat::Pretty | ReportFormat::Concise => {}
            ReportFormat::Json => output::print_stderr(|out| report.write_summary(out, true))?,
            _ => output::print_stderr(|out| self.write_footer(report, out))?,
        }
        Ok(())
    }

    fn write_report(
        &self,
        report: &Report,
        format: ReportFormat,
        out: &mut dyn Write,
        has_color: bool,
        width: usize,
    ) -> io::Result<()> {
        match format {
            ReportFormat::Pretty => {
                report.write_pretty(out, has_color, width).and_then(|()| self.write_footer(report, out))
            }
            ReportFormat::Concise => report.write_concise(out).and_then(|()| self.write_footer(report, out)),
            ReportFormat::Json => report.write_json(out, self.show_undecided),
            ReportFormat::Sarif => report.write_sarif(out),
            ReportFormat::Github => report.write_github(out),
            ReportFormat::Gitlab => report.write_gitlab(out),
            ReportFormat::Junit => report.write_junit(out),
        }
    }

    /// Writes the summary line, preceded by the undecided checks if `--show-undecided` is set.
    fn write_footer(&self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        if self.show_undecided {
            report.write_undecided_checks(out)?;
        }
        report.write_summary(out, true)
    }
}

/// Makes `workspace` use standard input as the content of the file at `path`, and adds `path` to the paths to check.
fn overlay_stdin(path: &Path, workspace: &mut Workspace, options: &mut AnalysisOptions) -> Result<(), Error> {
    let canonical_path = workspace.file_system().canonicalize_existing_prefix(&options.working_dir.join(path));
    if workspace.file_system().is_dir(&canonical_path) {
        return Err(Error::StdinFilenameIsDirectory { path: path.into() });
    }
    let mut content = Vec::new();
    // Read one byte past the limit, so that oversized input is detected rather than truncated.
    io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut content)?;
    workspace.set_overlay(&canonical_path, Some(content));
    options.selection.paths.push(path.into());
    Ok(())
}

/// Runs `poolint check`. The status is `Failed` if a finding reaches the `fail_on` severity.
pub(super) fn run_check(args: &CheckArgs, matches: &ArgMatches) -> Result<CommandStatus, Error> {
    let parse_rule_names = |names: &[String]| names.iter().map(|name| Str::from(name.trim())).collect();
    let mut options = AnalysisOptions {
        selected_rules: parse_rule_names(&args.select),
        ignored_rules: parse_rule_names(&args.ignore),
        fail_on: args.fail_on,
        ..args.target.to_analysis_options(matches)?
    };
    if args.pre_commit {
        if hook::may_delete_input(&options.working_dir) {
            options.selection.paths.clear();
        } else if options.selection.paths.is_empty() {
            return Ok(CommandStatus::Passed);
        }
    }
    let configured_baselines = Arc::new(ConfiguredBaselines::default());
    let baseline = args.baseline.as_deref().map(Baseline::read_file).transpose()?.map(Arc::new);
    options.accepted_findings = match &baseline {
        _ if args.write_baseline.is_some() => Some(Arc::new(AcceptAllFindings)),
        Some(baseline) => Some(baseline.clone()),
        None if args.no_baseline => None,
        None => Some(configured_baselines.clone()),
    };
    let mut workspace = Workspace::default();
    if let Some(path) = &args.stdin_filename {
        overlay_stdin(path, &mut workspace, &mut options)?;
    }
    let analyze = |workspace: &Workspace| {
        let mut analysis = analyze_with_progress_line(workspace, &options)?;
        let sources = &workspace.sources;
        args.check_output_paths(&analysis, sources)?;
        let update_baseline = |path| Baseline::update_file(path, &analysis, sources, &options);
        let updated_baseline = args.write_baseline.as_deref().map(update_baseline).transpose()?;
        let stale_entries = match updated_baseline.as_ref().or(baseline.as_deref()) {
            Some(baseline) => baseline.filter_findings(&mut analysis, sources, &options),
            None if args.no_baseline => Vec::new(),
            None => configured_baselines.filter_findings(&mut analysis, sources, &options)?,
        };
        Ok((analysis, stale_entries))
    };
    let mut analyzed = AnalyzedWorkspace::new(workspace, &options, &analyze)?;
    let max_safety = if args.unsafe_fixes { FixSafety::Unsafe } else { FixSafety::Safe };
    let mut applied_fixes = None;
    if args.fix || args.diff {
        let fixes = applied_fixes.insert(analyzed.apply_fixes(&options, max_safety, &analyze)?);
        if args.fix {
            analyzed = fixes.write_files(analyzed, &options, &analyze)?;
            for error in &fixes.write_errors {
                output::print_error(&error.to_string());
            }
        } else {
            // `--diff` must not report a finding as fixable if its fix was tried and rejected.
            fixes.remove_rejected_fixes(&mut analyzed.analysis);
        }
    }
    let report = Report {
        // `extra_output` is the `stale_entries` that `analyze` returned.
        stale_baseline_entries: &analyzed.extra_output,
        fix_counts: applied_fixes.as_ref().map(|fixes| FixCounts {
            fixed: if args.fix { fixes.fixed_count } else { 0 },
            rejected_count: fixes.rejected_count,
        }),
        ..Report::new(&analyzed.analysis, &analyzed.workspace.sources, &options.working_dir)
    };
    let diff = match &applied_fixes {
        Some(fixes) if args.diff => Some(&fixes.files),
        _ => None,
    };
    args.write_outputs(&report, diff)?;
    let has_failed = analyzed.analysis.findings.iter().any(MergedFinding::is_failing);
    // The process is about to exit, and freeing the syntax trees would only delay that.
    std::mem::forget((analyzed, applied_fixes));
    Ok(if has_failed { CommandStatus::Failed } else { CommandStatus::Passed })
}
