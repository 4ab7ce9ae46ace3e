//! A cache of the files that `templatefile` renders, so that each is parsed once for all environments.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::Workspace;
use crate::source::{FileId, Span, Str};
use crate::syntax::{Expr, SpanMapping, parse_template};

/// The most recent template of each file.
#[derive(Default)]
pub(super) struct TemplateCache(Mutex<FxHashMap<FileId, Arc<CachedTemplate>>>);

struct CachedTemplate {
    /// Compared on each lookup, so that an edited file is parsed again.
    text: Str,
    span: Span,
    /// Initialized outside the lock of the cache, so that files are parsed in parallel.
    expression: OnceLock<Arc<Expr>>,
}

impl TemplateCache {
    /// Returns the entry for `text` at `span`, replacing the entry of that file if it differs.
    fn get_or_insert(&self, text: &Str, span: Span) -> Arc<CachedTemplate> {
        let mut templates = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(template) = templates.get(&span.file)
            && template.span == span
            && template.text == *text
        {
            return Arc::clone(template);
        }
        let template = Arc::new(CachedTemplate { text: text.clone(), span, expression: OnceLock::new() });
        templates.insert(span.file, Arc::clone(&template));
        template
    }
}

impl Workspace {
    /// Returns `text`, which is the content of `span`, parsed as a template.
    pub fn get_or_parse_template(&self, text: &Str, span: Span) -> Arc<Expr> {
        let template = self.cache.templates.get_or_insert(text, span);
        Arc::clone(template.expression.get_or_init(|| Arc::new(parse_template(text, SpanMapping::Verbatim(span)))))
    }
}
