//! Glob patterns for names, and the patterns that match subnets.

use globset::{Glob, GlobBuilder, GlobMatcher};
use ipnet::IpNet;

use super::Spanned;
use super::parse::{ConfigError, ConfigResult};
use crate::model::{DecisionResult, Symbolic, SymbolicState};
use crate::source::{Span, Str};
use crate::value::{Unknown, Value};

const GLOB_METACHARACTERS: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];
/// Replaces each unknown segment of a name that is matched against a glob. No valid name contains it.
const UNKNOWN_SEGMENT_PLACEHOLDER: &str = "…";
/// `globset` panics on a glob that is too long or too deeply nested to compile. These limits are well below that.
const MAX_GLOB_BYTES: usize = 4096;
const MAX_GLOB_GROUP_COUNT: usize = 32;

/// A compiled glob, with its source text and span.
pub struct GlobPattern {
    pub text: Str,
    pub span: Span,
    matcher: GlobMatcher,
}

/// An element of `subnets` in a `level` block.
pub enum SubnetPattern {
    /// Matches the subnet's Terraform address or its name.
    Glob(GlobPattern),
    /// Matches a subnet that this CIDR block contains.
    Cidr(IpNet),
}

/// Parses the glob `text` at `span`. `configure` sets the options that differ between name globs and path globs.
pub(super) fn build_glob(text: &str, span: Span, configure: impl Fn(&mut GlobBuilder)) -> ConfigResult<Glob> {
    if text.len() > MAX_GLOB_BYTES || text.matches('{').count() > MAX_GLOB_GROUP_COUNT {
        let message =
            format!("a glob may have at most {MAX_GLOB_BYTES} bytes and {MAX_GLOB_GROUP_COUNT} `{{…}}` groups");
        return Err(ConfigError::new(span, message));
    }
    let mut builder = GlobBuilder::new(text);
    configure(builder.backslash_escape(true).empty_alternates(true));
    builder.build().map_err(|error| ConfigError::new(span, format!("invalid glob: {}", error.kind())))
}

/// Returns `true` if `suffix`, the text after a `[`, is the instance key of a Terraform address (a quoted string, a
/// number or `*`) rather than a character class.
pub(crate) fn starts_with_instance_key(suffix: &str) -> bool {
    suffix.split_once(']').is_some_and(|(key, _)| key.starts_with(['"', '*']) || key.parse::<u32>().is_ok())
}

/// Parses `literal` as a CIDR block, which must have no host bits set.
pub(super) fn parse_cidr(literal: &Spanned<Str>) -> ConfigResult<IpNet> {
    let Ok(cidr) = literal.value.parse::<IpNet>() else {
        return Err(ConfigError::new(literal.span, "expected a CIDR block, such as `10.20.0.0/16`"));
    };
    if cidr != cidr.trunc() {
        let message = format!("CIDR block `{cidr}` has host bits set; did you mean `{}`?", cidr.trunc());
        return Err(ConfigError::new(literal.span, message));
    }
    Ok(cidr)
}

impl GlobPattern {
    /// Compiles `literal` as a case-sensitive glob.
    pub(super) fn new_case_sensitive(literal: Spanned<Str>) -> ConfigResult<Self> {
        Self::new(&literal.value.clone(), literal, false)
    }

    /// Compiles `literal` as a case-insensitive glob.
    pub(super) fn new_case_insensitive(literal: Spanned<Str>) -> ConfigResult<Self> {
        Self::new(&literal.value.clone(), literal, true)
    }

    /// Compiles `glob_text`, which is `literal` with any escapes added. Messages quote `literal`.
    fn new(glob_text: &str, literal: Spanned<Str>, is_case_insensitive: bool) -> ConfigResult<Self> {
        let matcher = build_glob(glob_text, literal.span, |builder| _ = builder.case_insensitive(is_case_insensitive))?
            .compile_matcher();
        Ok(Self { text: literal.value, span: literal.span, matcher })
    }

