//! Lexical operations on paths. None of them accesses the file system.

use std::path::{Component, Path, PathBuf};

/// Returns `path` with its `.` and `..` components resolved lexically, as Terraform resolves a module source.
pub(crate) fn normalize_path(path: &Path) -> PathBuf {
    join_normalized(Path::new(""), path)
}

/// Returns the normalized form of `dir.join(path)`. `dir` must be normalized already.
pub(crate) fn join_normalized(dir: &Path, path: &Path) -> PathBuf {
    let mut joined_path = PathBuf::with_capacity(dir.as_os_str().len() + path.as_os_str().len() + 1);
    joined_path.push(dir);
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if joined_path.file_name().is_some() => {
                joined_path.pop();
            }
            Component::ParentDir if joined_path.has_root() => {}
            _ => joined_path.push(component),
        }
    }
    joined_path
}

/// Returns `true` if `path` is `dir` or is under it. Both must be normalized, because their bytes are compared.
pub(crate) fn is_within(path: &Path, dir: &Path) -> bool {
    let dir_bytes = dir.as_os_str().as_encoded_bytes();
    let Some(remainder) = path.as_os_str().as_encoded_bytes().strip_prefix(dir_bytes) else { return false };
    let is_boundary = |byte: Option<&u8>| byte.is_none_or(|byte| std::path::is_separator(char::from(*byte)));
    is_boundary(remainder.first()) || is_boundary(dir_bytes.last())
}

/// Returns the number of leading components that `left` and `right` have in common.
pub(crate) fn count_common_components(left: &Path, right: &Path) -> usize {
    left.components().zip(right.components()).take_while(|(left, right)| left == right).count()
}

/// Returns `path` relative to `base_dir`, with `/` as the separator. Both must be absolute and normalized.
pub fn format_relative_path(path: &Path, base_dir: &Path) -> String {
    // Fast path: reports call this for every location, and nearly all are under `base_dir`.
    if let (Some(path), Some(base_dir)) = (path.to_str(), base_dir.to_str())
        && let Some(relative_path) = path.strip_prefix(base_dir).and_then(|remainder| remainder.strip_prefix('/'))
    {
        return relative_path.into();
    }
    let common_count = count_common_components(path, base_dir);
    let parent_segments = base_dir.iter().skip(common_count).map(|_| "..".into());
    let child_segments = path.iter().skip(common_count).map(|name| name.to_string_lossy());
    let segments: Vec<_> = parent_segments.chain(child_segments).collect();
    if segments.is_empty() { ".".into() } else { segments.join("/") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalization_resolves_dot_components() {
        assert_eq!(normalize_path(Path::new("/a/./b/../../../c")), Path::new("/c"));
        assert_eq!(normalize_path(Path::new("../a/../b")), Path::new("../b"));
        assert_eq!(join_normalized(Path::new("/a/b"), Path::new("./../c")), Path::new("/a/c"));
        assert_eq!(join_normalized(Path::new("/a/b"), Path::new("/c/.")), Path::new("/c"));
    }

    #[test]
    fn relative_path_may_leave_the_base_directory() {
        assert_eq!(format_relative_path(Path::new("/a/b/c"), Path::new("/a/d")), "../b/c");
        assert_eq!(format_relative_path(Path::new("/a"), Path::new("/a")), ".");
    }

    #[test]
    fn is_within_compares_whole_components() {
        for (path, dir, expected) in [("/a/b", "/a", true), ("/a", "/a", true), ("/a", "/", true), ("/ab", "/a", false)]
        {
            assert_eq!(is_within(Path::new(path), Path::new(dir)), expected, "{path} in {dir}");
        }
    }
}
