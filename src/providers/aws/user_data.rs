//! Decodes the user data of a launch template, from base64 and cloud-init parts, and passes each text to the parser.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::arguments::find_referenced_resource;
use super::kubelet::KubeletSettings;
use super::user_data_parser::parse_user_data;
use crate::model::Symbolic;
use crate::providers::reader::BlockReader;
use crate::value::{Marks, Value, ValueKind};

/// The data sources that render `part` blocks as a MIME multipart document.
const MULTIPART_DATA_SOURCES: [&str; 2] = ["cloudinit_config", "template_cloudinit_config"];
/// Limits the recursion, because cloud-init parts may reference each other in a cycle.
const MAX_NESTING_DEPTH: usize = 16;

/// Adds the settings in the user data of the launch template or launch configuration `template` to `kubelet`.
pub(super) fn read_user_data(template: &BlockReader, kubelet: &mut KubeletSettings) {
    let mut visitor = UserDataVisitor { template, kubelet, depth: 0 };
    for argument in ["user_data", "user_data_base64"] {
        visitor.visit_value(&template.get_value(argument), &Symbolic::known_without_origin(true));
    }
}

struct UserDataVisitor<'a, 'e, 'w> {
    template: &'a BlockReader<'e, 'w>,
    kubelet: &'a mut KubeletSettings,
    depth: usize,
}

impl<'e, 'w> UserDataVisitor<'_, 'e, 'w> {
    /// Parses each text in `value`, which is part of the user data where `is_present` is true.
    fn visit_value(&mut self, value: &Value, is_present: &Symbolic<bool>) {
        if self.depth == MAX_NESTING_DEPTH {
            self.kubelet.mark_incomplete(value);
            return;
        }
        self.depth += 1;
        self.visit_contents(value, is_present);
        self.depth -= 1;
    }

    fn visit_contents(&mut self, value: &Value, is_present: &Symbolic<bool>) {
        let sources = &self.template.evaluator.workspace().sources;
        match &value.kind {
            ValueKind::Conditional(conditional) => {
                let condition_value =
                    Value::new(ValueKind::Unknown(conditional.condition.clone()), value.origin.clone());
                let condition = Symbolic::from_condition(&condition_value);
                self.visit_value(&conditional.if_true, &is_present.logical_and(&condition));
                self.visit_value(&conditional.if_false, &is_present.logical_and(&condition.logical_not()));
            }
            ValueKind::String(text) => {
                let decoded_value = decode_base64(text, value);
                parse_user_data(self.kubelet, decoded_value.as_ref().unwrap_or(value), is_present, sources);
            }
            ValueKind::Unknown(unknown) if let Some((_, encoder_argument)) = &unknown.encoder_name_and_argument => {
                self.visit_value(encoder_argument, is_present);
            }
            ValueKind::Unknown(unknown)
                if unknown.segments.is_empty()
                    && let Some(data_source) = self.find_multipart_data_source(value) =>
            {
                for part in data_source.get_blocks("part") {
                    self.visit_value(&part.get_value("content"), &is_present.logical_and(&part.is_present()));
                }
            }
            ValueKind::Unknown(_) => parse_user_data(self.kubelet, value, is_present, sources),
            // A collection is a partly unknown argument of a function such as `yamlencode`, or the list of parts that
            // a built-in module stub passes.
            ValueKind::Sequence(sequence) => {
                for item in sequence.items.iter() {
                    self.visit_value(item, is_present);
                }
                if sequence.unknown_remainder.is_some() {
                    self.kubelet.mark_incomplete(value);
                }
            }
            ValueKind::Mapping(mapping) => {
                for entry in mapping.entries() {
                    match entry.key.as_str() {
                        // In a nodeadm `NodeConfig`, this has the cluster's endpoint and no kubelet settings.
                        "cluster" => {}
                        "registerWithTaints" => self.kubelet.mark_incomplete(&entry.value),
                        _ => self.visit_value(&entry.value, is_present),
                    }
                }
            }
            _ => {}
        }
    }

    /// Returns the data source that renders `value`, even if `coalesce` selects between it and a fallback.
    fn find_multipart_data_source(&self, value: &Value) -> Option<BlockReader<'e, 'w>> {
        std::iter::once(&value.origin).chain(value.origin.iter_inputs()).find_map(|origin| {
            find_referenced_resource(&Value::new_null(origin.clone()), &MULTIPART_DATA_SOURCES, self.template)
        })
    }
}

/// Decodes `encoded_text`, which is the string in `value`, or returns `None` if it is not base64.
///
/// If a function such as `base64encode` produced `value`, the result has the origin of that function's argument.
fn decode_base64(encoded_text: &str, value: &Value) -> Option<Value> {
    // The `base64` command wraps its lines, and the provider accepts that.
    let decoded_bytes = STANDARD.decode(encoded_text.replace(['\r', '\n'], "")).ok()?;
    let decoded_text = String::from_utf8_lossy(&decoded_bytes).into_owned();
    let input_origins: Vec<_> = value.origin.iter_inputs().collect();
    let mut origin = match input_origins[..] {
        [input_origin] => input_origin
            .clone()
            .with_enclosing_value_origin(&value.origin)
            .with_marks_added(value.origin.marks & Marks::PROPAGATING),
        _ => value.origin.clone(),
    };
    // The span may cover a file path or the encoded text, whose offsets do not match those of `decoded_text`.
    if origin.span.to_range().len() != decoded_text.len() {
        // `VERBATIM` asserts that the string equals the source text of its span.
        origin.marks -= Marks::VERBATIM;
    }
    Some(Value::new(decoded_text, origin))
}
