//! Parses the `source` argument of a module call, so that equivalent addresses compare equal.

use std::path::{Component, Path, PathBuf};

use super::VersionRange;
use crate::source::{Str, normalize_path};

const LOCAL_PATH_PREFIXES: [&str; 5] = ["./", "../", ".\\", "..\\", "/"];
/// The hosts whose addresses Terraform treats as Git repositories without a `git::` prefix.
const GIT_SHORTHAND_HOSTS: [&str; 2] = ["github.com", "bitbucket.org"];

/// The address of a module.
#[derive(Clone, Debug, PartialEq)]
pub enum ModuleSource {
    /// A path, with `/` as the separator.
    Local(Str),
    Remote(RemoteSource),
}

/// The address of a module in a registry, a repository or an archive.
#[derive(Clone, Debug, PartialEq)]
pub struct RemoteSource {
    /// The address as it is written, without credentials and without query parameters other than `ref`.
    pub display_text: Str,
    /// In lower case: `namespace/name/system` for a registry module, and otherwise `host/path`.
    pub package: Str,
    pub is_registry: bool,
    /// The normalized path of the module in the package, which follows `//` in the address.
    pub subdirectory: Str,
    /// The `ref` query parameter, which may be a tag, a branch or a commit.
    pub git_ref: Option<Str>,
    /// The versions that the `version` argument or a version tag allows.
    pub versions: VersionRange,
}

impl ModuleSource {
    /// Parses the arguments `source` and `version` of a `module` block.
    pub fn parse(source: &str, version: Option<&str>) -> Self {
        if LOCAL_PATH_PREFIXES.iter().any(|prefix| source.starts_with(prefix)) || matches!(source, "." | "..") {
            Self::Local(source.replace('\\', "/").into())
        } else {
            Self::Remote(RemoteSource::parse(source, version))
        }
    }

    /// Returns the trailing components of the module's path that are known, or `None` if there are none.
    ///
    /// In the source of a Terragrunt unit, poolint replaces each unknown part with `*`. For `*/modules/aks`, the result
    /// is `modules/aks`.
    pub fn to_path_suffix(&self) -> Option<PathBuf> {
        let path = match self {
            Self::Local(path) => path,
            Self::Remote(remote) if remote.subdirectory.is_empty() => &remote.package,
            Self::Remote(remote) => &remote.subdirectory,
        };
        let components = Path::new(path.rsplit('*').next()?).components();
        let suffix: PathBuf = components.filter(|component| matches!(component, Component::Normal(_))).collect();
        suffix.file_name().is_some().then_some(suffix)
    }

    /// Returns the address for use in a message. It contains no credentials.
    pub fn get_display_text(&self) -> &Str {
        match self {
            Self::Local(path) => path,
            Self::Remote(remote) => &remote.display_text,
        }
    }
}

impl RemoteSource {
    fn parse(source: &str, version: Option<&str>) -> Self {
        let url = SourceUrl::parse(source);
        let (package, subdirectory) = url.location.split_once("//").unwrap_or((url.location, url.query_subdirectory));
        // The colon is that of an SCP-style address, such as `git@github.com:acme/pools.git`.
        let package = package.to_lowercase().replace(':', "/");
        let (package, subdirectory) = strip_git_suffix(package.trim_end_matches('/'), subdirectory);

        let segments: Vec<_> = package.split('/').collect();
        let is_shorthand = url.scheme.is_empty() && url.user_info.is_empty();
        let is_git_host = GIT_SHORTHAND_HOSTS.contains(&segments[0]);
        // A registry address is `namespace/name/system`, with an optional host in front.
        let has_host = segments[0].contains('.');
        let is_registry = is_shorthand && !is_git_host && segments.len() == 3 + usize::from(has_host);
        let (package, subdirectory) = if is_registry {
            (segments[segments.len() - 3..].join("/"), subdirectory.to_owned())
        } else if is_shorthand && is_git_host && segments.len() > 3 && subdirectory.is_empty() {
            // `github.com/owner/repository/subdirectory` needs no `//`.
            (segments[..3].join("/"), segments[3..].join("/"))
        } else {
            (package.to_owned(), subdirectory.to_owned())
        };
        let subdirectory = normalize_path(Path::new(subdirectory.trim_matches('/')));
        let constraint = version.or_else(|| url.git_ref.and_then(get_version_tag));
        Self {
            display_text: url.format_without_credentials().into(),
            package: package.into(),
            is_registry,
            subdirectory: subdirectory.to_string_lossy().replace('\\', "/").into(),
            git_ref: url.git_ref.map(Str::from),
            versions: constraint.map_or(VersionRange::ANY, VersionRange::parse),
        }
    }

