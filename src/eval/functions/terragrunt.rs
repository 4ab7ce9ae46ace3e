//! The functions that only Terragrunt files can call.
//!
//! Those that run a program or query a service, such as `run_cmd`, are not listed, so their results are unknown.

use std::path::{Path, PathBuf};

use super::call_context::CallContext;
use super::signature::{ANY_VALUE, CallResult, Function, POSSIBLY_UNKNOWN_STRING, STRING, SignatureType};
use crate::eval::FileError;
use crate::eval::terragrunt::UNIT_FILES;
use crate::source::{Str, format_relative_path, is_within, join_normalized};
use crate::value::{Marks, REDACTED, SymbolId, Type, Unknown, UnknownKind, UnknownReason, Value};
use crate::workspace::{Version, VersionRange};

/// The cost, in evaluation steps, of looking for a file in one directory.
const STEPS_PER_DIRECTORY: usize = 40;

/// The signatures of the Terragrunt functions.
pub(super) const FUNCTIONS: &[Function] = &[
    declare_path_function("get_terragrunt_dir", |call| Ok(make_path(call, get_terragrunt_dir(call)))),
    declare_path_function("get_original_terragrunt_dir", |call| {
        Ok(make_path(call, &call.evaluator.get_root_module().dir))
    }),
    declare_path_function("get_repo_root", |call| Ok(make_path(call, get_repository_root(call)))),
    declare_path_function("get_path_from_repo_root", |call| {
        Ok(call.make_value(format_relative_path(get_terragrunt_dir(call), get_repository_root(call))))
    }),
    declare_path_function("get_path_to_repo_root", |call| {
        Ok(call.make_value(format_relative_path(get_repository_root(call), get_terragrunt_dir(call))))
    }),
    declare_path_function("get_parent_terragrunt_dir", |call| map_include_dir(call, |dir| make_path(call, dir)))
        .with_optional(STRING),
    declare_path_function("path_relative_to_include", |call| {
        map_include_dir(call, |dir| call.make_value(format_relative_path(get_terragrunt_dir(call), dir)))
    })
    .with_optional(STRING),
    declare_path_function("path_relative_from_include", |call| {
        map_include_dir(call, |dir| call.make_value(format_relative_path(dir, get_terragrunt_dir(call))))
    })
    .with_optional(STRING),
    declare_path_function("find_in_parent_folders", call_find_in_parent_folders).with_variadic(STRING),
    Function::new("read_terragrunt_config", &[STRING], SignatureType::Any, call_read_terragrunt_config)
        .with_optional(ANY_VALUE)
        .with_impure_result(),
    Function::new("read_tfvars_file", &[STRING], SignatureType::String, call_read_tfvars_file).with_impure_result(),
    Function::new("get_env", &[STRING], SignatureType::String, call_get_env).with_optional(ANY_VALUE),
    Function::new("mark_as_read", &[POSSIBLY_UNKNOWN_STRING], SignatureType::String, |call| {
        Ok(call.arguments[0].clone())
    }),
    Function::new("constraint_check", &[STRING, STRING], SignatureType::Bool, call_constraint_check),
    Function::new("get_terraform_commands_that_need_vars", &[], SignatureType::StringList, |call| {
        Ok(make_command_list(call, "apply console destroy import plan push refresh"))
    }),
    Function::new("get_terraform_commands_that_need_input", &[], SignatureType::StringList, |call| {
        Ok(make_command_list(call, "apply import init plan refresh"))
    }),
    Function::new("get_terraform_commands_that_need_locking", &[], SignatureType::StringList, |call| {
        Ok(make_command_list(call, "apply destroy import plan refresh taint untaint"))
    }),
    Function::new("get_terraform_commands_that_need_parallelism", &[], SignatureType::StringList, |call| {
        Ok(make_command_list(call, "apply plan destroy"))
    }),
];

/// Declares the function `name`, which returns a path. That depends on the calling file, so it is never cached.
const fn declare_path_function(name: &'static str, implementation: fn(&CallContext) -> CallResult) -> Function {
    Function::new(name, &[], SignatureType::String, implementation).with_impure_result()
}

fn get_terragrunt_dir<'c>(call: &'c CallContext) -> &'c Path {
    call.evaluator.get_terragrunt_dir(call.scope.module)
}

fn get_repository_root<'c>(call: &'c CallContext) -> &'c Path {
    &call.evaluator.project.repository_root
}

