//! Source files, spans in them, and the file system.
//!
//! This is the only layer that calls `std::fs`. Other layers read through [`FileSystem`], and write through the
//! functions of this module.

mod encoding;
mod file;
mod file_system;
mod paths;
mod repository;
mod source_map;
mod span;
mod write;

pub(crate) use encoding::detect_wide_encoding;
pub(crate) use file::SourceFile;
pub(crate) use file_system::{DiskFileSystem, FileKind, FileSystem, OverlayFileSystem, WalkError, WalkOptions};
pub use paths::format_relative_path;
pub(crate) use paths::{count_common_components, is_within, join_normalized, normalize_path};
pub(crate) use repository::{check_inside_repository, find_repository_root};
pub use source_map::SourceMap;
pub use span::SourceKind;
pub(crate) use span::{FileId, Span};
pub(crate) use write::{
    Inode, check_writable, create_new_file, find_inode_if_hard_linked, lock_for_update, rewrite_file, write_atomically,
};

/// A string that is cheap to clone: inline if it is short, and otherwise reference-counted.
pub(crate) type Str = ecow::EcoString;
