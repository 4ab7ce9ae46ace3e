//! Detects the Unicode encodings that Terraform does not read, so that an error message can name them.

/// Returns `"UTF-16"` or `"UTF-32"` if `bytes` starts with a byte-order mark of that encoding.
pub(crate) fn detect_wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Some("UTF-32"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Some("UTF-16"),
        _ => None,
    }
}
