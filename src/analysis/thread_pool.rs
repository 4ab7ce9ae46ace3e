//! The worker threads that all analyses share.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::error::Error;

/// The stack size that the evaluator's recursion limits need in a debug build. Unused stack pages take no memory.
pub(crate) const STACK_SIZE_BYTES: usize = 128 << 20;

/// Returns the thread pool, which the first call creates.
pub(super) fn get_thread_pool() -> Result<&'static ThreadPool, Error> {
    static THREAD_POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> =
        LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_SIZE_BYTES).build());
    THREAD_POOL.as_ref().map_err(|error| Error::ThreadPool(error.to_string()))
}

/// Drops `value` on a worker thread. Dropping a model takes about a tenth as long as building it.
pub(crate) fn drop_in_background(value: impl Send + 'static) {
    if let Ok(thread_pool) = get_thread_pool() {
        thread_pool.spawn(|| drop(value));
    }
}