    /// Returns `true` if the glob matches all of `text`.
    pub fn is_match(&self, text: &str) -> bool {
        self.matcher.is_match(text)
    }

    /// Returns whether the glob matches `name`. The known segments of a partly unknown `name` may be enough to decide.
    pub fn matches_symbolic(&self, name: &Symbolic<Str>) -> DecisionResult<bool> {
        match &name.state {
            SymbolicState::Unknown(unknown) if let Some(is_match) = self.matches_partly_known(unknown) => Ok(is_match),
            _ => Ok(self.is_match(name.require_known()?)),
        }
    }

    /// Returns whether the glob matches `name`, or `None` if that depends on the unknown segments of `name`.
    fn matches_partly_known(&self, name: &Unknown) -> Option<bool> {
        if name.segments.is_empty() {
            return None;
        }
        // Only a `*`, a `?` or a negated class can match `UNKNOWN_SEGMENT_PLACEHOLDER`. If the glob has neither of the
        // last two, a match means that a `*` covers each unknown segment, so the glob matches whatever their text is.
        let sample_name: String = name
            .segments
            .iter()
            .map(|segment| segment.as_str().map_or(UNKNOWN_SEGMENT_PLACEHOLDER, Str::as_str))
            .collect();
        if !self.text.contains(['?', '!', '^']) && self.is_match(&sample_name) {
            return Some(true);
        }
        // A match is impossible if the known prefix or suffix of the name conflicts with that of the glob.
        let join_lowercase = |segments: &[Value]| {
            segments.iter().filter_map(Value::as_str).map(Str::as_str).collect::<String>().to_lowercase()
        };
        let mut known_runs = name.segments.split(|segment| segment.as_str().is_none());
        let name_prefix = join_lowercase(known_runs.clone().next()?);
        let name_suffix = join_lowercase(known_runs.next_back()?);
        let glob = self.text.to_lowercase();
        let glob_prefix = glob.split(GLOB_METACHARACTERS).next()?;
        let glob_suffix = glob.rsplit(GLOB_METACHARACTERS).next()?;
        let may_match = (name_prefix.starts_with(glob_prefix) || glob_prefix.starts_with(&name_prefix))
            && (name_suffix.ends_with(glob_suffix) || glob_suffix.ends_with(&name_suffix));
        if may_match { None } else { Some(false) }
    }

    /// Returns the first of `patterns` that definitely matches `name`. If none does, the result is undecided if any
    /// pattern is.
    pub fn find_first_match<'p>(patterns: &'p [Self], name: &Symbolic<Str>) -> DecisionResult<Option<&'p Self>> {
        crate::model::find_definite_match(patterns, |pattern| pattern.matches_symbolic(name))
    }
}

impl SubnetPattern {
    /// Parses `literal` as a CIDR block if it starts with an IP address, and otherwise as a glob in which the brackets
    /// of instance keys are literal.
    pub(super) fn parse(literal: Spanned<Str>) -> ConfigResult<Self> {
        let address = literal.value.split('/').next().unwrap_or_default();
        let is_ipv4 =
            address.contains('.') && address.chars().all(|character| character.is_ascii_digit() || character == '.');
        let is_ipv6 =
            address.contains(':') && address.chars().all(|character| character.is_ascii_hexdigit() || character == ':');
        if is_ipv4 || is_ipv6 {
            return parse_cidr(&literal).map(Self::Cidr);
        }
        let mut glob_text = String::new();
        let mut remainder = literal.value.as_str();
        while let Some((prefix, suffix)) = remainder.split_once('[') {
            glob_text.extend([prefix, if starts_with_instance_key(suffix) { "\\[" } else { "[" }]);
            remainder = suffix;
        }
        glob_text.push_str(remainder);
        GlobPattern::new(&glob_text, literal, false).map(Self::Glob)
    }
}

impl std::fmt::Display for SubnetPattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Glob(pattern) => pattern.text.fmt(formatter),
            Self::Cidr(cidr) => cidr.fmt(formatter),
        }
    }
}
