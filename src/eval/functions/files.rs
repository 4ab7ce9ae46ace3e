//! Filesystem functions. A relative path is resolved against the root module's directory or, in a Terragrunt
//! file, against the directory of that file.
//!
//! A file that cannot be read gives an unknown, and is recorded as an [`UnreadableFile`].

use std::io::ErrorKind;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use globset::{GlobBuilder, GlobSet};

use super::call_context::CallContext;
use super::signature::{CallResult, Function, STRING, SignatureType};
use crate::eval::reachability::Reachability;
use crate::eval::{FileError, UnreadableFile};
use crate::source::{
    FileKind, SourceFile, SourceKind, Str, WalkError, WalkOptions, format_relative_path, join_normalized,
    normalize_path,
};
use crate::value::{
    Marks, Origin, REDACTED, ReferenceKind, Sequence, SequenceKind, Type, Unknown, UnknownKind, UnknownReason, Value,
};
use crate::workspace::is_downloaded_path;

/// The cost, in evaluation steps, of visiting one directory entry.
const STEPS_PER_DIRECTORY_ENTRY: usize = 40;
/// The cost of resolving one path on the file system.
const STEPS_PER_PATH: usize = 150;
/// The cost of compiling one glob pattern.
const STEPS_PER_GLOB: usize = 1_000;
/// The header of a file that git-crypt has encrypted. Terraform runs in a decrypted checkout, so such a file is unknown
/// and not invalid.
const GIT_CRYPT_HEADER: &[u8] = b"\0GITCRYPT";

/// The signatures of the filesystem functions.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("file", &[STRING], SignatureType::String, call_file),
    Function::new("filebase64", &[STRING], SignatureType::String, call_filebase64),
    Function::new("fileexists", &[STRING], SignatureType::Bool, call_fileexists),
    Function::new("fileset", &[STRING, STRING], SignatureType::Set, call_fileset),
    Function::new("abspath", &[STRING], SignatureType::String, call_abspath),
    Function::new("pathexpand", &[STRING], SignatureType::String, call_pathexpand),
    Function::new("basename", &[STRING], SignatureType::String, call_basename),
    Function::new("dirname", &[STRING], SignatureType::String, call_dirname),
];

fn get_root_directory<'c>(call: &'c CallContext) -> &'c Path {
    &call.evaluator.get_root_module().dir
}

/// Returns the absolute path on disk that `path`, an argument of `call`, refers to.
fn convert_to_absolute_path(call: &CallContext, path: &Path) -> PathBuf {
    let evaluator = call.evaluator;
    if evaluator.terragrunt.is_none() {
        let path = join_normalized(get_root_directory(call), path);
        return evaluator.get_root_module().find_unit_path(evaluator.workspace().file_system(), &path).unwrap_or(path);
    }
    evaluator.convert_to_disk_path(join_normalized(&evaluator.get_module(call.scope.module).module.dir, path))
}

/// Resolves the symlinks in `path`. Fails if it does not exist or is outside the repository.
fn canonicalize_within_repository(call: &CallContext, path: &Path) -> std::io::Result<PathBuf> {
    call.evaluator.workspace().canonicalize_within_repository(path, get_root_directory(call))
}

/// Records that the root module depends on `path`.
fn track_path(call: &CallContext, path: PathBuf) {
    call.evaluator.files_read.borrow_mut().push(path);
}

/// Returns the absolute form of `path` and tracks it. Returns `None` for a path in the home directory.
fn resolve_and_track_path(call: &CallContext, path: &str) -> Option<PathBuf> {
    if path.starts_with('~') {
        return None;
    }
    let path = convert_to_absolute_path(call, Path::new(path));
    track_path(call, path.clone());
    // If this exhausts the budget, the next evaluation step reports it.
    let _ = call.consume_steps(STEPS_PER_PATH);
    Some(path)
}

/// Records a path argument that poolint cannot inspect, though Terraform may, and returns an unknown for the call.
fn record_unavailable_file(call: &CallContext) -> Value {
    record_file_error(call, FileError::Unavailable, call.evaluator.find_reachability(call.origin.span, call.scope))
}

/// Records `error` for the path argument, unless the call is never reached, and returns an unknown for the call.
fn record_file_error(call: &CallContext, error: FileError, reachability: Reachability) -> Value {
    let argument = &call.arguments[0];
    let path_text = argument.as_str().map_or("", Str::as_str);
    let path = convert_to_absolute_path(call, Path::new(path_text));
    let (path_text, display_path) = if argument.origin.has_any_mark(Marks::SENSITIVE) {
        (REDACTED, REDACTED.into())
    } else if path_text.starts_with('~') {
        (path_text, path_text.into())
    } else {
        (path_text, call.evaluator.format_root_relative_path(&path).into())
    };
    if reachability != Reachability::Never {
        let file = UnreadableFile {
            path,
            display_path,
            error,
            is_always_read: reachability == Reachability::Always,
            call_span: call.origin.span,
            path_origin: argument.origin.clone(),
            module: call.scope.module,
        };
        call.evaluator.record_unreadable_file(path_text.into(), file);
    }
    let reason = UnknownReason::new(UnknownKind::File, path_text);
    call.make_unknown_value_that_may_fail(Unknown { reason, ..call.build_unknown_result() })
}

