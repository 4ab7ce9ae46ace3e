//! Spelling suggestions for names that do not exist.

use crate::error::format_hint;

/// Returns the one of `candidates` that `name` is most likely a typo for, ignoring case.
///
/// One edit is allowed for every four bytes of `name`: at least one, and at most three.
pub(crate) fn find_closest_match<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let name = name.to_lowercase();
    let max_distance = (name.len() / 4).clamp(1, 3);
    let name_chars = compute_char_bitset(&name);
    // An edit changes the length by at most one and adds at most one character. These two bounds reject most
    // candidates, and are cheaper to check than the edit distance.
    let may_be_close = |candidate: &&str| {
        candidate.len().abs_diff(name.len()) <= max_distance
            && (compute_char_bitset(candidate) & !name_chars).count_ones() as usize <= max_distance
    };
    let compute_distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        if candidate == name { 0 } else { strsim::osa_distance(&name, &candidate) }
    };
    let scored_candidates =
        candidates.into_iter().filter(may_be_close).map(|candidate| (compute_distance(candidate), candidate));
    let (distance, closest) = scored_candidates.min()?;
    (distance <= max_distance).then_some(closest)
}

/// Returns a "did you mean" suffix for a message about `name`, or an empty string if none of `candidates` is close.
pub(crate) fn format_suggestion<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> String {
    format_hint(find_closest_match(name, candidates))
}

/// Returns a bit set of the ASCII characters of `word`, in lower case.
fn compute_char_bitset(word: &str) -> u128 {
    word.bytes().filter(u8::is_ascii).fold(0, |bitset, byte| bitset | 1 << byte.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_close_candidates() {
        assert_eq!(find_closest_match("max_node", ["min_nodes", "max_nodes"]), Some("max_nodes"));
        assert_eq!(find_closest_match("zone", ["size", "name"]), None);
    }
}
