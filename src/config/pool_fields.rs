//! The `pool.*` fields, which policy expressions reference and the inventory (`poolint pools`) lists.

use std::path::{Path, PathBuf};

use ecow::eco_format;

use super::branches::map_branch_combinations;
use crate::model::{
    Arch, Model, NodeSize, Os, Pool, SubnetRef, Symbolic, SymbolicState, Taint, Undecided, is_classification_key,
};
use crate::source::{SourceMap, Span, Str, format_relative_path};
use crate::value::{
    Mapping, MappingEntry, MappingKind, Marks, Number, Origin, Sequence, SequenceKind, SymbolId, Type, Unknown,
    UnknownKind, UnknownReason, Value, ValueKind,
};

/// A root module in one environment.
#[derive(Clone, Copy)]
pub struct RootInstanceInfo<'a> {
    pub root_dir: &'a Path,
    pub environment: &'a str,
    pub var_files: &'a [PathBuf],
}

/// A node pool, with everything else that its fields are computed from.
#[derive(Clone, Copy)]
pub struct PoolContext<'a> {
    pub model: &'a Model,
    pub pool: &'a Pool,
    /// The VM size that `vcpus`, `memory_gib`, `gpus` and `arch` describe.
    pub vm_size: Option<&'a NodeSize>,
    pub root_instance: RootInstanceInfo<'a>,
    /// The `key` of the `classification` block, if there is one.
    pub classification_key: Option<&'a str>,
    pub sources: &'a SourceMap,
    /// The directory that paths in field values are relative to.
    pub base_dir: &'a Path,
}

/// One field of `pool`.
pub struct PoolField {
    pub name: &'static str,
    kind: PoolFieldKind,
    /// Whether the value differs between the VM sizes of one node pool.
    pub depends_on_vm_size: bool,
    getter: fn(&PoolContext) -> Value,
}

#[derive(Clone, Copy)]
enum PoolFieldKind {
    Bool,
    Number,
    String,
    /// A string that is always one of these values.
    Enum(&'static [&'static str]),
    List,
    Map,
}

const fn define_field(name: &'static str, kind: PoolFieldKind, getter: fn(&PoolContext) -> Value) -> PoolField {
    PoolField { name, kind, depends_on_vm_size: false, getter }
}

const fn define_vm_size_field(name: &'static str, kind: PoolFieldKind, getter: fn(&PoolContext) -> Value) -> PoolField {
    PoolField { name, kind, depends_on_vm_size: true, getter }
}

