//! Loads the fixture cases under `fixtures/cases`. The README there describes their format.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use poolint::testing::format_relative_path;
use regex::Regex;
use walkdir::WalkDir;

use super::{TestRepository, get_fixture_path};

/// Matches a trailing comment such as `# expect: cidr-overlap`. Captures its kind, its rules and any carriage return.
static ANNOTATION_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[ \t]*# (expect|expect-primary|expect-warning|allow): ([a-z0-9, -]+?)[ \t]*(\r?)$").unwrap()
});

/// The files of a fixture directory, and the findings that their annotations expect.
#[derive(Clone, Default)]
pub(crate) struct Case {
    /// The relative path of the directory, such as `aks/pool-names`.
    pub name: String,
    /// The relative path and content of each file, with the annotations removed.
    pub files: Vec<(String, String)>,
    pub expected_findings: Vec<ExpectedFinding>,
    /// The rules of `# allow:` annotations, whose findings are tolerated anywhere in the case.
    pub allowed_rules: Vec<String>,
}

/// One rule of an `# expect:`, `# expect-primary:` or `# expect-warning:` annotation.
#[derive(Clone, Debug)]
#[allow(dead_code, reason = "only the `cases` binary reads the location and severity")]
pub(crate) struct ExpectedFinding {
    /// A rule name or a check id.
    pub rule: String,
    pub file: String,
    /// The one-based line of the annotation.
    pub line: u64,
    /// Whether `line` must be the primary location of the finding. Otherwise it may also be a related location.
    pub must_be_primary: bool,
    pub must_be_warning: bool,
}

/// Returns every case under `fixtures/cases`, sorted by path.
pub(crate) fn load_cases() -> Vec<Case> {
    let entries = WalkDir::new(get_fixture_path("cases")).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_name() == "CASE").map(|entry| Case::from_settings_file(entry.path())).collect()
}

impl Case {
    /// Loads the case whose `CASE` file is at the absolute `path`.
    pub(crate) fn from_settings_file(path: &Path) -> Self {
        Self::from_directory(path.parent().unwrap(), &get_fixture_path("cases"))
    }

    /// Loads the files under `dir`. The name of the case is the path of `dir` relative to `base_dir`.
    pub(crate) fn from_directory(dir: &Path, base_dir: &Path) -> Self {
        let mut case = Self { name: format_relative_path(dir, base_dir), ..Self::default() };
        for entry in WalkDir::new(dir).sort_by_file_name().into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() && entry.file_name() != "CASE" {
                case.add_file(format_relative_path(entry.path(), dir), &fs::read_to_string(entry.path()).unwrap());
            }
        }
        case
    }

    /// Records the annotations in `content`, and adds the file at `path` without them.
    fn add_file(&mut self, path: String, content: &str) {
        let mut stripped_lines = Vec::new();
        for (line_number, line) in (1..).zip(content.split('\n')) {
            if let Some(captures) = ANNOTATION_PATTERN.captures(line) {
                let (_, [kind, rules, _]) = captures.extract();
                for rule in rules.split(',').map(|rule| rule.trim().to_owned()) {
                    match kind {
                        "allow" => self.allowed_rules.push(rule),
                        _ => self.expected_findings.push(ExpectedFinding {
                            rule,
                            file: path.clone(),
                            line: line_number,
                            must_be_primary: kind == "expect-primary",
                            must_be_warning: kind == "expect-warning",
                        }),
                    }
                }
            }
            stripped_lines.push(ANNOTATION_PATTERN.replace(line, "$3"));
        }
        self.files.push((path, stripped_lines.join("\n")));
    }

    /// Creates a repository with the files of this case.
    pub(crate) fn create_repository(&self) -> TestRepository {
        let files: Vec<_> = self.files.iter().map(|(path, content)| (path.as_str(), content)).collect();
        TestRepository::with_files(&files)
    }
}
