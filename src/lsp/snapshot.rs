//! Converts between source spans and the client's URIs and ranges.

use std::sync::Arc;

use gen_lsp_types::{Location, Range, Uri};

use super::document_store::DocumentStore;
use super::positions::{PositionEncoding, PositionMapper};
use crate::analysis::AnalysisSession;
use crate::source::{SourceFile, SourceMap, Span};

/// A read-only view of the server's files at one point in time.
#[derive(Clone, Copy)]
pub(super) struct Snapshot<'s> {
    pub session: &'s AnalysisSession,
    pub documents: &'s DocumentStore,
    pub encoding: PositionEncoding,
}

impl<'s> Snapshot<'s> {
    /// Returns the source files of the session.
    pub(crate) fn get_source_map(&self) -> &'s SourceMap {
        &self.session.workspace().sources
    }

    fn build_position_mapper<'f>(&self, file: &'f SourceFile) -> PositionMapper<'f> {
        let has_bom = file.get_offset_after_bom() > 0 && self.session.workspace().has_overlay(&file.path);
        PositionMapper { file, encoding: self.encoding, has_bom }
    }

    /// Returns the file at `uri`, or `None` if the analysis has not loaded it.
    fn find_file(&self, uri: &Uri) -> Option<Arc<SourceFile>> {
        self.get_source_map().find_by_path(&self.documents.resolve_path(uri)?)
    }

    /// Returns the span of `range` in the file at `uri`, or `None` if the analysis has not loaded that file.
    pub(crate) fn range_to_span(&self, uri: &Uri, range: Range) -> Option<Span> {
        let file = self.find_file(uri)?;
        let mapper = self.build_position_mapper(&file);
        Some(file.make_span(mapper.position_to_offset(range.start)..mapper.position_to_offset(range.end)))
    }

    /// Returns the LSP range of `span`.
    pub(crate) fn span_to_range(&self, span: Span) -> Range {
        let file = self.get_source_map().get(span.file);
        let mapper = self.build_position_mapper(&file);
        Range::new(mapper.offset_to_position(span.start), mapper.offset_to_position(span.end))
    }

    /// Returns the URIs by which the client knows the file of `span`.
    pub(crate) fn span_to_uris(&self, span: Span) -> Vec<Uri> {
        self.documents.get_uris(&self.get_source_map().get(span.file).path)
    }

    /// Returns the location of `span` under the first URI of its file.
    pub(crate) fn span_to_location(&self, span: Span) -> Option<Location> {
        Some(Location::new(self.span_to_uris(span).into_iter().next()?, self.span_to_range(span)))
    }
}
