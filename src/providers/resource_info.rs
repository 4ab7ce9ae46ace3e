//! Builds the `ResourceInfo` of a resource or a module: its address, display name and location in the user's code.

use std::sync::Arc;

use ecow::eco_format;

use super::reader::BlockReader;
use crate::eval::Evaluator;
use crate::model::{ResourceInfo, ResourceInfoId, Symbolic};
use crate::source::{Span, Str};
use crate::syntax::Block;
use crate::value::ModuleId;

/// Returns the info of the module instance `module_id`.
pub(super) fn from_module(evaluator: &Evaluator, module_id: ModuleId) -> Arc<ResourceInfo> {
    let address = evaluator.get_module(module_id).instance.address.clone();
    let mut info = build_from_declarations(evaluator, module_id, &[], address);
    if module_id == Evaluator::ROOT {
        info.display_name = "the root module".into();
    }
    Arc::new(info)
}

/// Returns the info of `block`, a `resource` or `module` block in `module_id`, without an instance key.
pub(super) fn from_block(evaluator: &Evaluator, module_id: ModuleId, block: &Block) -> Arc<ResourceInfo> {
    let [first_label, second_label] = &block.labels;
    let local_address = if second_label.is_empty() {
        eco_format!("{}.{first_label}", block.kind)
    } else {
        eco_format!("{first_label}.{second_label}")
    };
    let module_address = &evaluator.get_module(module_id).instance.address;
    let address =
        if module_address.is_empty() { local_address } else { eco_format!("{module_address}.{local_address}") };
    Arc::new(build_from_declarations(evaluator, module_id, &[block.header_span], address))
}

/// Returns the info of the object at `address`, which `local_spans` declare in the module instance `module_id`.
///
/// `local_spans` are ordered from the innermost outward, and are followed by the spans of the enclosing module calls.
/// `ResourceInfo::span` is the first of these spans that is in the user's code, and defaults to the start of the root
/// module.
fn build_from_declarations(
    evaluator: &Evaluator,
    module_id: ModuleId,
    local_spans: &[Span],
    address: Str,
) -> ResourceInfo {
    let mut declaration_spans: Vec<_> = local_spans
        .iter()
        .copied()
        .chain(iter_call_spans(evaluator, module_id))
        .filter(|span| span.is_user_code())
        .collect();
    declaration_spans.dedup();
    let get_root_start = || Some(evaluator.get_module(Evaluator::ROOT).module.files.first()?.source.make_span(0..0));
    ResourceInfo {
        id: ResourceInfoId::new_unique(),
        name: None,
        display_name: eco_format!("`{address}`"),
        span: declaration_spans.first().copied().or_else(get_root_start).unwrap_or(Span::DUMMY),
        block_span: local_spans.last().copied().unwrap_or(Span::DUMMY),
        exists: Symbolic::from_condition(&evaluator.get_module(module_id).instance.presence),
        address,
        declaration_spans,
    }
}

/// Returns the spans of the module calls that lead to `module_id`, innermost first. For each call, the span of its
/// `for_each` entry, if it has one, precedes the span of its header. A Terragrunt unit is the outermost call.
fn iter_call_spans(evaluator: &Evaluator, module_id: ModuleId) -> impl Iterator<Item = Span> {
    let unit = evaluator.get_module(Evaluator::ROOT).module.terragrunt_unit.iter();
    evaluator
        .iter_ancestors(module_id)
        .filter_map(|module| Some((module.instance.key_span, module.call.as_ref()?.header_span)))
        .flat_map(|(key_span, header_span)| key_span.into_iter().chain([header_span]))
        .chain(unit.flat_map(|unit| &unit.declaration_spans).copied())
}

impl BlockReader<'_, '_> {
    /// Returns the info of this resource instance or nested block.
    ///
    /// The display name is `kind_name` and `name`, as in ``node pool `gpu` ``. The address replaces a `name` that is
    /// unset, unknown or sensitive.
    pub(crate) fn build_resource_info(&self, kind_name: &str, name: &Symbolic<Option<Str>>) -> Arc<ResourceInfo> {
        Arc::new(self.build_info_with_address(kind_name, name, self.resource.instance.address.clone()))
    }

