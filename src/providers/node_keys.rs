//! Infers whether a key that a module ignores, such as a misspelled `max_podz`, was meant to configure nodes.
//!
//! No schema describes such a key, so the result depends on the words in its name.

use crate::suggest::find_closest_match;

/// The words of the node pool arguments of the AKS, EKS and GKE providers and their public modules, in the singular.
const NODE_WORDS: &[&str] = &[
    "accelerator",
    "ami",
    "arch",
    "architecture",
    "autoscale",
    "autoscaler",
    "autoscaling",
    "az",
    "boot",
    "bootstrap",
    "capacity",
    "cidr",
    "cloudinit",
    "confidential",
    "containerd",
    "count",
    "cpu",
    "critical",
    "desired",
    "device",
    "disk",
    "drain",
    "ebs",
    "efa",
    "enclave",
    "encrypted",
    "encryption",
    "ephemeral",
    "eviction",
    "fips",
    "gcfs",
    "gpu",
    "gvnic",
    "iam",
    "image",
    "instance",
    "interface",
    "iops",
    "ip",
    "kernel",
    "kms",
    "kubelet",
    "kubernetes",
    "label",
    "launch",
    "linux",
    "location",
    "machine",
    "management",
    "max",
    "maximum",
    "memory",
    "metadata",
    "min",
    "minimum",
    "mode",
    "monitoring",
    "network",
    "node",
    "nodepool",
    "oauth",
    "os",
    "placement",
    "pod",
    "pool",
    "preemptible",
    "priority",
    "processes",
    "range",
    "rebalance",
    "remote",
    "repair",
    "replica",
    "reservation",
    "runtime",
    "sandbox",
    "scale",
    "scaling",
    "schedule",
    "security",
    "shielded",
    "size",
    "sku",
    "spot",
    "ssd",
    "ssh",
    "storage",
    "strategy",
    "subnet",
    "subnetwork",
    "surge",
    "sysctl",
    "tag",
    "taint",
    "tenancy",
    "throughput",
    "tpu",
    "type",
    "unavailable",
    "update",
    "upgrade",
    "userdata",
    "version",
    "vm",
    "volume",
    "windows",
    "worker",
    "zone",
];
/// Keys that configure nodes although none of their words is specific to nodes.
const NODE_KEYS: [&str; 6] = ["name", "name_prefix", "create", "enabled", "key_name", "service_account"];
/// A key with one of these words only documents a node pool.
const DOCUMENTATION_WORDS: [&str; 7] = ["description", "comment", "note", "doc", "owner", "contact", "display"];
/// A key with one of these suffixes tags a security group or an IAM role, not a node.
const NON_NODE_TAG_SUFFIXES: [&str; 2] = ["security_group_tags", "role_tags"];
/// The minimum length of a word that is checked for typos. Shorter words are within one edit of unrelated words.
const MIN_FUZZY_MATCH_BYTES: usize = 6;

/// Returns `true` if the ignored `key` would change a node if a module read it.
///
/// `suggestion` is the valid key that was probably intended. A valid key is assumed to affect nodes unless it contains
/// one of `DOCUMENTATION_WORDS`.
pub(super) fn affects_nodes(key: &str, suggestion: Option<&str>) -> bool {
    is_node_key(key) || suggestion.is_some_and(|suggestion| !has_documentation_word(&split_key_words(suggestion)))
}

/// Returns `true` if `key` is the name of a node setting, or a misspelling of one.
fn is_node_key(key: &str) -> bool {
    let words = split_key_words(key);
    if has_documentation_word(&words) || NON_NODE_TAG_SUFFIXES.iter().any(|suffix| key.ends_with(suffix)) {
        return false;
    }
    words.iter().any(|word| is_node_word(word))
        || NODE_KEYS.contains(&words.join("_").as_str())
        || key.contains("user_data")
}

fn is_node_word(word: &str) -> bool {
    let is_typo = |word: &str| find_closest_match(word, NODE_WORDS.iter().copied()).is_some();
    contains_word_or_singular(NODE_WORDS, word)
        || (word.len() >= MIN_FUZZY_MATCH_BYTES && (is_typo(word) || is_typo(word.trim_end_matches('s'))))
}

fn has_documentation_word(words: &[String]) -> bool {
    words.iter().any(|word| contains_word_or_singular(&DOCUMENTATION_WORDS, word))
}

fn contains_word_or_singular(list: &[&str], word: &str) -> bool {
    list.contains(&word) || word.strip_suffix('s').is_some_and(|singular| list.contains(&singular))
}

/// Splits a snake-case, kebab-case or camel-case `key` into lowercase words.
fn split_key_words(key: &str) -> Vec<String> {
    let is_same_word = |previous: &u8, next: &u8| {
        previous.is_ascii_alphanumeric()
            && next.is_ascii_alphanumeric()
            && !(previous.is_ascii_lowercase() && next.is_ascii_uppercase())
    };
    key.as_bytes()
        .chunk_by(is_same_word)
        .filter(|word| word[0].is_ascii_alphanumeric())
        .map(|word| String::from_utf8_lossy(word).to_lowercase())
        .collect()
}
