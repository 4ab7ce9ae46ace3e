//! Lexical scopes: the module of an expression, and bindings such as `each`, `count` and loop variables.

use std::rc::Rc;

use crate::source::Str;
use crate::value::{ModuleId, Value};

/// The context in which an expression resolves its references.
#[derive(Clone)]
pub(crate) struct EvalScope {
    /// The module instance whose variables, local values and resources are visible.
    pub module: ModuleId,
    /// Whether the expression is in a block instance whose existence depends on an unknown.
    pub(super) may_not_exist: bool,
    /// Whether only `bindings` are visible, as in a template file or a var file.
    pub(super) is_isolated: bool,
    /// The innermost binding.
    bindings: Option<Rc<ScopeBinding>>,
}

/// A node in the linked list of bindings.
struct ScopeBinding {
    name: Str,
    value: Value,
    outer: Option<Rc<ScopeBinding>>,
}

impl EvalScope {
    /// Creates the top-level scope of `module`, which has no bindings.
    pub(crate) fn new(module: ModuleId) -> Self {
        Self { module, may_not_exist: false, is_isolated: false, bindings: None }
    }

    /// Returns a scope in which no name is visible until [`Self::with_binding`] adds one.
    pub(crate) fn without_visible_names(&self) -> Self {
        Self { is_isolated: true, bindings: None, ..*self }
    }

    /// Returns a nested scope in which `name` refers to `value`.
    pub(crate) fn with_binding(&self, name: impl Into<Str>, value: Value) -> Self {
        let binding = ScopeBinding { name: name.into(), value, outer: self.bindings.clone() };
        Self { bindings: Some(Rc::new(binding)), ..*self }
    }

    /// Returns the scope of a block instance that exists if the boolean `presence` is true.
    pub(super) fn with_presence(&self, presence: &Value) -> Self {
        Self { may_not_exist: self.may_not_exist || presence.as_bool().is_none(), ..self.clone() }
    }

    /// Returns `true` if module code is evaluated repeatedly in this scope, as in a `count` block or a `for`.
    pub(super) fn is_repeated(&self) -> bool {
        self.bindings.is_some() && !self.is_isolated
    }

    /// Returns the value of the innermost binding of `name`.
    pub(super) fn find_binding(&self, name: &str) -> Option<&Value> {
        let mut bindings = std::iter::successors(self.bindings.as_deref(), |binding| binding.outer.as_deref());
        bindings.find(|binding| binding.name == name).map(|binding| &binding.value)
    }
}
