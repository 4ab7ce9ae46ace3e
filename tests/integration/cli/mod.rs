//! Tests of the command line: arguments, exit codes, baselines, `poolint init` and the pre-commit hook.

mod arguments;
mod baseline;
mod init;
mod pre_commit_hook;
