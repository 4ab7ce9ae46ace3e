//! Built-in module stubs: small Terraform modules that declare the same node pools and networks as public modules.
//!
//! Their code is in `rules/modules/`, and is embedded in the binary, so a run needs no `terraform init`.

mod aws;
mod azure;
mod google;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{BlockKind, Module, RemoteSource, Version, VersionRange, Workspace};
use crate::source::SourceKind;
use crate::syntax::ParsedFile;

const AWS_AND_AZURE_STUBS: &[&[ModuleStub]] = &[aws::STUBS, azure::STUBS];

/// The stub of one public module, for one range of its versions.
struct ModuleStub {
    /// Empty if the module is not in the registry.
    registry_address: &'static str,
    /// The names that its Git repository has had, without the owner, so that forks match too.
    repositories: &'static [&'static str],
    subdirectories: StubSubdirectories,
    versions: StubVersionBounds,
    files: StubFiles,
}

/// The paths in the repository that a stub replaces. The empty string is the top-level module.
type StubSubdirectories = &'static [&'static str];
/// An inclusive lower bound and an exclusive upper bound.
type StubVersionBounds = (&'static str, &'static str);
/// The path of each file, relative to `rules/modules/`, and its text.
type StubFiles = &'static [(&'static str, &'static str)];

/// Returns the [`StubFiles`] for each `$path`, which is relative to `rules/modules/`.
macro_rules! embed_files {
    ($($path:expr),* $(,)?) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/modules/", $path)))),*]
    };
}
use embed_files;

impl ModuleStub {
    /// Returns `true` if this is a stub for `source`, at any version.
    ///
    /// `source_name` is the package of a registry source, and otherwise the repository name.
    fn matches_source(&self, source: &RemoteSource, source_name: &str) -> bool {
        let names = if source.is_registry { std::slice::from_ref(&self.registry_address) } else { self.repositories };
        names.iter().any(|name| name.eq_ignore_ascii_case(source_name))
            && self.subdirectories.contains(&source.subdirectory.as_str())
    }

    fn get_version_range(&self) -> VersionRange {
        let (start, end) = self.versions;
        VersionRange {
            start: Version::parse(start).unwrap_or(VersionRange::ANY.start),
            end: Version::parse(end).unwrap_or(VersionRange::ANY.end),
        }
    }

    /// Returns the stub as a module of `workspace`. Its synthetic directory is the concatenation of its file paths.
    fn load_module<'w>(&self, workspace: &'w Workspace) -> &'w Module {
        let paths: Vec<_> = self.files.iter().map(|(path, _)| *path).collect();
        let dir = PathBuf::from(paths.join("/"));
        workspace.cache.modules.get_or_init(&dir, || {
            let files = self.files.iter().map(|(path, text)| load_stub_file(workspace, path, text)).collect();
            let mut module = Module::new(dir.clone(), SourceKind::External, files);
            module.is_stub = true;
            module
        })
    }
}

/// Returns the stub file at `path`, whose content is `text`. It is parsed once for all the stubs that share it.
fn load_stub_file(workspace: &Workspace, path: &str, text: &str) -> Arc<ParsedFile> {
    let parsed_file = workspace.cache.parsed_files.get_or_init(Path::new(path), || {
        let source = workspace.sources.add_file(path.into(), text.into(), SourceKind::External);
        Arc::new(ParsedFile::parse_hcl(source))
    });
    Arc::clone(parsed_file)
}

fn iter_all_stubs() -> impl DoubleEndedIterator<Item = &'static ModuleStub> {
    AWS_AND_AZURE_STUBS.iter().chain(google::STUB_GROUPS).copied().flatten()
}

/// Returns the stubs for `source`, in increasing order of version.
fn iter_stubs_for_source(source: &RemoteSource) -> impl DoubleEndedIterator<Item = &'static ModuleStub> {
    let source_name = if source.is_registry { source.package.as_str() } else { source.get_repository_name() };
    iter_all_stubs().filter(move |stub| stub.matches_source(source, source_name))
}

/// Returns the stub for the newest version that `source` allows, which is the version that Terraform selects.
///
/// If `source.versions` has no upper bound, the module call may have been written for an older release. The result is
/// then the stub that declares the most of `argument_names` as variables. In a tie, the newest stub wins.
pub(super) fn find_matching_stub<'w>(
    workspace: &'w Workspace,
    source: &RemoteSource,
    argument_names: &[&str],
) -> Option<&'w Module> {
    let mut modules_newest_first = iter_stubs_for_source(source)
        .rev()
        .filter(|stub| !stub.get_version_range().intersect_with(source.versions).is_empty())
        .map(|stub| stub.load_module(workspace));
    if source.versions.end < VersionRange::ANY.end {
        return modules_newest_first.next();
    }
    modules_newest_first.min_by_key(|module| {
        argument_names.iter().filter(|name| !module.has_declaration(BlockKind::Variable, name)).count()
    })
}

/// Returns the newest stub for `source`, if `source` allows only later versions than that stub covers.
pub(super) fn find_outdated_stub<'w>(workspace: &'w Workspace, source: &RemoteSource) -> Option<&'w Module> {
    let newest_stub = iter_stubs_for_source(source).next_back()?;
    (source.versions.start >= newest_stub.get_version_range().end).then(|| newest_stub.load_module(workspace))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Block, Expr};

    fn assert_no_duplicate_declaration(module: &Module, block: &Block) {
        let kind = BlockKind::from_keyword(&block.kind).unwrap();
        let mut names = vec![&block.labels[0]];
        if kind == BlockKind::Local {
            names.extend(block.body().unwrap().attributes.iter().map(|local| &local.name));
        }
        for name in names {
            let duplicate = module.find_duplicate_declaration(kind, name, &block.labels[1]);
            assert_eq!(duplicate, None, "{name} in {:?}", module.dir);
        }
    }

    #[test]
    fn every_stub_parses_and_declares_each_name_once() {
        let workspace = Workspace::default();
        for stub in iter_all_stubs() {
            assert!(!stub.get_version_range().is_empty());
            let module = stub.load_module(&workspace);
            for file in &module.files {
                assert_eq!(file.get_first_error(), None, "{:?}", file.source.path);
                for block in &file.body.blocks {
                    assert!(block.body().is_some(), "{:?}", file.source.path);
                    block.visit_expressions(&mut |expr: &Expr| {
                        assert_eq!(expr.as_error(), None, "{:?}", file.source.path);
                    });
                    assert_no_duplicate_declaration(module, block);
                }
            }
        }
    }
}
