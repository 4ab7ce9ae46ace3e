//! Detects why a var file fails to parse when the cause is not a syntax error, for example because the file is
//! encrypted or is a template.

use std::fmt;

use crate::source::{SourceFile, Str, detect_wide_encoding};
use crate::syntax::{Attribute, ExprKind, ParsedFile};

/// The first bytes of each encrypted format, and the name of its tool.
const ENCRYPTION_SIGNATURES: [(&str, &str); 8] = [
    ("\0GITCRYPT", "git-crypt"),
    ("$ANSIBLE_VAULT", "Ansible Vault"),
    ("age-encryption.org/", "age"),
    ("-----BEGIN AGE ENCRYPTED FILE", "age"),
    ("-----BEGIN PGP MESSAGE", "GnuPG"),
    ("# STRONGBOX ENCRYPTED", "Strongbox"),
    ("Salted__", "OpenSSL"),
    // `Salted__` in Base64.
    ("U2FsdGVkX1", "transcrypt or OpenSSL"),
];
/// The start of each value that SOPS has encrypted.
const SOPS_VALUE_PREFIX: &str = "ENC[AES256_GCM,";
const SOPS_METADATA_KEY: &str = "sops";
const LFS_POINTER_PREFIX: &[u8] = b"version https://git-lfs";
/// Shorter text in the Base64 alphabet is more likely an incomplete assignment than ciphertext.
const MIN_BASE64_LINE_LENGTH: usize = 44;
/// How many leading bytes are searched for a control character.
const BINARY_SAMPLE_BYTES: usize = 512;

/// Why the values of a var file are unknown, although it has no syntax error for the user to fix.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum UnreadableCause {
    /// The file is encrypted or binary. Holds the name of the encryption tool, if the format is recognized.
    Encrypted(Option<&'static str>),
    /// The file has template syntax, and is rendered before Terraform reads it.
    Template,
    /// The content is stored in Git LFS, and was not downloaded.
    LfsPointer,
    /// Terragrunt 0.18 and earlier kept its settings in `terraform.tfvars`, in Terraform 0.11 syntax.
    LegacyTerragrunt,
    /// The file could not be read. Holds the error message.
    Io(Str),
}

impl UnreadableCause {
    /// Encryption with SOPS.
    pub(crate) const SOPS: Self = Self::Encrypted(Some("SOPS"));

    /// Returns why `parsed_file` cannot be parsed, or `None` if it parses or has an ordinary syntax error.
    pub(crate) fn from_parsed_file(parsed_file: &ParsedFile) -> Option<Self> {
        let error = parsed_file.get_first_error().filter(|error| !error.exceeds_limit)?;
        let source = &parsed_file.source;
        if source.bytes.is_empty() {
            return Some(Self::Io(error.message.clone()));
        }
        let content = source.bytes[source.get_offset_after_bom()..].trim_ascii();
        // A signature may follow comments, or be a comment itself.
        let content_after_comments = &source.bytes[find_first_code_offset(source)..];
        let has_prefix = |prefix: &str| {
            content.starts_with(prefix.as_bytes()) || content_after_comments.starts_with(prefix.as_bytes())
        };
        let signature = ENCRYPTION_SIGNATURES.iter().find(|(prefix, _)| has_prefix(prefix));
        match signature {
            Some((_, tool)) => Some(Self::Encrypted(Some(tool))),
            // UTF-16 resembles binary data, but is a syntax error that the user can fix.
            None if detect_wide_encoding(&source.bytes).is_some() => None,
            None if memchr::memmem::find(content, SOPS_VALUE_PREFIX.as_bytes()).is_some() => Some(Self::SOPS),
            None if is_binary(content) || is_base64(content) => Some(Self::Encrypted(None)),
            None if content.starts_with(LFS_POINTER_PREFIX) => Some(Self::LfsPointer),
            None if content.split(|byte| *byte == b'\n').any(is_terragrunt_assignment) => Some(Self::LegacyTerragrunt),
            None if parsed_file.get_template_syntax().is_some() => Some(Self::Template),
            None => None,
        }
    }
}

/// Formats the end of a sentence that starts with "the var file `PATH`".
impl fmt::Display for UnreadableCause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Encrypted(Some(tool)) => write!(formatter, "is encrypted with {tool}"),
            Self::Encrypted(None) => write!(formatter, "is encrypted or binary, or is not UTF-8"),
            Self::Template => write!(formatter, "is a template"),
            Self::LfsPointer => write!(formatter, "is a Git LFS pointer"),
            Self::LegacyTerragrunt => write!(formatter, "is a Terragrunt configuration in Terraform 0.11 syntax"),
            Self::Io(message) => write!(formatter, "was not loaded ({message})"),
        }
    }
}

/// Returns the offset of the first line of `file` that is neither blank nor a line comment.
pub(crate) fn find_first_code_offset(file: &SourceFile) -> usize {
    let is_trivia = |line: &&[u8]| matches!(line.trim_ascii_start(), [] | [b'#', ..] | [b'/', b'/', ..]);
    let lines = file.bytes[file.get_offset_after_bom()..].split_inclusive(|byte| *byte == b'\n');
    file.get_offset_after_bom() + lines.take_while(is_trivia).map(<[u8]>::len).sum::<usize>()
}

/// Returns `true` if `line` starts with `terragrunt =`.
fn is_terragrunt_assignment(line: &[u8]) -> bool {
    line.strip_prefix(b"terragrunt").is_some_and(|remainder| remainder.trim_ascii_start().starts_with(b"="))
}

fn is_binary(content: &[u8]) -> bool {
    content.iter().take(BINARY_SAMPLE_BYTES).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

fn is_base64(content: &[u8]) -> bool {
    let is_base64_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(byte);
    content.iter().take_while(|byte| !byte.is_ascii_whitespace()).count() >= MIN_BASE64_LINE_LENGTH
        && content.iter().all(is_base64_byte)
}

/// Returns `true` if `attribute` is the metadata that SOPS adds to a JSON file, and so not a variable.
pub(super) fn is_sops_metadata(attribute: &Attribute) -> bool {
    attribute.name == SOPS_METADATA_KEY && has_sops_ciphertext(attribute)
}

/// Returns the attributes of a JSON `parsed_file` in which SOPS has encrypted a value.
pub(crate) fn iter_sops_attributes(parsed_file: &ParsedFile) -> impl Iterator<Item = &Attribute> {
    let attributes = &parsed_file.body.attributes;
    let is_sops_file = attributes.iter().any(is_sops_metadata);
    let candidates = if is_sops_file { attributes.as_slice() } else { &[] };
    candidates.iter().filter(|attribute| attribute.name != SOPS_METADATA_KEY && has_sops_ciphertext(attribute))
}

fn has_sops_ciphertext(attribute: &Attribute) -> bool {
    let mut has_ciphertext = false;
    attribute.value().visit_expressions(&mut |expr| {
        has_ciphertext |= matches!(&expr.kind, ExprKind::String(text) if text.starts_with(SOPS_VALUE_PREFIX));
    });
    has_ciphertext
}
