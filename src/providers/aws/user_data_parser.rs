//! Parses the kubelet settings in user data: command-line flags, nodeadm's YAML and Bottlerocket's TOML.
//!
//! The text is parsed line by line, because it mixes these languages and may have unknown segments.

use super::cloud::EKS;
use super::kubelet::{KubeletSettings, is_same_taint};
use crate::model::{EffectFormat, Label, Symbolic, Taint};
use crate::providers::node_settings::parse_taint;
use crate::providers::partly_unknown_string::{PartlyUnknownString, UNKNOWN_SEGMENT};
use crate::providers::reader::{CollectionItem, convert_to_symbolic, to_string_or_empty};
use crate::source::{SourceMap, Str};
use crate::value::{Marks, Type, UnknownKind, Value};

const QUOTES: [char; 2] = ['"', '\''];
/// The characters that start a variable expansion or a command substitution in a script.
const EXPANSION_CHARACTERS: [char; 4] = ['$', '`', '{', '%'];
/// User data that contains one of these joins its instance to an EKS cluster.
const BOOTSTRAP_MARKERS: [&str; 4] =
    ["/etc/eks/bootstrap.sh", "node.eks.aws", "[settings.kubernetes", "Start-EKSBootstrap"];
const LABELS_FLAG: &str = "--node-labels";
const TAINTS_FLAG: &str = "--register-with-taints";
/// The fields of a taint in YAML, in the order in which [`UserDataParser::add_taint`] takes them.
const TAINT_FIELDS: [&str; 3] = ["key", "value", "effect"];

/// Adds the settings in the string `user_data` to `kubelet`. They apply where `is_present` is true.
///
/// `sources` is used to locate each setting in its heredoc or template file.
pub(super) fn parse_user_data(
    kubelet: &mut KubeletSettings,
    user_data: &Value,
    is_present: &Symbolic<bool>,
    sources: &SourceMap,
) {
    let partial_text = PartlyUnknownString::from_value(user_data);
    let text = partial_text.text.as_str();
    kubelet.has_cluster_bootstrap |= BOOTSTRAP_MARKERS.iter().any(|marker| text.contains(marker));
    kubelet.is_windows |= text.contains("<powershell>");
    if let Some(unknown) = user_data.as_unknown() {
        kubelet.user_data_segments.extend_from_slice(&unknown.segments);
    }
    let marks = user_data.origin.marks & Marks::PROPAGATING;
    let mut parser = UserDataParser { kubelet, partial_text: &partial_text, is_present, sources, marks };
    let lines: Vec<_> = text.lines().filter_map(strip_comment).collect();
    let mut toml_table = "";
    for (index, line) in lines.iter().enumerate() {
        if let Some(table_name) = line.trim().strip_circumfix('[', ']') {
            toml_table = table_name;
        }
        parser.parse_flags(line);
        parser.scan_unknown_segments(line);
        parser.parse_toml_line(toml_table, line);
        parser.parse_yaml_line(line, &lines[index + 1..]);
    }
}

/// Returns `line` without its trailing comment, or `None` if the whole line is a comment.
fn strip_comment(line: &str) -> Option<&str> {
    if line.trim_start().starts_with('#') {
        return None;
    }
    Some(line.split_once(" #").map_or(line, |(code, _)| code))
}

fn trim_quotes(text: &str) -> &str {
    text.trim().trim_matches(QUOTES)
}

/// Returns each value of `flag` in `line`, as in `--flag=value` or `--flag 'value'`.
fn iter_flag_values<'t>(line: &'t str, flag: &'t str) -> impl Iterator<Item = &'t str> {
    line.split(flag).skip(1).filter_map(|text_after_flag| {
        let value = text_after_flag.strip_prefix(['=', ' '])?.trim_start_matches(['"', '\'', '\\']);
        let is_terminator = |character: char| character.is_whitespace() || "\"'\\;".contains(character);
        value.split(is_terminator).next().filter(|value| !value.starts_with("--"))
    })
}

/// Returns the non-empty items of each comma-separated value of `flag` in `line`.
fn iter_flag_items<'t>(line: &'t str, flag: &'t str) -> impl Iterator<Item = &'t str> {
    iter_flag_values(line, flag).flat_map(|list| list.split(',')).filter(|item| !item.is_empty())
}

/// Returns the key and the value of the YAML mapping entry in `line`, which may start a list item.
fn parse_yaml_entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.trim_start_matches([' ', '-']).split_once(':')?;
    Some((trim_quotes(key), trim_quotes(value)))
}