    /// Returns the last segment of `package`.
    pub fn get_repository_name(&self) -> &str {
        self.package.rsplit('/').next().unwrap_or_default()
    }

    /// Returns `true` if `other` names the same module, at any version.
    pub fn is_same_module(&self, other: &Self) -> bool {
        self.package == other.package && self.subdirectory == other.subdirectory
    }
}

/// The parts of a remote address: `SCHEME USER_INFO LOCATION ? QUERY // QUERY_SUBDIRECTORY`. A missing part is empty.
struct SourceUrl<'s> {
    /// With its delimiters, as in `git::https://`.
    scheme: &'s str,
    /// With its trailing `@`.
    user_info: &'s str,
    /// The host and the path, including any `//subdirectory`.
    location: &'s str,
    git_ref: Option<&'s str>,
    /// Some users write the subdirectory after the query string.
    query_subdirectory: &'s str,
}

impl<'s> SourceUrl<'s> {
    fn parse(source: &'s str) -> Self {
        let (address, query) = source.split_once('?').unwrap_or((source, ""));
        let (query, query_subdirectory) = query.split_once("//").unwrap_or((query, ""));
        let git_ref = query.split('&').find_map(|parameter| parameter.strip_prefix("ref="));
        let scheme_end = ["://", "::"].iter().find_map(|delimiter| Some(address.find(delimiter)? + delimiter.len()));
        let (scheme, remainder) = address.split_at(scheme_end.unwrap_or(0));
        let host_end = remainder.find('/').unwrap_or(remainder.len());
        let (user_info, location) = remainder.split_at(remainder[..host_end].rfind('@').map_or(0, |index| index + 1));
        Self { scheme, user_info, location, git_ref, query_subdirectory }
    }

    fn format_without_credentials(&self) -> String {
        let Self { scheme, location, .. } = self;
        // A user name other than `git` is removed, because it may be an access token.
        let user_info = if self.user_info == "git@" { self.user_info } else { "" };
        match self.git_ref {
            Some(git_ref) => format!("{scheme}{user_info}{location}?ref={git_ref}"),
            None => format!("{scheme}{user_info}{location}"),
        }
    }
}

/// Returns `package` without `.git`, and `subdirectory`. If `subdirectory` is empty, a `package` such as
/// `host/pools.git/gpu` is split into `host/pools` and `gpu`.
fn strip_git_suffix<'s>(package: &'s str, subdirectory: &'s str) -> (&'s str, &'s str) {
    match package.split_once(".git/") {
        Some(repository_and_path) if subdirectory.is_empty() => repository_and_path,
        _ => (package.strip_suffix(".git").unwrap_or(package), subdirectory),
    }
}

/// Returns the tag name in `git_ref` if it may be a version. A commit hash may be all digits, and is not a version.
fn get_version_tag(git_ref: &str) -> Option<&str> {
    let tag = git_ref.trim_start_matches("refs/").trim_start_matches("tags/");
    (tag.contains('.') || tag.starts_with('v')).then_some(tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equivalent_git_sources_are_normalized() {
        let sources = [
            "git::https://github.com/Acme/Pools.git//modules/gpu?ref=v1.2.0",
            "git::https://token:x@github.com/acme/pools//modules/gpu/?depth=1&ref=1.2.0",
            "git::ssh://git@github.com/acme/pools.git//modules/gpu?ref=v1.2.0",
            "git@github.com:acme/pools.git//modules/gpu?ref=v1.2.0",
            "git::git@github.com:acme/pools.git?ref=v1.2.0//modules/gpu",
            "github.com/acme/pools/modules/gpu?ref=v1.2.0",
            "github.com/acme/pools/modules/gpu?ref=tags/1.2.0",
        ];
        for source in sources {
            let remote = RemoteSource::parse(source, None);
            assert_eq!(
                (remote.package.as_str(), remote.subdirectory.as_str()),
                ("github.com/acme/pools", "modules/gpu"),
                "{source}"
            );
            assert_eq!(remote.versions, VersionRange::parse("1.2.0"), "{source}");
            assert!(!remote.display_text.contains("token"));
        }
    }

    #[test]
    fn registry_host_is_removed() {
        for source in ["Azure/aks/azurerm", "registry.opentofu.org/Azure/aks/azurerm"] {
            let remote = RemoteSource::parse(source, Some("~> 9.4"));
            assert!(remote.is_registry, "{source}");
            assert_eq!(remote.package, "azure/aks/azurerm", "{source}");
        }
    }
}
