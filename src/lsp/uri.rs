//! Converts between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::source::{DiskFileSystem, FileSystem};

/// Every byte except `/` and the unreserved characters of RFC 3986.
const URI_PATH_ENCODE_SET: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Returns the absolute path in `uri` without resolving symlinks, or `None` if `uri` does not identify a file.
pub(super) fn uri_to_path(uri: &Uri) -> Option<PathBuf> {
    let without_query_or_fragment = uri.0.split(['?', '#']).next()?;
    let (scheme, host_and_path) = without_query_or_fragment.split_once(':')?;
    if !scheme.eq_ignore_ascii_case("file") {
        return None;
    }
    let (host, encoded_path) = match host_and_path.strip_prefix("//") {
        Some(remainder) => remainder.split_at(remainder.find('/')?),
        None => ("", host_and_path),
    };
    let decoded_path = percent_decode_str(encoded_path).decode_utf8().ok()?;
    let path = match host {
        "" | "localhost" if cfg!(windows) => PathBuf::from(decoded_path.trim_start_matches('/')),
        "" | "localhost" => PathBuf::from(&*decoded_path),
        // A file on another host is reachable only as a Windows UNC path.
        _ if cfg!(windows) => PathBuf::from(format!("//{host}{decoded_path}")),
        _ => return None,
    };
    path.is_absolute().then_some(path)
}

/// Returns the path in `uri` with its symlinks resolved. The file need not exist.
pub(super) fn uri_to_canonical_path(uri: &Uri) -> Option<PathBuf> {
    uri_to_path(uri).map(|path| DiskFileSystem.canonicalize_existing_prefix(&path))
}

/// Returns the `file:` URI of `path`, or `None` if `path` is relative or is not valid UTF-8.
pub(super) fn path_to_uri(path: &Path) -> Option<Uri> {
    if !path.is_absolute() {
        return None;
    }
    let mut uri_path = path.to_str()?.to_owned();
    if cfg!(windows) {
        uri_path = format!("/{}", uri_path.trim_start_matches(r"\\?\").replace('\\', "/"));
    }
    Some(Uri(format!("file://{}", percent_encode(uri_path.as_bytes(), URI_PATH_ENCODE_SET))))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn file_uri_converts_to_decoded_path() {
        for uri in ["file:///a%20b/c.tf", "FILE://localhost/a%20b/c.tf", "file:/a%20b/c.tf", "file:///a%20b/c.tf?x#y"] {
            assert_eq!(uri_to_path(&uri.into()), Some("/a b/c.tf".into()), "{uri}");
        }
    }

    #[test]
    fn uri_without_local_absolute_path_is_rejected() {
        for uri in ["", "/a.tf", "untitled:1", "file:a.tf", "file://", "file://server/a.tf", "file:///%FF"] {
            assert_eq!(uri_to_path(&uri.into()), None, "{uri}");
        }
    }

    #[test]
    fn path_with_reserved_characters_round_trips() {
        let path = Path::new("/a b/#1?/é%.tf");
        assert_eq!(uri_to_path(&path_to_uri(path).unwrap()).as_deref(), Some(path));
    }
}
