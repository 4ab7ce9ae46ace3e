//! The option that selects which child modules a model includes.

/// The module calls that are followed when a model is built.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ModuleTraversal {
    /// Every call. This is the mode for a root module.
    AllCalls,
    /// Only calls to modules outside the user's code. This is the mode for a child module that is checked by itself,
    /// since the user's modules that it calls are also checked by themselves.
    ExternalCalls,
}