/// Returns `true` if the word after `previous_word` is the value of a single setting, and so cannot add kubelet flags.
fn precedes_single_value(previous_word: &str) -> bool {
    let is_flag_name = previous_word.len() > 2 && previous_word.starts_with('-') && !previous_word.contains('=');
    let precedes_value = is_flag_name
        || previous_word.ends_with([':', '='])
        || previous_word.ends_with("bootstrap.sh")
        || previous_word == "echo";
    let precedes_flags =
        previous_word.to_lowercase().replace('-', "").ends_with("extraargs") || previous_word.ends_with("flags:");
    precedes_value && !precedes_flags
}

/// The parser of one user data text. Each line, key, value or other `&str` that it is given must be a slice of
/// `partial_text.text`, which is that text with a placeholder character for each unknown value.
struct UserDataParser<'a> {
    kubelet: &'a mut KubeletSettings,
    partial_text: &'a PartlyUnknownString<'a>,
    /// The condition under which the text is part of the user data.
    is_present: &'a Symbolic<bool>,
    sources: &'a SourceMap,
    /// The marks of the text, such as sensitivity, that each substring inherits.
    marks: Marks,
}

impl UserDataParser<'_> {
    /// Returns `substring` as a value whose origin is its location in the source.
    fn slice_value(&self, substring: &str) -> Value {
        self.partial_text.locate_substring(substring, self.sources).with_marks_added(self.marks)
    }

    /// Returns `substring` as a string, which is unknown if the script expands it.
    fn slice_string(&self, substring: &str) -> Symbolic<Str> {
        let value = self.slice_value(substring);
        if substring.contains(EXPANSION_CHARACTERS) {
            return Symbolic::new_unmodeled("the user data computes a label or a taint at boot", value.origin);
        }
        to_string_or_empty(&value)
    }

    fn mark_unparsed(&mut self, substring: &str) {
        self.kubelet.mark_incomplete(&self.slice_value(substring));
    }

    /// Adds a label, which replaces an earlier one with the same `key` and the same condition.
    fn add_label(&mut self, key: &str, value: &str) {
        let label = Label::new(self.is_present.clone(), self.slice_string(key), self.slice_string(value), &EKS);
        self.kubelet.labels.retain(|previous_label| {
            !previous_label.key.is_provably_equal(&label.key)
                || !previous_label.is_present.is_provably_equal(self.is_present)
        });
        self.kubelet.labels.push(label);
    }

    fn add_taint(&mut self, fields: [&str; 3]) {
        let [key, value, effect] = fields.map(|field| self.slice_string(field));
        self.kubelet.taints.push(Taint::new(self.is_present.clone(), key, value, effect, EffectFormat::Kubernetes));
    }

    fn set_max_pods(&mut self, count_text: &str) {
        let count = self.slice_value(count_text);
        self.kubelet.max_pods = Some(convert_to_symbolic(&count, &Type::Number, |count| count.as_number()?.to_i64()));
    }

    fn parse_flags(&mut self, line: &str) {
        // A flag in a `sed` expression is a pattern or a replacement, so the kubelet's final flags are unknown.
        if line.contains("sed ") && (line.contains(LABELS_FLAG) || line.contains(TAINTS_FLAG)) {
            self.mark_unparsed(line);
            return;
        }
        self.parse_labels_flag(line);
        self.parse_taints_flag(line);
        for count_text in iter_flag_values(line, "--max-pods") {
            self.set_max_pods(count_text);
        }
    }

    fn parse_labels_flag(&mut self, line: &str) {
        for item in iter_flag_items(line, LABELS_FLAG) {
            match item.split_once('=') {
                Some((key, value)) => self.add_label(key, value),
                None => self.mark_unparsed(item),
            }
            // A command substitution may print more labels, and its arguments may hide the rest of the list.
            if item.contains("$(") || item.contains('`') {
                self.mark_unparsed(item);
                break;
            }
        }
    }

    /// Adds the taints in `line`, each of which replaces the same taint from an earlier line.
    ///
    /// Two lines may be in different branches of a script, so only a repetition within one line is a duplicate.
    fn parse_taints_flag(&mut self, line: &str) {
        let mut new_taints = Vec::new();
        for item in iter_flag_items(line, TAINTS_FLAG) {
            if item.contains(EXPANSION_CHARACTERS) {
                self.mark_unparsed(item);
                break;
            }
            let value = self.slice_value(item);
            new_taints.push(parse_taint(&CollectionItem { is_present: self.is_present.clone(), value }));
        }
        self.kubelet.taints.retain(|taint| !new_taints.iter().any(|new_taint| is_same_taint(taint, new_taint)));
        self.kubelet.taints.append(&mut new_taints);
    }

    /// Marks the settings incomplete if a word of `line` starts with an unknown value that may expand to more flags or
    /// lines. `partial_text` represents each unknown value by the character `UNKNOWN_SEGMENT`.
    ///
    /// A computed attribute of a resource, such as the cluster's endpoint, is assumed to add no flags or lines.
    fn scan_unknown_segments(&mut self, line: &str) {
        let mut previous_word = "";
        for word in line.split_whitespace().map(trim_quotes) {
            if word.starts_with(UNKNOWN_SEGMENT) && !precedes_single_value(previous_word) {
                let segment = self.slice_value(&word[..UNKNOWN_SEGMENT.len_utf8()]);
                if segment.find_unknown_reason().is_some_and(|reason| reason.kind != UnknownKind::Computed) {
                    self.kubelet.mark_incomplete(&segment);
                }
            }
            previous_word = word;
        }
    }

    /// Parses `line` as an entry of the Bottlerocket settings table `table_name`.
    fn parse_toml_line(&mut self, table_name: &str, line: &str) {
        let Some((key, value)) = line.split_once('=') else { return };
        let key = trim_quotes(key);
        let value = value.trim();
        let is_label_or_taint_table = |segment: &str| matches!(trim_quotes(segment), "node-labels" | "node-taints");
        match table_name.replace(QUOTES, "").as_str() {
            "settings.kubernetes.node-labels" => self.add_label(key, trim_quotes(value)),
            // Multi-line arrays are not parsed.
            "settings.kubernetes.node-taints" if value.starts_with('[') && !value.ends_with(']') => {
                self.mark_unparsed(line);
            }
            "settings.kubernetes.node-taints" => self.parse_toml_taints(key, value),
            "settings.kubernetes" if key == "max-pods" => self.set_max_pods(value),
            // Inline tables and dotted keys are not parsed.
            "" | "settings" | "settings.kubernetes" if key.split('.').any(is_label_or_taint_table) => {
                self.mark_unparsed(line);
            }
            _ => {}
        }
    }

    /// Adds a taint with `key` for each `"value:Effect"` in `toml_value`, which is a string or an array.
    fn parse_toml_taints(&mut self, key: &str, toml_value: &str) {
        let items = toml_value.trim_matches(['[', ']']).split(',').map(trim_quotes);
        for item in items.filter(|item| !item.is_empty()) {
            match item.rsplit_once(':') {
                Some((value, effect)) => self.add_taint([key, value, effect]),
                None => self.mark_unparsed(item),
            }
        }
    }

    /// Parses `line` as an entry of a kubelet configuration, whose value may continue in `following_lines`.
    fn parse_yaml_line(&mut self, line: &str, following_lines: &[&str]) {
        match parse_yaml_entry(line) {
            Some(("maxPods", count_text)) => self.set_max_pods(count_text.trim_end_matches(',')),
            Some(("maxPodsExpression", expression)) => {
                let origin = self.slice_value(expression).origin;
                self.kubelet.max_pods.get_or_insert_with(|| {
                    Symbolic::new_unmodeled("each node computes its pod limit from `maxPodsExpression` at boot", origin)
                });
            }
            Some(("registerWithTaints", "")) => self.parse_yaml_taints(line, following_lines),
            _ if line.contains("registerWithTaints") => self.mark_unparsed(line),
            _ => {}
        }
    }

    /// Parses the list of taints that is nested under `header_line`, at the start of `following_lines`.
    fn parse_yaml_taints(&mut self, header_line: &str, following_lines: &[&str]) {
        let get_indent = |line: &str| line.len() - line.trim_start().len();
        let mut taints = Vec::new();
        for line in following_lines.iter().filter(|line| !line.trim().is_empty()) {
            let starts_item = line.trim_start().starts_with("- ");
            // A list item may have the same indent as the key of its list.
            if get_indent(line) + usize::from(starts_item) <= get_indent(header_line) {
                break;
            }
            if starts_item {
                // An omitted field is an empty slice of the text, so that it still has a location.
                taints.push([&line[..0]; 3]);
            }
            if let Some((name, value)) = parse_yaml_entry(line)
                && let Some(field_index) = TAINT_FIELDS.iter().position(|field| *field == name)
                && let Some(fields) = taints.last_mut()
            {
                fields[field_index] = value;
            } else {
                self.mark_unparsed(line);
                return;
            }
        }
        for fields in taints {
            self.add_taint(fields);
        }
    }
}
