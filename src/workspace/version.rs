//! Versions of Terraform, providers and modules, and the ranges that version constraints allow.

/// A major, a minor and a patch number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 3]);

/// The versions from `start`, inclusive, to `end`, exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionRange {
    pub start: Version,
    pub end: Version,
}

impl Version {
    const PATCH_INDEX: usize = 2;

    /// Parses a `text` such as `v1.2.3-beta` or `1.2`. A missing component is 0, and a suffix is ignored.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_with_component_count(text).map(|(version, _)| version)
    }

    /// Like [`Self::parse`], but also returns the number of components in `text`.
    fn parse_with_component_count(text: &str) -> Option<(Self, usize)> {
        let release = text.trim().trim_start_matches('v').split(['-', '+']).next()?;
        let mut components = [0; 3];
        let mut component_count = 0;
        for component in release.split('.') {
            *components.get_mut(component_count)? = component.parse().ok()?;
            component_count += 1;
        }
        Some((Self(components), component_count))
    }

    /// Returns the version with the component at `index` incremented, and the later components set to 0.
    fn increment_component(self, index: usize) -> Self {
        let mut components = self.0;
        components[index] = components[index].saturating_add(1);
        components[index + 1..].fill(0);
        Self(components)
    }
}

impl VersionRange {
    /// The range of a missing constraint.
    pub const ANY: Self = Self { start: Version([0; 3]), end: Version([u32::MAX; 3]) };

    /// Parses a `constraint` such as `>= 3.1, < 5`. An invalid term, and a term with `!=`, allows every version.
    pub fn parse(constraint: &str) -> Self {
        constraint.split(',').filter_map(Self::parse_term).fold(Self::ANY, Self::intersect_with)
    }

    /// Parses a `term` that consists of an optional operator and a version.
    fn parse_term(term: &str) -> Option<Self> {
        let version_text = term.trim_start_matches([' ', '<', '>', '=', '~']);
        let operator = term[..term.len() - version_text.len()].trim();
        let (version, component_count) = Version::parse_with_component_count(version_text)?;
        let next_patch = version.increment_component(Version::PATCH_INDEX);
        let (start, end) = match operator {
            "" | "=" => (version, next_patch),
            ">=" => (version, Self::ANY.end),
            ">" => (next_patch, Self::ANY.end),
            "<" => (Self::ANY.start, version),
            "<=" => (Self::ANY.start, next_patch),
            // Only the last component of `version_text` may increase.
            "~>" => (version, version.increment_component(component_count.saturating_sub(2))),
            _ => return None,
        };
        Some(Self { start, end })
    }

    /// Returns the versions that are in both this range and `other`.
    pub fn intersect_with(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    /// Returns `true` if the range contains no version.
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// Returns `true` if `version` is in the range.
    pub fn contains(self, version: Version) -> bool {
        self.start <= version && version < self.end
    }

    /// Returns `true` if every version in the range is `major`.`minor` or later.
    pub fn is_at_least(self, major: u32, minor: u32) -> bool {
        self.start >= Version([major, minor, 0])
    }

    /// Returns `true` if every version in the range is earlier than `major`.`minor`.
    pub fn is_before(self, major: u32, minor: u32) -> bool {
        self.end <= Version([major, minor, 0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_parse_to_ranges() {
        let make_range = |start, end| VersionRange { start: Version(start), end: Version(end) };
        assert_eq!(VersionRange::parse("~> 3.1"), make_range([3, 1, 0], [4, 0, 0]));
        assert_eq!(VersionRange::parse("~>3.1.4"), make_range([3, 1, 4], [3, 2, 0]));
        assert_eq!(VersionRange::parse(">= 2, != 2.5, < 4.1"), make_range([2, 0, 0], [4, 1, 0]));
        assert_eq!(VersionRange::parse("v1.0.3"), make_range([1, 0, 3], [1, 0, 4]));
        assert_eq!(VersionRange::parse("main"), VersionRange::ANY);
    }
}
