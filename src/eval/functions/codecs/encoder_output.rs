//! The output of an encoder: text, and the byte range of each scalar in it, so that origins survive encoding.

use std::ops::Range;

use crate::eval::functions::call_context::CallContext;
use crate::value::{Origin, Value};

/// The text that an encoder has written so far.
#[derive(Default)]
pub(super) struct EncoderOutput {
    pub text: String,
    value_ranges: Vec<(Value, Range<u32>)>,
}

impl EncoderOutput {
    /// Records that the text from the offset `start` to the end encodes `value`. `collection_origin` is the origin of
    /// the list or map that holds `value`.
    pub(crate) fn record_value_range(&mut self, value: &Value, collection_origin: &Origin, start: usize) {
        self.value_ranges
            .push((value.with_enclosing_value_origin(collection_origin), start as u32..self.text.len() as u32));
    }

    /// Returns the text as the result of `call`.
    pub(crate) fn into_value(self, call: &CallContext) -> Value {
        let segments = self.value_ranges.iter().map(|(value, range)| (value, range.clone()));
        let origin = Origin::from_template_segments(call.origin.span, segments).with_marks_added(call.origin.marks);
        Value::new(self.text, origin)
    }
}
