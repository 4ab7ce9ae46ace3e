//! Reads the CIDR block of a range for display, without revealing a sensitive value.

use ipnet::IpNet;

use crate::model::{CidrRange, SymbolicState};
use crate::source::{Span, Str};
use crate::value::REDACTED;

/// Returns `true` unless `range` is known to be absent.
pub(super) fn may_be_present(range: &CidrRange) -> bool {
    range.is_present.require_constant() != Ok(&false)
}

/// Returns the CIDR block of `range` if it is known, valid and not sensitive.
///
/// For a range that is only a prefix length, such as `/14`, only the size of the result is meaningful.
pub(super) fn get_displayable_cidr(range: &CidrRange) -> Option<IpNet> {
    match range.cidr.require_constant() {
        Ok(Ok(cidr)) if !range.text.is_sensitive() => Some(*cidr),
        _ => None,
    }
}

/// Returns the displayable CIDR block of `range`, or `None` if `range` is only a prefix length.
pub(super) fn get_explicit_cidr(range: &CidrRange) -> Option<IpNet> {
    if range.role.is_address_chosen_by_cloud { None } else { get_displayable_cidr(range) }
}

/// Returns the name of `range`, such as that of a GKE secondary range, or `None` if it has none.
pub(super) fn get_range_name(range: &CidrRange) -> Option<Str> {
    let name = range.name.unwrap_or(Str::new()).to_display_text();
    if name.is_empty() { None } else { Some(name) }
}

/// Returns the CIDR block of `range` as text, or what is known about it, with a note if it is conditional or a default.
pub(super) fn format_range(range: &CidrRange) -> String {
    if range.text.is_sensitive() {
        return REDACTED.into();
    }
    let text = match (&range.text.state, get_displayable_cidr(range)) {
        // `reason.name` is shown if it is a reference such as `var.cidr`, a path or a function name, and not a phrase.
        (SymbolicState::Unknown(unknown), _) if unknown.reason.has_reference_or_path_name() => {
            return format!("unknown ({})", unknown.reason.name);
        }
        (SymbolicState::Unknown(_), _) => return "unknown".into(),
        (SymbolicState::Known(text), None) => return format!("\"{text}\" (invalid)"),
        (_, Some(cidr)) if !range.role.is_address_chosen_by_cloud => cidr.to_string(),
        _ => range.text.to_display_text().into(),
    };
    // If the resource has an unknown `count`, `is_present` is unknown too. The range counts as conditional only if
    // `is_present` differs from `resource.exists`.
    let is_conditional =
        !range.is_present.is_provably_equal(&range.resource.exists) && range.is_present.require_constant().is_err();
    if is_conditional {
        format!("{text} (if used)")
    } else if range.text.origin.span == Span::DUMMY {
        // The value has no source location, so the code does not set it.
        format!("{text} (default)")
    } else {
        text
    }
}