/// Every field of `pool`. The first `INVENTORY_FIELD_COUNT` are those that `pool.unknown` may list.
static POOL_FIELDS: [PoolField; 29] = [
    define_field("name", PoolFieldKind::String, |context| {
        convert_optional(&context.pool.name, Type::String, |name| name.clone().into())
    }),
    define_field("vm_sizes", PoolFieldKind::List, |context| {
        build_list(&context.pool.vm_sizes.iter().map(|size| convert_string(&size.name)).collect::<Vec<_>>())
    }),
    // `get_count_bounds` returns `[minimum, maximum]`.
    define_field("min_nodes", PoolFieldKind::Number, |context| {
        convert_count(&context.pool.scaling.get_count_bounds()[0])
    }),
    define_field("max_nodes", PoolFieldKind::Number, |context| {
        convert_count(&context.pool.scaling.get_count_bounds()[1])
    }),
    define_field("labels", PoolFieldKind::Map, build_labels_value),
    define_field("taints", PoolFieldKind::List, build_taints_value),
    define_field("subnets", PoolFieldKind::List, build_subnets_value),
    define_field("unknown", PoolFieldKind::List, |context| {
        build_list(&context.list_unknown_fields().into_iter().map(build_constant).collect::<Vec<_>>())
    }),
    define_field("root", PoolFieldKind::String, |context| {
        build_constant(format_relative_path(context.root_instance.root_dir, context.base_dir))
    }),
    define_field("environment", PoolFieldKind::String, |context| build_constant(context.root_instance.environment)),
    define_field("var_files", PoolFieldKind::List, |context| {
        build_list(
            &context
                .root_instance
                .var_files
                .iter()
                .map(|path| build_constant(format_relative_path(path, context.base_dir)))
                .collect::<Vec<_>>(),
        )
    }),
    define_field("address", PoolFieldKind::String, |context| build_constant(context.pool.resource.address.clone())),
    define_field("cloud", PoolFieldKind::String, |context| build_constant(context.pool.cloud.id)),
    define_field("cluster", PoolFieldKind::String, |context| {
        build_constant(context.model[context.pool.cluster].resource.address.clone())
    }),
    define_field("file", PoolFieldKind::String, |context| {
        build_constant(format_relative_path(
            &context.sources.get(context.pool.resource.span.file).path,
            context.base_dir,
        ))
    }),
    define_field("line", PoolFieldKind::Number, |context| {
        let span = context.pool.resource.span;
        build_constant(context.sources.get(span.file).get_position(span.start).line as usize)
    }),
    define_field("system", PoolFieldKind::Bool, |context| convert_bool(&context.pool.is_system)),
    define_field("spot", PoolFieldKind::Bool, |context| convert_bool(&context.pool.is_spot)),
    define_field("public_ip", PoolFieldKind::Bool, |context| convert_bool(&context.pool.has_public_ip)),
    define_field("host_encryption", PoolFieldKind::Bool, |context| convert_bool(&context.pool.has_host_encryption)),
    define_field("max_pods", PoolFieldKind::Number, |context| convert_count(&context.pool.max_pods)),
    define_field("os", PoolFieldKind::Enum(&["linux", "windows"]), |context| {
        convert_symbolic(&context.pool.os, Type::String, |os| {
            if *os == Os::Windows { "windows" } else { "linux" }.into()
        })
    }),
    define_field("zones", PoolFieldKind::List, |context| {
        convert_symbolic(&context.pool.zones, Type::new_list(Type::String), |zones| {
            Sequence::new_tuple(zones.iter().flatten().cloned().map(build_constant).collect()).into()
        })
    }),
    define_field("kubernetes_version", PoolFieldKind::String, |context| {
        let version = context.pool.version.text.or_if_unset(&context.model[context.pool.cluster].version.text);
        convert_optional(&version, Type::String, |text| text.clone().into())
    }),
    define_field("classification", PoolFieldKind::String, build_classification_value),
    define_vm_size_field("vcpus", PoolFieldKind::Number, |context| {
        get_vm_size_metric(context, |size| size.spec.map(|spec| spec.vcpu_count.into()))
    }),
    define_vm_size_field("memory_gib", PoolFieldKind::Number, |context| {
        get_vm_size_metric(context, |size| size.spec.map(|spec| spec.memory_gib))
    }),
    define_vm_size_field("gpus", PoolFieldKind::Number, |context| {
        get_vm_size_metric(context, |size| context.pool.count_gpus(size).map(|count| (*count).into()))
    }),
    define_vm_size_field("arch", PoolFieldKind::Enum(&["x86_64", "arm64"]), |context| {
        let spec = context.get_size_or_unknown().spec;
        convert_symbolic(&spec, Type::String, |spec| if spec.arch == Arch::Arm { "arm64" } else { "x86_64" }.into())
    }),
];

/// The number of leading `POOL_FIELDS` that [`PoolContext::list_unknown_fields`] tests for an unknown value.
const INVENTORY_FIELD_COUNT: usize = 7;

impl PoolField {
    /// Returns every field.
    pub fn iter_all() -> impl Iterator<Item = &'static Self> {
        POOL_FIELDS.iter()
    }

    /// Returns the field `pool.<name>`.
    pub fn from_name(name: &str) -> Option<&'static Self> {
        Self::iter_all().find(|field| field.name == name)
    }

    /// Returns the type of the field's value.
    pub fn get_type(&self) -> Type {
        match self.kind {
            PoolFieldKind::Bool => Type::Bool,
            PoolFieldKind::Number => Type::Number,
            PoolFieldKind::String | PoolFieldKind::Enum(_) => Type::String,
            PoolFieldKind::List => Type::new_list(Type::String),
            PoolFieldKind::Map => Type::new_map(Type::String),
        }
    }

    /// Returns the possible values, if the field is an enumeration.
    pub(super) fn get_enum_values(&self) -> Option<&'static [&'static str]> {
        if let PoolFieldKind::Enum(values) = self.kind { Some(values) } else { None }
    }

    /// Returns the field's value for the node pool in `context`.
    pub fn get_value(&self, context: &PoolContext) -> Value {
        (self.getter)(context)
    }
}

impl PoolContext<'_> {
    fn get_size_or_unknown(&self) -> NodeSize {
        self.vm_size.cloned().unwrap_or_else(|| NodeSize::new_unspecified(self.pool.cloud))
    }

    /// Returns the names of the inventory fields that are unknown. The list starts with `"exists"` if it is unknown
    /// whether the node pool exists. A sensitive number cannot be displayed, so it counts as unknown.
    pub fn list_unknown_fields(&self) -> Vec<&'static str> {
        let is_unknown = |field: &&PoolField| {
            let value = field.get_value(self);
            !value.is_known() || (value.as_number().is_some() && value.origin.has_any_mark(Marks::SENSITIVE))
        };
        let mut names = Vec::new();
        if self.pool.resource.exists.require_constant().is_err() {
            names.push("exists");
        }
        names.extend(POOL_FIELDS[..INVENTORY_FIELD_COUNT].iter().filter(is_unknown).map(|field| field.name));
        names
    }
}

