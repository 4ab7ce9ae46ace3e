//! A thread-safe map that computes one value for each path.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use elsa::sync::FrozenMap;

/// A cache of values by normalized path. Keys are bytes, which hash much faster than the components of a `Path`.
pub(crate) struct PathCache<T>(FrozenMap<OsString, Box<OnceLock<T>>>);

impl<T> Default for PathCache<T> {
    fn default() -> Self {
        Self(FrozenMap::new())
    }
}

impl<T> PathCache<T> {
    /// Returns the value for `path`, if it has been computed.
    pub(crate) fn get(&self, path: &Path) -> Option<&T> {
        self.0.get(path.as_os_str())?.get()
    }

    /// Removes the entries for which `predicate` returns `false`.
    pub(crate) fn retain(&mut self, predicate: impl Fn(&Path, &T) -> bool) {
        self.0.as_mut().retain(|path, cell| cell.get().is_some_and(|value| predicate(Path::new(path), value)));
    }

    /// Returns the value for `path`, calling `compute_value` on first use.
    ///
    /// `compute_value` must not use rayon, because other requests for `path` block until it returns. That could
    /// deadlock in two ways:
    ///
    /// - While `compute_value` waits for its subtasks, its thread steals a task that requests `path`.
    /// - A thread that is blocked on `path` holds a subtask that `compute_value` waits for.
    pub(crate) fn get_or_init(&self, path: &Path, compute_value: impl FnOnce() -> T) -> &T {
        let cell = self.0.get(path.as_os_str()).unwrap_or_else(|| self.0.insert(path.into(), Box::default()));
        cell.get_or_init(compute_value)
    }
}
