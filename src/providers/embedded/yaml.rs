//! Splits single lines of YAML or JSON into `key: value` entries, without requiring the rest of the document to be
//! valid.

/// Returns the key of the `key: value` pair in `entry` and the first word of its value, both unquoted.
///
/// Returns `None` for a comment or a template directive.
pub(in crate::providers) fn split_yaml_entry(entry: &str) -> Option<(&str, &str)> {
    if entry.starts_with(['#', '{', '%', '$']) {
        return None;
    }
    let (key, value) = entry.split_once(':')?;
    let first_word = value.split_whitespace().next().unwrap_or_default();
    Some((key.trim_end().trim_matches(['"', '\'']), first_word.trim_matches(['"', '\'', ','])))
}

/// Returns the top-level entries of the flow mapping or JSON object that `line` starts with.
pub(super) fn split_flow_mapping(line: &str) -> Vec<&str> {
    let mut entries = Vec::new();
    // The first entry starts after the opening brace.
    let mut entry_start = 1;
    let mut depth = 0_usize;
    for (index, byte) in line.bytes().enumerate() {
        if depth == 1 && matches!(byte, b',' | b'}') {
            entries.push(line[entry_start..index].trim_start());
            entry_start = index + 1;
        }
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    entries
}
