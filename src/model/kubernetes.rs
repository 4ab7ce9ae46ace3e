//! The syntax that Kubernetes accepts for the keys and values of labels and taints, and well-known key domains.

use ecow::eco_format;

use crate::descriptors::Constraint;
use crate::descriptors::constraints::common;
use crate::source::Str;

const MAX_NAME_LENGTH: usize = 63;
const MAX_PREFIX_LENGTH: usize = 253;

/// An error in a single value, such as an invalid character in a name.
#[derive(Clone, Debug, PartialEq)]
pub struct ValidationError {
    pub constraint: &'static Constraint,
    /// The part of a message that follows the invalid value, such as "contains a space".
    pub message: Str,
    pub help: Str,
}

impl ValidationError {
    /// Returns a violation of `constraint`, described by `message` and `help`.
    pub fn new(constraint: &'static Constraint, message: impl Into<Str>, help: impl Into<Str>) -> Self {
        Self { constraint, message: message.into(), help: help.into() }
    }
}

/// Returns the phrase that names `character` in a message.
pub(super) fn describe_character(character: char) -> Str {
    match character {
        ' ' => "a space".into(),
        'A'..='Z' => eco_format!("the uppercase letter `{character}`"),
        _ => eco_format!("`{}`", character.escape_debug()),
    }
}

/// Returns the syntax error in `name`, which is a label value or the part of a key after its prefix.
fn find_name_error(name: &str) -> Option<Str> {
    let is_alphanumeric = |character: char| character.is_ascii_alphanumeric();
    match name.chars().find(|&character| !is_alphanumeric(character) && !"-_.".contains(character)) {
        Some(invalid_char) => Some(eco_format!("contains {}", describe_character(invalid_char))),
        None if name.len() > MAX_NAME_LENGTH => {
            Some(eco_format!("has {} characters, which exceeds the limit of {MAX_NAME_LENGTH}", name.len()))
        }
        None if !name.starts_with(is_alphanumeric) || !name.ends_with(is_alphanumeric) => {
            Some("does not begin and end with a letter or a digit".into())
        }
        None => None,
    }
}

/// Returns the syntax error of a label or taint `value`, as a violation of `constraint`.
pub(crate) fn validate_value_syntax(constraint: &'static Constraint, value: &str) -> Option<ValidationError> {
    let help = "use at most 63 letters, digits, `-`, `_` and `.`, with a letter or a digit at each end";
    if value.is_empty() {
        return None;
    }
    Some(ValidationError::new(constraint, find_name_error(value)?, help))
}

/// Returns the syntax error of a label or taint `key`, as a violation of `constraint`.
pub(crate) fn validate_key_syntax(constraint: &'static Constraint, key: &str) -> Option<ValidationError> {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_dns_label = |part: &str| {
        let has_valid_chars = part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        has_valid_chars && !part.is_empty() && !part.starts_with('-') && !part.ends_with('-')
    };
    let message = match prefix {
        Some(prefix) if prefix.len() > MAX_PREFIX_LENGTH || !prefix.split('.').all(is_dns_label) => {
            "has a prefix that is not a lowercase DNS subdomain".into()
        }
        _ if name.is_empty() => "has an empty name".into(),
        _ if name.contains('/') => "contains more than one `/`".into(),
        _ => find_name_error(name)?,
    };
    Some(ValidationError::new(
        constraint,
        message,
        "use the form `name` or `example.com/name`, where the name is at most 63 letters, digits, `-`, `_` and `.`",
    ))
}

/// Returns `true` if the prefix of `key` is `domain` or one of its subdomains.
pub(crate) fn is_in_domain(key: &str, domain: &str) -> bool {
    let subdomain = key.split_once('/').and_then(|(prefix, _)| prefix.strip_suffix(domain));
    subdomain.is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

/// Returns `true` if the prefix of `key` belongs to a cloud, a hardware vendor or an add-on.
pub(crate) fn is_vendor_key(key: &str) -> bool {
    const VENDOR_DOMAINS: [&str; 10] = [
        "nvidia.com",
        "amd.com",
        "intel.com",
        "habana.ai",
        "google.com",
        "gke.io",
        "amazon.com",
        "amazonaws.com",
        "azure.com",
        "cilium.io",
    ];
    VENDOR_DOMAINS.iter().any(|vendor| is_in_domain(key, vendor))
}

/// Returns `true` if `key` is that of a taint which an agent removes when the node is ready.
pub(crate) fn is_startup_taint(key: &str) -> bool {
    const STARTUP_TAINT_NAMES: [&str; 3] = ["agent-not-ready", "not-ready", "uninitialized"];
    const STARTUP_TAINT_PREFIXES: [&str; 3] = [
        "startup-taint.cluster-autoscaler.kubernetes.io",
        "ignore-taint.cluster-autoscaler.kubernetes.io",
        "readiness.k8s.io",
    ];
    key.split_once('/')
        .is_some_and(|(prefix, name)| STARTUP_TAINT_NAMES.contains(&name) || STARTUP_TAINT_PREFIXES.contains(&prefix))
}

/// Returns the error for a label `key` that the kubelet rejects in `--node-labels`.
pub(crate) fn check_kubelet_label(key: &str) -> Option<ValidationError> {
    const ALLOWED_KEYS: [&str; 10] = [
        "kubernetes.io/hostname",
        "kubernetes.io/os",
        "kubernetes.io/arch",
        "beta.kubernetes.io/os",
        "beta.kubernetes.io/arch",
        "beta.kubernetes.io/instance-type",
        "topology.kubernetes.io/zone",
        "topology.kubernetes.io/region",
        "failure-domain.beta.kubernetes.io/zone",
        "failure-domain.beta.kubernetes.io/region",
    ];
    if ALLOWED_KEYS.contains(&key)
        || is_in_domain(key, "node.kubernetes.io")
        || is_in_domain(key, "kubelet.kubernetes.io")
    {
        return None;
    }
    let domain = ["kubernetes.io", "k8s.io"].into_iter().find(|domain| is_in_domain(key, domain))?;
    Some(ValidationError::new(
        &common::KUBELET_LABEL_DOMAIN,
        eco_format!("is in the `{domain}` namespace, which the kubelet rejects in `--node-labels`"),
        "use your own domain as the prefix, or `node.kubernetes.io/`",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_follow_the_kubernetes_grammar() {
        for valid_key in ["a", "A_b.c-1", "example.com/x", &"x".repeat(63), &format!("a.io/{}", "x".repeat(63))] {
            assert_eq!(validate_key_syntax(&common::LABEL_KEY_SYNTAX, valid_key), None, "{valid_key}");
        }
        for invalid_key in
            ["", "a/", "/a", "a/b/c", "Example.com/x", "a_b.com/x", "a..b/x", "-a", "a b", "é", &"x".repeat(64)]
        {
            assert!(validate_key_syntax(&common::LABEL_KEY_SYNTAX, invalid_key).is_some(), "{invalid_key}");
        }
    }

    #[test]
    fn reserved_domain_must_match_complete_dns_labels() {
        assert!(check_kubelet_label("node-role.kubernetes.io/worker").is_some());
        for key in
            ["notkubernetes.io/x", "cluster.x-k8s.io/x", "a.node.kubernetes.io/x", "kubernetes.io", "kubernetes.io/os"]
        {
            assert_eq!(check_kubelet_label(key), None, "{key}");
        }
    }
}