fn build_constant(kind: impl Into<ValueKind>) -> Value {
    Value::new(kind, Origin::new_implicit_default())
}

/// Converts `symbolic` to a value of type `ty`, applying `convert_known` to each known branch.
fn convert_symbolic<T>(symbolic: &Symbolic<T>, ty: Type, convert_known: impl Fn(&T) -> ValueKind + Copy) -> Value {
    let origin = symbolic.origin.clone();
    match &symbolic.state {
        SymbolicState::Known(known) => Value::new(convert_known(known), origin),
        SymbolicState::Unknown(unknown) if unknown.ty == ty && !unknown.segments.is_empty() => {
            Value::new(Unknown::clone(unknown), origin)
        }
        // `unknown` may be only an input of `symbolic`: `vcpus` and `memory_gib` both hold the unknown VM size name.
        // Unknowns with the same `SymbolId` compare equal, so the result gets a new `SymbolId`.
        SymbolicState::Unknown(unknown) => {
            Value::new(Unknown::new(unknown.reason.clone(), SymbolId::new_unique(), ty), origin)
        }
        SymbolicState::Conditional(condition, branches) => {
            let [if_true, if_false] =
                branches.each_ref().map(|branch| convert_symbolic(branch, ty.clone(), convert_known));
            Value::new_conditional(condition, &if_true, &if_false, origin)
        }
    }
}

fn convert_optional<T>(
    symbolic: &Symbolic<Option<T>>,
    ty: Type,
    convert_known: impl Fn(&T) -> ValueKind + Copy,
) -> Value {
    convert_symbolic(symbolic, ty.clone(), |value| {
        value.as_ref().map_or_else(|| ValueKind::Null(ty.clone()), convert_known)
    })
}

fn convert_string(symbolic: &Symbolic<Str>) -> Value {
    convert_symbolic(symbolic, Type::String, |text| text.clone().into())
}

fn convert_bool(symbolic: &Symbolic<bool>) -> Value {
    convert_symbolic(symbolic, Type::Bool, |boolean| (*boolean).into())
}

fn convert_count(symbolic: &Symbolic<Option<i64>>) -> Value {
    convert_optional(symbolic, Type::Number, |count| Number::from(*count).into())
}

fn get_vm_size_metric(context: &PoolContext, get_metric: impl Fn(&NodeSize) -> Symbolic<f64>) -> Value {
    let convert_number =
        |metric: &f64| Number::from_f64(*metric).map_or(ValueKind::Null(Type::Number), ValueKind::from);
    convert_symbolic(&get_metric(&context.get_size_or_unknown()), Type::Number, convert_number)
}

/// Returns the non-null `items` as a tuple, because only a tuple compares equal to a list literal.
fn build_list(items: &[Value]) -> Value {
    build_partial_list(items, None)
}

/// Like [`build_list`], but the list may have further items if `unknown_remainder` gives a reason.
fn build_partial_list(items: &[Value], unknown_remainder: Option<&UnknownReason>) -> Value {
    map_branch_combinations(items, &|items| {
        let non_null_items: Vec<_> = items.iter().filter(|item| !item.is_null()).cloned().collect();
        let origin = Origin::from_inputs(Span::DUMMY, &non_null_items);
        Value::new(Sequence::new(SequenceKind::Tuple, non_null_items, unknown_remainder.cloned()), origin)
    })
}

/// Returns `value` in the branches where `is_present` is true, and null in the others.
fn select_if_present(is_present: &Symbolic<bool>, value: &Value) -> Value {
    convert_bool(is_present).select_branch(value, &Value::new_null(Origin::new_implicit_default()), &value.origin)
}

fn build_labels_value(context: &PoolContext) -> Value {
    let labels = context.pool.labels.iter();
    let keys_and_values = labels.flat_map(|label| {
        [select_if_present(&label.is_present, &convert_string(&label.key)), convert_string(&label.value)]
    });
    map_branch_combinations(&keys_and_values.collect::<Vec<_>>(), &|keys_and_values| {
        let entries = keys_and_values.chunks(2).filter_map(|pair| {
            Some(MappingEntry {
                key: pair[0].as_str()?.clone(),
                key_origin: pair[0].origin.clone(),
                value: pair[1].clone(),
            })
        });
        let unknown_remainder = keys_and_values.iter().step_by(2).find_map(Value::find_unknown_reason);
        let map = Mapping::new(MappingKind::Object, entries.collect(), unknown_remainder);
        Value::new(map, Origin::from_inputs(Span::DUMMY, keys_and_values.iter().skip(1).step_by(2)))
    })
}

