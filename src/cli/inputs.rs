//! The arguments that several commands share: paths, config file, variables, environments and date.

use std::path::PathBuf;

use clap::{ArgMatches, Args};
use jiff::civil::Date;

use crate::analysis::AnalysisOptions;
use crate::error::{Error, IoOperation};
use crate::source::{DiskFileSystem, FileSystem, Str};
use crate::workspace::CliInput;

/// The paths to analyze, and the inputs to analyze them with.
#[derive(Args)]
pub(super) struct TargetArgs {
    /// Files or directories; selects every root module that contains or reads one of them [default: .]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    inputs: InputArgs,
}

/// The inputs of an analysis.
#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub(super) struct InputArgs {
    #[command(flatten)]
    config: ConfigArgs,
    /// Set an input variable of the root module, like `terraform plan -var`
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// Read variables from this file instead of the automatically discovered variable files
    #[arg(long, value_name = "FILE")]
    var_file: Vec<PathBuf>,
    /// Use only this environment, in root modules that have several
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,
    /// Read TF_VAR_* environment variables, and those that Terragrunt's get_env names
    #[arg(long)]
    env_vars: bool,
    /// The date to compare retirement dates with [default: the current date in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
}

/// The `--config` option.
#[derive(Args)]
pub(super) struct ConfigArgs {
    /// Use this config file instead of the project's .poolint.hcl
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

fn get_current_date() -> Date {
    jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date()
}

impl ConfigArgs {
    /// Returns the options for the current directory and `--config`. `today` defaults to the current date.
    pub(crate) fn to_analysis_options(&self, today: Option<Date>) -> Result<AnalysisOptions, Error> {
        let working_dir = std::env::current_dir()
            .and_then(|dir| DiskFileSystem.canonicalize_path(&dir))
            .map_err(|error| Error::from_io(IoOperation::Read, ".", error))?;
        Ok(AnalysisOptions {
            config_path: self.config.clone(),
            ..AnalysisOptions::new(working_dir, today.unwrap_or_else(get_current_date))
        })
    }
}

impl TargetArgs {
    /// Returns the options for these paths and inputs. `matches` gives the order of `--var` and `--var-file`.
    pub(crate) fn to_analysis_options(&self, matches: &ArgMatches) -> Result<AnalysisOptions, Error> {
        let mut options = self.inputs.to_analysis_options(matches)?;
        options.selection.paths.clone_from(&self.paths);
        Ok(options)
    }
}

impl InputArgs {
    /// Returns the value of `--today`, or else the current date in UTC.
    pub(crate) fn get_effective_date(&self) -> Date {
        self.today.unwrap_or_else(get_current_date)
    }

    /// Returns the options for these inputs. `matches` gives the order of `--var` and `--var-file`.
    pub(crate) fn to_analysis_options(&self, matches: &ArgMatches) -> Result<AnalysisOptions, Error> {
        let mut options = self.config.to_analysis_options(self.today)?;
        let selection = &mut options.selection;
        selection.environments.clone_from(&self.env);
        selection.cli_inputs = self.collect_cli_inputs(matches)?;
        selection.reads_env_vars = self.env_vars;
        if self.env_vars {
            let variables = std::env::vars_os().filter_map(|(name, value)| {
                Some((Str::from(name.to_str()?.strip_prefix("TF_VAR_")?), value.into_string().ok()?))
            });
            selection.tf_var_env_variables = variables.collect();
        }
        Ok(options)
    }

    /// Returns the `--var` and `--var-file` values in command-line order. As in Terraform, a later one overrides an
    /// earlier one.
    fn collect_cli_inputs(&self, matches: &ArgMatches) -> Result<Vec<CliInput>, Error> {
        let iter_positions = |option| matches.indices_of(option).into_iter().flatten();
        let mut inputs: Vec<_> =
            iter_positions("var_file").zip(self.var_file.iter().cloned().map(CliInput::VarFile)).collect();
        for (position, assignment) in iter_positions("var").zip(&self.var) {
            // The error does not quote the assignment, which may contain a secret.
            let (name, text) = assignment.split_once('=').ok_or(Error::InvalidVariableAssignment)?;
            inputs.push((position, CliInput::Variable { name: name.into(), text: text.into() }));
        }
        inputs.sort_by_key(|(position, _)| *position);
        Ok(inputs.into_iter().map(|(_, input)| input).collect())
    }
}
