//! Finds the most common among names that differ only in case or separators, such as `cost_center` and `CostCenter`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::model::ResourceInfo;
use crate::source::Str;
use crate::value::UnknownReason;

/// Returns `name` in lower case and without separators. A separator between digits is kept, since 1.10 is not 11.0.
pub(super) fn normalize_name(name: &str) -> Str {
    let bytes = name.as_bytes();
    let is_digit = |index: Option<usize>| index.and_then(|index| bytes.get(index)).is_some_and(u8::is_ascii_digit);
    let characters = name.char_indices().filter_map(|(index, character)| match character {
        '-' | '_' | '.' | '/' => (is_digit(index.checked_sub(1)) && is_digit(Some(index + 1))).then_some('.'),
        _ => Some(character.to_ascii_lowercase()),
    });
    characters.collect()
}

/// One spelling of a name, with its first occurrence and the number of node pools that use it.
pub(super) struct NameVariant<'m> {
    pub text: &'m Str,
    pub first_occurrence: &'m Symbolic<Str>,
    pub resource: &'m Arc<ResourceInfo>,
    pub pool_count: usize,
    last_resource: &'m Arc<ResourceInfo>,
}

/// The names that the node pools of a cluster use for one purpose, such as label keys.
#[derive(Default)]
pub(super) struct NameVariants<'m> {
    /// The variants of each name, in order of first occurrence.
    by_normalized_name: FxHashMap<Str, Vec<NameVariant<'m>>>,
    /// One entry for each unknown name, which could be any variant.
    unknown_reasons: Vec<UnknownReason>,
}

impl<'m> NameVariants<'m> {
    /// Counts `name` for `resource`. Add all names of one resource consecutively, so that it counts once per variant.
    pub(crate) fn add_name(
        &mut self,
        resource: &'m Arc<ResourceInfo>,
        name: &'m Symbolic<Str>,
        is_present: &Symbolic<bool>,
    ) {
        match is_present.require_constant().and_then(|_| name.require_constant()) {
            Ok(text) => {
                let variants = self.by_normalized_name.entry(normalize_name(text)).or_default();
                match variants.iter_mut().find(|variant| variant.text == text) {
                    Some(variant) => {
                        if variant.last_resource.id != resource.id {
                            variant.pool_count += 1;
                            variant.last_resource = resource;
                        }
                    }
                    None => variants.push(NameVariant {
                        text,
                        first_occurrence: name,
                        resource,
                        pool_count: 1,
                        last_resource: resource,
                    }),
                }
            }
            Err(reason) => self.add_unknown(reason),
        }
    }

    /// Counts a name that is unknown for `reason`.
    pub(crate) fn add_unknown(&mut self, reason: Undecided) {
        if let Undecided::Unknown(reason) = reason {
            self.unknown_reasons.push(reason);
        }
    }

    /// Returns the reason for each unknown name.
    pub(crate) fn unknown_reasons(&self) -> &[UnknownReason] {
        &self.unknown_reasons
    }

    /// Returns the most common variant of `text`, if that is not `text` itself. The earlier variant wins a tie.
    ///
    /// The result is undecided if the unknown names, including `extra_unknowns`, could make `text` the most common.
    pub(crate) fn find_preferred_variant(
        &self,
        text: &str,
        extra_unknowns: &[UnknownReason],
    ) -> DecisionResult<Option<&NameVariant<'m>>> {
        let Some(variants) = self.by_normalized_name.get(&normalize_name(text)) else { return Ok(None) };
        let iter_ranked = || variants.iter().enumerate().map(|(order, variant)| (std::cmp::Reverse(order), variant));
        let current = iter_ranked().find(|(_, variant)| variant.text == text);
        let preferred = iter_ranked()
            .max_by_key(|(order, variant)| (variant.pool_count, *order))
            .filter(|(_, preferred)| preferred.text != text);
        let Some(((current_order, current), (preferred_order, preferred))) = current.zip(preferred) else {
            return Ok(None);
        };
        let unknown_count = self.unknown_reasons.len() + extra_unknowns.len();
        match self.unknown_reasons.iter().chain(extra_unknowns).next() {
            Some(reason)
                if (current.pool_count + unknown_count, current_order) > (preferred.pool_count, preferred_order) =>
            {
                Err(Undecided::Unknown(reason.clone()))
            }
            _ => Ok(Some(preferred)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::normalize_name;

    #[test]
    fn normalization_ignores_case_and_separators_outside_numbers() {
        assert_eq!(normalize_name("Cost_Center"), normalize_name("costcenter"));
        assert_eq!(normalize_name("v1-10"), normalize_name("v1.10"));
        assert_ne!(normalize_name("1.10"), normalize_name("11.0"));
    }
}