/// Formats `taint` as `key=value:Effect`. The effect has the Kubernetes spelling, or the configured text if it is
/// invalid.
fn build_taint_string(taint: &Taint) -> Value {
    let effect = taint.effect.zip_with(&taint.effect_text, |effect, effect_text| {
        effect.map_or_else(|| effect_text.clone(), |effect| eco_format!("{effect}"))
    });
    map_branch_combinations(
        &[convert_string(&taint.key), convert_string(&taint.value), convert_string(&effect)],
        &|parts| {
            let origin = Origin::from_inputs(taint.get_origin().span, parts);
            let [Some(key), Some(value), Some(effect)] = [0, 1, 2].map(|index| parts[index].as_str()) else {
                // A part is unknown. The string is known to start with the key and end with the effect. The text
                // between them is one unknown, because even the `=` is omitted if the value is empty.
                let middle = Value::new(Unknown::from_operation("taint", parts, Type::String), origin.clone());
                return Value::new(Unknown::from_concatenation(&[parts[0].clone(), middle, parts[2].clone()]), origin);
            };
            let get_separator = |separator, text: &Str| if text.is_empty() { "" } else { separator };
            Value::new(
                eco_format!("{key}{}{value}{}{effect}", get_separator("=", value), get_separator(":", effect)),
                origin,
            )
        },
    )
}

fn build_taints_value(context: &PoolContext) -> Value {
    let mut items: Vec<Value> = Vec::new();
    let mut unknown_remainder = None;
    for taint in &context.pool.taints {
        // A taint whose key and presence are both unknown represents any number of taints.
        if let (Some(unknown), None) = (taint.key.as_unknown(), taint.is_present.as_known()) {
            unknown_remainder = Some(unknown.reason.clone());
            continue;
        }
        let item = select_if_present(&taint.is_present, &build_taint_string(taint));
        if !taint.is_automatic || !items.iter().any(|existing| existing.evaluate_equality(&item) == Some(true)) {
            items.push(item);
        }
    }
    build_partial_list(&items, unknown_remainder.as_ref())
}

fn build_subnets_value(context: &PoolContext) -> Value {
    let resolve_name = |subnet: &Option<SubnetRef>, origin: &Origin| {
        if let Some(reason) = subnet.as_ref().and_then(SubnetRef::get_unknown_reason) {
            return Symbolic::new_unknown(reason, origin.clone());
        }
        Symbolic::new(subnet.as_ref().map(|subnet| Str::from(context.model.get_subnet_name(subnet))), origin.clone())
    };
    let names = context.pool.subnets.iter().map(|subnet| subnet.and_then(resolve_name));
    build_list(&names.map(|name| convert_optional(&name, Type::String, |name| name.clone().into())).collect::<Vec<_>>())
}

/// Returns the value of the label with the policy's classification key or, if the policy has none, of the first label
/// whose key passes `is_classification_key`.
fn build_classification_value(context: &PoolContext) -> Value {
    let label_keys = context.pool.labels.iter().filter_map(|label| label.key.as_known());
    let find_conventional_key = || label_keys.map(Str::as_str).find(|key| is_classification_key(key));
    let key = context.classification_key.or_else(find_conventional_key).unwrap_or("classification");
    let mut level = Value::new(ValueKind::Null(Type::String), Origin::new_implicit_default());
    for label in &context.pool.labels {
        level = match label.has_key(key) {
            Ok(true) => {
                return convert_bool(&label.is_present).select_branch(
                    &convert_string(&label.value),
                    &level,
                    &label.value.origin,
                );
            }
            Ok(false) => continue,
            Err(Undecided::Unknown(reason)) => convert_string(&Symbolic::new_unknown(reason, label.key.origin.clone())),
            Err(Undecided::NotApplicable) => convert_string(&Symbolic::new_unknown(
                UnknownReason::new(UnknownKind::CodeError, INVALID_VALUE_REASON),
                Origin::new_implicit_default(),
            )),
        };
    }
    level
}

/// The reason for a result that is unknown because one of its inputs is invalid.
pub(crate) const INVALID_VALUE_REASON: &str = "one of its values is invalid; fix that value first";

#[cfg(test)]
mod tests {
    use super::PoolField;

    #[test]
    fn configuration_reference_lists_every_pool_field() {
        let reference = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/configuration.md"));
        for field in PoolField::iter_all() {
            assert!(reference.contains(&format!("`{}`", field.name)), "{}", field.name);
        }
    }
}
