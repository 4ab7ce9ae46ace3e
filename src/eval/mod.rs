//! Evaluates one root module in one environment. Evaluation is lazy, and each named value is computed once.
//!
//! An error in a local value, a variable, an output or an argument is recorded as an [`EvalDiagnostic`] and makes that
//! value unknown, so evaluation always continues.

mod blocks;
mod branches;
mod cache;
mod digest;
mod error;
mod expansion;
mod expr;
mod fallibility;
mod functions;
mod iteration;
mod legacy;
mod limits;
mod loops;
mod memo;
mod meta_arguments;
mod modules;
mod operators;
mod placeholders;
mod provider;
mod reachability;
mod reference;
mod resources;
mod scope;
mod sensitive;
mod template;
mod terragrunt;
#[cfg(test)]
mod tests;
mod traversal;
mod type_expr;
mod unit_inputs;
mod unreadable_files;
mod unused_iterators;
mod variables;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{Span, Str, format_relative_path};
use crate::syntax::Expr;
use crate::value::{
    EvalDiagnostic, ModuleId, Origin, ResourceId, SymbolId, Type, Unknown, UnknownKind, UnknownReason, Value,
};
use crate::workspace::{Environment, Module, ModuleResolver, Project, Workspace, is_sample_path};

pub(crate) use blocks::BlockInstance;
pub(crate) use digest::{ArgumentAddress, ArgumentDigest, ArgumentDigests};
pub(crate) use error::EvalError;
pub(crate) use expansion::InstanceInfo;
pub(crate) use functions::iter_function_names;
pub(crate) use modules::{ModuleInstance, UnresolvedCall};
pub(crate) use resources::Resource;
pub(crate) use scope::EvalScope;
pub(crate) use terragrunt::evaluate_terragrunt_units;
pub(crate) use unreadable_files::{FileError, UnreadableFile};
pub(crate) use unused_iterators::find_unused_iterators;

use fallibility::Fallibility;
use memo::Memo;

/// The result of an evaluation step, by default a [`Value`].
pub(crate) type EvalResult<T = Value> = Result<T, EvalError>;

/// The evaluation state of one root module in one environment. `'w` is the lifetime of the [`Workspace`].
pub(crate) struct Evaluator<'w> {
    project: &'w Project,
    resolver: ModuleResolver<'w>,
    /// The source of the root module's variable values. `None` makes all of them unknown.
    environment: Option<&'w Environment>,
    /// The module instances created so far, indexed by [`ModuleId`].
    modules: FrozenVec<Box<ModuleInstance<'w>>>,
    /// The resource instances created so far, indexed by [`ResourceId`].
    resources: FrozenVec<Box<Resource<'w>>>,
    /// The data source attributes that poolint computes itself, such as `documents` of `kubectl_file_documents`.
    data_source_attribute_cache: Memo<(ResourceId, Str)>,
    /// The type constraints evaluated so far, by the span of the `type` expression.
    type_cache: RefCell<FxHashMap<Span, Type>>,
    diagnostics: RefCell<Vec<EvalDiagnostic>>,
    /// The paths that functions such as `file()` have accessed.
    files_read: RefCell<Vec<PathBuf>>,
    /// Whether the expression being evaluated can fail once its unknown operands are known.
    fallibility: Cell<Fallibility>,
    budget: limits::Budget,
    /// Whether `diagnostics` has received the error for an exhausted `budget`.
    has_reported_exhaustion: Cell<bool>,
    /// The regular expressions whose compilation has been charged to `budget`.
    seen_regex_patterns: RefCell<FxHashSet<Str>>,
    /// For a block with an unknown `count` or `for_each`, one representative instance is evaluated instead of all real
    /// ones. This maps the id of that instance to the id of the first key that the code indexed the block with, such as
    /// the `0` of `aws_subnet.nodes[0]`.
    representative_keys: RefCell<FxHashMap<SymbolId, SymbolId>>,
    cache: cache::ResultCache,
    /// Whether the root module's path marks it as a sample that users copy and fill in.
    is_sample_root: bool,
    /// Set if the evaluated code is Terragrunt's, and not Terraform's.
    terragrunt: Option<terragrunt::Dialect<'w>>,
}