fn make_path(call: &CallContext, path: &Path) -> Value {
    call.make_value(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Returns the list of the space-separated `commands`.
fn make_command_list(call: &CallContext, commands: &str) -> Value {
    call.make_string_list(commands.split(' ').map(|command| call.make_value(command)).collect())
}

/// Returns the result of `convert` for the directory of the included file that `call` refers to.
fn map_include_dir(call: &CallContext, convert: impl FnOnce(&Path) -> Value) -> CallResult {
    let label = call.arguments.first().and_then(Value::as_str);
    Ok(call.evaluator.find_include_dir(call.scope.module, label)?.map_or_else(|unknown| unknown, convert))
}

/// Handles `error` for the file that `call` names as `name`. It may exist where Terragrunt runs, so the call is
/// unknown, unless the code expects a missing file by calling `try` or `can`.
fn handle_file_error(call: &CallContext, name: &str, error: FileError) -> CallResult {
    let name = if call.origin.has_any_mark(Marks::SENSITIVE) { REDACTED } else { name };
    let unknown = Unknown { reason: UnknownReason::new(UnknownKind::File, name), ..call.build_unknown_result() };
    if error == FileError::Missing {
        Ok(call.evaluator.fail_if_caught(call.make_value(unknown), call.scope)?)
    } else {
        Ok(call.make_unknown_value_that_may_fail(unknown))
    }
}

fn call_find_in_parent_folders(call: &CallContext) -> CallResult {
    if call.arguments.len() > 2 {
        return Err("too many function arguments: expected at most 2".into());
    }
    let name = call.arguments.first().and_then(Value::as_str).map(Str::as_str).filter(|name| !name.is_empty());
    let names = name.as_ref().map_or(&UNIT_FILES[..], std::slice::from_ref);
    let parent_dirs = get_terragrunt_dir(call).ancestors().skip(1);
    for dir in parent_dirs.take_while(|dir| is_within(dir, get_repository_root(call))) {
        call.consume_steps(STEPS_PER_DIRECTORY)?;
        for name in names {
            let path = join_normalized(dir, Path::new(name.trim_start_matches('/')));
            match call.evaluator.resolve_terragrunt_path(&path) {
                Ok(_) => return Ok(make_path(call, &path)),
                Err(FileError::Missing) => {}
                Err(error) => return handle_file_error(call, name, error),
            }
        }
    }
    match call.arguments.get(1) {
        Some(fallback) => Ok(fallback.clone()),
        None => handle_file_error(call, names[0], FileError::Missing),
    }
}

/// Returns the absolute form of the path in the first argument of `call`.
fn resolve_path_argument(call: &CallContext) -> CallResult<PathBuf> {
    call.consume_steps(STEPS_PER_DIRECTORY)?;
    Ok(join_normalized(get_terragrunt_dir(call), Path::new(call.get_string(0)?)))
}

fn call_read_terragrunt_config(call: &CallContext) -> CallResult {
    let path = resolve_path_argument(call)?;
    match (call.evaluator.read_terragrunt_config(&path, call.origin.span), call.arguments.get(1)) {
        (Ok(config), _) => Ok(config?),
        (Err(FileError::Missing), Some(default)) => Ok(default.clone()),
        (Err(error), _) => handle_file_error(call, &call.evaluator.format_root_relative_path(&path), error),
    }
}

fn call_read_tfvars_file(call: &CallContext) -> CallResult {
    let path = resolve_path_argument(call)?;
    match call.evaluator.read_var_file(&path, call.origin.span) {
        Ok(assignments) => call.call_function("jsonencode", &[assignments]),
        Err(error) => handle_file_error(call, &call.evaluator.format_root_relative_path(&path), error),
    }
}

fn call_get_env(call: &CallContext) -> CallResult {
    let name = call.get_string(0)?;
    let default = call.arguments.get(1);
    let reads_env_vars = call.evaluator.get_dialect().reads_env_vars;
    if reads_env_vars {
        match (std::env::var(name), default) {
            (Ok(text), _) if text.is_empty() => return Ok(call.make_value(text)),
            // The environment of a CI job holds its credentials.
            (Ok(text), _) => return Ok(call.make_value(text).with_marks_added(Marks::SENSITIVE)),
            (Err(_), Some(default)) => return call.call_function("tostring", std::slice::from_ref(default)),
            (Err(_), None) => {}
        }
    }
    let name = if call.arguments[0].origin.has_any_mark(Marks::SENSITIVE) { REDACTED } else { name };
    let symbol_id = SymbolId::from_operation("get_env", call.arguments);
    let unknown = Unknown::new(UnknownReason::new(UnknownKind::EnvVar, name), symbol_id, Type::String);
    let unknown = call.make_value(Unknown { is_never_null: true, ..unknown });
    if reads_env_vars {
        return Ok(call.evaluator.fail_if_caught(unknown, call.scope)?);
    }
    if default.is_none() {
        call.record_possible_failure(&unknown);
    }
    Ok(unknown)
}

fn call_constraint_check(call: &CallContext) -> CallResult {
    let (version_text, constraint) = (call.get_string(0)?, call.get_string(1)?);
    // `VersionRange` ignores prereleases, and takes `!=` and invalid terms to allow every version. In
    // Terragrunt, unlike in Terraform, `~> 1` has no upper bound.
    let is_supported = |term: &str| {
        let is_major_only = term.contains('~') && !term.contains('.');
        !is_major_only && !term.contains('-') && VersionRange::parse(term) != VersionRange::ANY
    };
    match Version::parse(version_text) {
        Some(version) if !version_text.contains('-') && constraint.split(',').all(is_supported) => {
            Ok(call.make_value(VersionRange::parse(constraint).contains(version)))
        }
        _ => Ok(call.make_unknown()),
    }
}