    /// Returns the info of `object`, a Kubernetes object of `kind` that this resource applies.
    ///
    /// If the object is defined in another file, such as a YAML manifest, its location is its `kind` entry there.
    pub(crate) fn build_kubernetes_object_info(&self, kind: &str, object: &BlockReader) -> Arc<ResourceInfo> {
        let name = object.get_block("metadata").get_string("name");
        let mut info = self.build_info_with_address(kind, &name, self.build_object_address(kind, &name));
        let kind_span = object.get_value("kind").origin.span;
        if info.span == self.get_header_span() && kind_span.is_user_code() && kind_span.file != info.span.file {
            info.span = kind_span;
        }
        Arc::new(info)
    }

    /// Returns the info of an object of `kind_name` that this block refers to as `name`, and that the root module does
    /// not manage. Its location is this block.
    pub(crate) fn build_external_resource_info(&self, kind_name: &str, name: Str) -> Arc<ResourceInfo> {
        let module_id = self.resource.block.scope.module;
        let referrer = build_from_declarations(self.evaluator, module_id, &[self.get_header_span()], Str::new());
        Arc::new(ResourceInfo {
            display_name: eco_format!("{kind_name} `{name}`"),
            address: name,
            exists: Symbolic::known_without_origin(true),
            ..referrer
        })
    }

    fn build_info_with_address(&self, kind_name: &str, name: &Symbolic<Option<Str>>, address: Str) -> ResourceInfo {
        let instance = &self.resource.instance;
        let header_span = self.get_header_span();
        let local_spans: Vec<_> =
            instance.key_span.into_iter().chain([header_span, self.resource.block.header_span]).collect();
        let mut info = build_from_declarations(self.evaluator, self.resource.block.scope.module, &local_spans, address);
        info.block_span = header_span;
        info.exists = Symbolic::from_condition(&instance.presence).logical_and(&self.is_present());
        info.name = match name.as_known() {
            Some(Some(text)) if !name.is_sensitive() && !text.is_empty() => Some(text.clone()),
            _ => None,
        };
        info.display_name = eco_format!("{kind_name} `{}`", info.name.as_ref().unwrap_or(&info.address));
        if instance.key_span.is_none()
            && let Some(call_span) = self.find_call_passing_name(name)
        {
            info.span = call_span;
        }
        info
    }

    /// Returns the address of this resource instance, with `kind/name` in place of a multi-line instance key.
    ///
    /// Such a key is a whole YAML document. It is too long to display, and every edit of it would change the
    /// fingerprint, which identifies a finding in a baseline.
    fn build_object_address(&self, kind: &str, name: &Symbolic<Option<Str>>) -> Str {
        let address = &self.resource.instance.address;
        let key_prefix = eco_format!("{}.{}[", self.resource.ty, self.resource.name);
        match address.split_once(key_prefix.as_str()) {
            Some((module_prefix, key)) if key.contains("\\n") => {
                let object_name = name.unwrap_or("…".into()).to_display_text();
                eco_format!("{module_prefix}{key_prefix}{kind}/{object_name}]")
            }
            _ => address.clone(),
        }
    }

    /// Returns the span of the outermost module call in the user's code through which `name` is passed.
    ///
    /// That call identifies this instance better than the resource block, which all calls of the module share.
    fn find_call_passing_name(&self, name: &Symbolic<Option<Str>>) -> Option<Span> {
        let ancestors = self.evaluator.iter_ancestors(self.resource.block.scope.module);
        let call_spans = ancestors.filter_map(|module| {
            let call = module.call.as_ref()?.as_declared_block()?.base;
            let passes_name = call.header_span.is_user_code()
                && name.origin.iter_references().any(|reference| call.span.contains(reference.span));
            passes_name.then(|| module.instance.key_span.unwrap_or(call.header_span))
        });
        call_spans.last()
    }
}