impl<'w> Evaluator<'w> {
    /// The id of the root module's instance.
    pub(crate) const ROOT: ModuleId = ModuleId(0);

    /// Creates an evaluator for `root_module` of `project`. Without an `environment`, every root variable is unknown.
    pub(crate) fn new(
        workspace: &'w Workspace,
        project: &'w Project,
        root_module: &'w Module,
        environment: Option<&'w Environment>,
    ) -> Self {
        let modules = FrozenVec::new();
        modules.push(Box::new(ModuleInstance::new_top_level(Self::ROOT, root_module)));
        Self {
            project,
            resolver: ModuleResolver::new(workspace, &project.discovery_settings, &root_module.dir),
            environment,
            modules,
            resources: FrozenVec::new(),
            data_source_attribute_cache: Memo::default(),
            type_cache: RefCell::default(),
            diagnostics: RefCell::default(),
            files_read: RefCell::default(),
            fallibility: Cell::default(),
            budget: limits::Budget::default(),
            has_reported_exhaustion: Cell::default(),
            seen_regex_patterns: RefCell::default(),
            representative_keys: RefCell::default(),
            cache: cache::ResultCache::default(),
            is_sample_root: is_sample_path(&format_relative_path(root_module.get_root_dir(), &project.repository_root)),
            terragrunt: None,
        }
    }

    /// Returns the workspace that holds the source files.
    pub(crate) fn workspace(&self) -> &'w Workspace {
        self.resolver.workspace
    }

    /// Returns the project that contains the root module.
    pub(crate) fn project(&self) -> &'w Project {
        self.project
    }

    /// Returns the resolver for the `source` of module calls.
    pub(crate) fn resolver(&self) -> &ModuleResolver<'w> {
        &self.resolver
    }

    /// Returns the environment that sets the root module's variables, or `None` if they are all unknown.
    pub(crate) fn environment(&self) -> Option<&'w Environment> {
        self.environment
    }

    /// Charges the budget for modeling and checking `resource`. Returns `false` if the budget is exhausted.
    pub(crate) fn try_consume_resource_check_steps(&self, resource: &Resource) -> bool {
        match self.budget.consume_steps(limits::STEPS_PER_RESOURCE_CHECK, resource.block.header_span) {
            Ok(()) => true,
            Err(error) => {
                self.report_error_as_unknown(error, &resource.block.scope);
                false
            }
        }
    }

    /// Removes and returns the diagnostics recorded so far.
    pub(crate) fn take_diagnostics(&self) -> Vec<EvalDiagnostic> {
        self.report_budget_exhaustion();
        self.diagnostics.take()
    }

    /// Returns a copy of the diagnostics recorded so far.
    pub(crate) fn list_diagnostics(&self) -> Vec<EvalDiagnostic> {
        self.diagnostics.borrow().clone()
    }

    /// Removes and returns the files and directories that functions such as `file()` have accessed so far.
    pub(crate) fn take_files_read(&self) -> Vec<PathBuf> {
        self.files_read.take()
    }

    /// Returns a copy of the paths that [`Self::take_files_read`] would return.
    pub(crate) fn list_files_read(&self) -> Vec<PathBuf> {
        self.files_read.borrow().clone()
    }

    fn get_root_module(&self) -> &'w Module {
        self.get_module(Self::ROOT).module
    }

    fn format_root_relative_path(&self, path: &Path) -> String {
        format_relative_path(path, &self.get_root_module().dir)
    }

    fn report_diagnostic(&self, diagnostic: EvalDiagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    /// Evaluates `expr`, the definition of a named value or an argument, and reports an error as a diagnostic.
    ///
    /// `try(local.a, 1)` does not catch an error in the definition of `local.a`. So whether `expr` can fail is not
    /// recorded for the expression that refers to it.
    fn evaluate_or_unknown(&self, expr: &Expr, scope: &EvalScope) -> Value {
        let (result, _) = self.try_evaluate(expr, scope);
        result.unwrap_or_else(|error| self.report_error_as_unknown(error, scope))
    }
}

/// Returns an unknown at `span` with a new symbol id, so that it is provably equal only to itself.
fn make_unique_unknown(kind: UnknownKind, name: impl Into<Str>, span: Span) -> Value {
    Value::new(Unknown::new_unique(UnknownReason::new(kind, name)), Origin::from_span(span))
}