/// Handles `error` from reading the path argument of `call`.
///
/// Returns an error only inside a `try` or `can`, which catches it. Elsewhere it returns an unknown, so that the rest
/// of the enclosing expression is still evaluated, and `crate::providers` reports the file if a node pool depends on
/// it.
fn handle_file_error(call: &CallContext, error: FileError) -> CallResult {
    let path_origin = &call.arguments[0].origin;
    let reachability = call.evaluator.find_reachability(call.origin.span, call.scope);
    // The file may exist when Terraform runs: CI may override an empty variable default in the path, and a resource
    // that the path refers to may write the file during apply.
    if path_origin.has_any_mark(Marks::EMPTY_DEFAULT) || !path_origin.collect_resource_ids().is_empty() {
        return Ok(record_file_error(call, FileError::Unavailable, reachability));
    }
    let path = convert_to_absolute_path(call, Path::new(call.get_string(0)?));
    if reachability == Reachability::CaughtByTryOrCan && call.evaluator.is_unreadable_in_every_checkout(&path, error) {
        return Err("no file exists at the path, or its contents are not valid UTF-8".into());
    }
    Ok(record_file_error(call, error, reachability))
}

/// Reads the file whose path is the first argument of `call`.
fn read_file_argument(call: &CallContext) -> Result<Arc<SourceFile>, FileError> {
    let path_text = call.arguments[0].as_str().ok_or(FileError::Unavailable)?;
    let path = resolve_and_track_path(call, path_text).ok_or(FileError::Unavailable)?;
    let root_dir = get_root_directory(call);
    let module = call.evaluator.get_module(call.scope.module).module;
    let source_kind = if is_downloaded_path(&path, root_dir) {
        SourceKind::External
    } else if path.starts_with(&module.dir) {
        module.source_kind
    } else {
        SourceKind::User
    };
    match call.evaluator.workspace().read_in_repository(&path, root_dir, source_kind) {
        Ok(file) => {
            // The paths differ if `path` goes through a symlink.
            if file.path != path {
                track_path(call, file.path.clone());
            }
            Ok(file)
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Err(FileError::Missing),
        Err(_) => Err(FileError::Unavailable),
    }
}

/// Implements `file` for the first argument of `call`. The origin of the result is the text in the file.
pub(super) fn call_file(call: &CallContext) -> CallResult {
    let file = match read_file_argument(call) {
        Ok(file) if file.bytes.starts_with(GIT_CRYPT_HEADER) => return handle_file_error(call, FileError::Unavailable),
        Ok(file) => file,
        Err(error) => return handle_file_error(call, error),
    };
    call.check_byte_size_and_consume_steps(file.bytes.len())?;
    let content_range = file.get_offset_after_bom()..file.bytes.len();
    let Ok(text) = str::from_utf8(&file.bytes[content_range.clone()]) else {
        return handle_file_error(call, FileError::NotUtf8);
    };
    let origin = Origin::from_span(file.make_span(content_range));
    let mut value = Value::new(text, origin.with_reference(call.origin.span, ReferenceKind::Argument));
    value.origin.marks = call.origin.marks & Marks::PROPAGATING;
    // Unicode normalization can change the text, and with it the byte offsets.
    let is_verbatim = value.as_str().is_some_and(|normalized_text| normalized_text == text);
    value.origin.marks.set(Marks::VERBATIM, is_verbatim);
    Ok(value)
}

fn call_filebase64(call: &CallContext) -> CallResult {
    let file = match read_file_argument(call) {
        Ok(file) => file,
        Err(error) => return handle_file_error(call, error),
    };
    call.check_byte_size_and_consume_steps(file.bytes.len())?;
    Ok(call.make_value(BASE64_STANDARD.encode(&file.bytes)))
}

fn call_fileexists(call: &CallContext) -> CallResult {
    let Some(path) = resolve_and_track_path(call, call.get_string(0)?) else {
        return Ok(record_unavailable_file(call));
    };
    // A missing path gives `false` only if its nearest existing ancestor is inside the repository.
    for ancestor in path.ancestors() {
        match canonicalize_within_repository(call, ancestor) {
            Ok(_) if ancestor != path => return Ok(call.make_value(false)),
            Ok(real_path) if call.evaluator.workspace().file_system().is_file(&real_path) => {
                return Ok(call.make_value(true));
            }
            Ok(_) => return Err("the path exists, but is not a regular file".into()),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(_) => break,
        }
    }
    Ok(record_unavailable_file(call))
}

/// Splits the glob `pattern` after the last `/` that precedes all `special_characters`, into a literal directory and
/// the remaining pattern.
pub(super) fn split_glob_directory<'p>(pattern: &'p str, special_characters: &[char]) -> (&'p str, &'p str) {
    let literal_prefix = pattern.split(special_characters).next().unwrap_or_default();
    pattern.split_at(literal_prefix.rfind('/').map_or(0, |slash_index| slash_index + 1))
}

fn call_fileset(call: &CallContext) -> CallResult {
    let pattern = clean_path(call.get_string(1)?.trim_start_matches('/'));
    // Only the directory that the pattern starts with is walked.
    let (literal_dir, pattern) = split_glob_directory(&pattern, &['*', '?', '[', '{', '\\']);
    let base_dir = Path::new(call.get_string(0)?);
    let Some(start_dir) = resolve_and_track_path(call, &base_dir.join(literal_dir).to_string_lossy()) else {
        return Ok(record_unavailable_file(call));
    };
    let Some(matching_paths) = find_matching_files(call, &start_dir, pattern)? else {
        return Ok(record_unavailable_file(call));
    };
    let base_dir = convert_to_absolute_path(call, base_dir);
    let items =
        matching_paths.iter().map(|path| call.make_value(format_relative_path(&start_dir.join(path), &base_dir)));
    Ok(call.make_value(Sequence::new(SequenceKind::Set(Type::String), items.collect(), None)))
}

/// Returns the paths, relative to `start_dir`, of the files that match `pattern`. Follows symlinks within the
/// repository. Returns `None` if Terraform's result could differ.
fn find_matching_files(call: &CallContext, start_dir: &Path, pattern: &str) -> CallResult<Option<Vec<String>>> {
    call.consume_steps(STEPS_PER_GLOB)?;
    let Ok(glob) = compile_glob(pattern) else { return Ok(None) };
    let Ok(start_dir) = canonicalize_within_repository(call, start_dir) else { return Ok(None) };
    let max_depth = if pattern.contains("**") { usize::MAX } else { pattern.split('/').count() };
    let entry_filter =
        |path: &Path, is_symlink: bool| !is_symlink || canonicalize_within_repository(call, path).is_ok();
    let options = WalkOptions { max_depth, follows_symlinks: true, entry_filter: &entry_filter };
    let mut matching_paths = Vec::new();
    for entry in call.evaluator.workspace().file_system().walk_directory(&start_dir, options) {
        call.check_size_and_consume_steps(STEPS_PER_DIRECTORY_ENTRY)?;
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if may_hide_files(error, max_depth) => return Ok(None),
            Err(_) => continue,
        };
        let relative_path = format_relative_path(&entry.path, &start_dir);
        // `?` and `[…]` match one byte in globset, but one character in Terraform.
        if !relative_path.is_ascii() && pattern.contains(['?', '[']) {
            return Ok(None);
        }
        if entry.kind == FileKind::RegularFile {
            if glob.is_match(&relative_path) {
                track_path(call, entry.path);
                matching_paths.push(relative_path);
            }
        } else if entry.is_symlink
            && entry.depth < max_depth
            && let Ok(target_dir) = canonicalize_within_repository(call, &entry.path)
        {
            track_path(call, target_dir);
        }
    }
    Ok(Some(matching_paths))
}

fn compile_glob(pattern: &str) -> Result<GlobSet, globset::Error> {
    let glob =
        GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).empty_alternates(true).build()?;
    GlobSet::new([glob])
}

/// Returns `true` if `error` can hide matching files: an unreadable directory, or a symlink loop at a depth less than
/// `max_depth`. A dangling symlink cannot.
fn may_hide_files(error: WalkError, max_depth: usize) -> bool {
    match error {
        WalkError::SymlinkLoop { depth } => depth < max_depth,
        WalkError::Io(kind) => kind == ErrorKind::PermissionDenied,
    }
}

/// Normalizes `path` lexically and with forward slashes, like Go's `path.Clean`.
fn clean_path(path: &str) -> String {
    let path = normalize_path(Path::new(path));
    if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy().replace(MAIN_SEPARATOR, "/") }
}

fn call_abspath(call: &CallContext) -> CallResult {
    Ok(call.make_value(clean_path(&get_root_directory(call).join(call.get_string(0)?).to_string_lossy())))
}

fn call_pathexpand(call: &CallContext) -> CallResult {
    Ok(if call.get_string(0)?.starts_with('~') { record_unavailable_file(call) } else { call.arguments[0].clone() })
}

fn call_basename(call: &CallContext) -> CallResult {
    let path = call.get_string(0)?;
    let last_component = path.rsplit('/').find(|component| !component.is_empty());
    Ok(call.make_value(last_component.unwrap_or(if path.is_empty() { "." } else { "/" })))
}

fn call_dirname(call: &CallContext) -> CallResult {
    let path = call.get_string(0)?;
    let directory_length = path.rfind('/').map_or(0, |slash_index| slash_index + 1);
    Ok(call.make_value(clean_path(&path[..directory_length])))
}
