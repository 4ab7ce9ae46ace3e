//! Evaluates attribute access, indexing and splat expressions.

use ecow::eco_format;

use super::branches::BranchStrategy;
use super::error::AccessSyntax;
use super::expr::convert_non_null;
use super::fallibility::Fallibility;
use super::{EvalError, EvalResult, EvalScope, Evaluator};
use crate::source::{Span, Str};
use crate::syntax::TraversalStep;
use crate::value::{
    InstanceRef, Marks, Origin, REDACTED, Sequence, SequenceKind, SymbolId, Type, Unknown, UnknownKind, UnknownReason,
    Value, ValueKind,
};

/// The operands of `base[key]` or `base.key`. Neither is a conditional value.
struct ElementAccess<'v> {
    base: &'v Value,
    key: &'v Value,
    syntax: AccessSyntax,
    span: Span,
}

impl ElementAccess<'_> {
    fn build_error(&self, message: Str) -> EvalError {
        EvalError::new(self.span, message, [self.base, self.key])
    }
}

impl Evaluator<'_> {
    /// Returns the result of applying `steps` to `value`, for the expression at `span`.
    pub(super) fn evaluate_traversal(
        &self,
        mut value: Value,
        mut steps: &[TraversalStep],
        span: Span,
        scope: &EvalScope,
    ) -> EvalResult {
        while let Some((step, later_steps)) = steps.split_first() {
            let (element_steps, remaining_steps) = later_steps.split_at(count_splat_steps(step, later_steps));
            value = match step {
                TraversalStep::Attribute(name) => {
                    self.map_branches(&[value], span, BranchStrategy::AllCombinations, &|operands| {
                        self.get_attribute(&operands[0], name, span)
                    })?
                }
                TraversalStep::Index(key) | TraversalStep::LegacyIndex(key) => {
                    let key = self.evaluate_expr(key, scope)?;
                    self.map_branches(&[value, key], span, BranchStrategy::AllCombinations, &|operands| {
                        self.get_index(&operands[0], &operands[1], span)
                    })?
                }
                TraversalStep::FullSplat | TraversalStep::AttributeSplat => {
                    self.map_branches(&[value], span, BranchStrategy::AllCombinations, &|operands| {
                        self.evaluate_splat(&operands[0], element_steps, span, scope)
                    })?
                }
            };
            steps = remaining_steps;
        }
        Ok(value)
    }

    fn get_attribute(&self, base: &Value, name: &Str, span: Span) -> EvalResult {
        if base.as_sequence().is_some() {
            let message =
                eco_format!("unsupported attribute: {} does not have an attribute named `{name}`", base.get_type());
            return Err(EvalError::new(span, message, [base]));
        }
        let key = Value::new(ValueKind::String(name.clone()), Origin::from_span(span));
        self.get_element(&ElementAccess { base, key: &key, syntax: AccessSyntax::Attribute, span })
    }

    /// Returns `base[key]` for the expression at `span`. Neither operand may be a conditional value.
    pub(super) fn get_index(&self, base: &Value, key: &Value, span: Span) -> EvalResult {
        self.get_element(&ElementAccess { base, key, syntax: AccessSyntax::Index, span })
    }

    fn get_element(&self, access: &ElementAccess) -> EvalResult {
        let &ElementAccess { base, key, syntax, span } = access;
        match &base.kind {
            ValueKind::Mapping(mapping) => {
                if let Some(name) = convert_non_null(key, &Type::String, span)?.as_str() {
                    if let Some(element) = mapping.get(name) {
                        return Ok(element.with_enclosing_value_origin(&base.origin));
                    }
                    if mapping.unknown_remainder.is_none() {
                        return Err(EvalError::from_missing_key(span, mapping, name, syntax, [base, key]));
                    }
                }
                Ok(self.make_unknown_element(access, mapping.unknown_remainder.clone(), mapping.get_element_type()))
            }
            ValueKind::Sequence(sequence) if !sequence.is_set() => self.get_sequence_element(access, sequence),
            ValueKind::Instance(instance_ref) => self.get_instance_attribute(access, *instance_ref),
            ValueKind::Unknown(unknown) => self.get_element_of_unknown(access, unknown),
            _ => {
                let summary = match syntax {
                    AccessSyntax::Attribute if base.is_null() => "attempt to get attribute from null value",
                    AccessSyntax::Attribute => "unsupported attribute",
                    AccessSyntax::Index if base.is_null() => "attempt to index null value",
                    AccessSyntax::Index => "invalid index",
                };
                let key_description = key.format_description();
                let base_description = base.format_description();
                Err(access.build_error(eco_format!("{summary}: cannot read {key_description} from {base_description}")))
            }
        }
    }

    fn get_sequence_element(&self, access: &ElementAccess, sequence: &Sequence) -> EvalResult {
        let key = convert_non_null(access.key, &Type::Number, access.span)?;
        let (Some(index), None) = (key.as_number(), &sequence.unknown_remainder) else {
            let reason = sequence.unknown_remainder.clone();
            return Ok(self.make_unknown_element(access, reason, sequence.get_element_type()));
        };
        match index.to_i64().and_then(|index| sequence.items.get(usize::try_from(index).ok()?)) {
            Some(item) => Ok(item.with_enclosing_value_origin(&access.base.origin)),
            None => Err(access.build_error(eco_format!(
                "invalid index: {index} does not identify an element in a list of length {}",
                sequence.items.len()
            ))),
        }
    }

    /// Returns an attribute of a resource instance, or an output of a module instance.
    fn get_instance_attribute(&self, access: &ElementAccess, instance_ref: InstanceRef) -> EvalResult {
        // The reason of an unknown attribute normally contains the attribute name and is printed in reports. Here that
        // name is sensitive, so it is redacted.
        if access.key.origin.has_any_mark(Marks::SENSITIVE) {
            let reason = UnknownReason::new(UnknownKind::Computed, REDACTED);
            return Ok(self.make_unknown_element(access, Some(reason), None));
        }
        match (instance_ref, convert_non_null(access.key, &Type::String, access.span)?.as_str()) {
            (InstanceRef::Resource(id), Some(name)) => self.evaluate_resource_attribute(id, name, access.span),
            (InstanceRef::Module(id), Some(name)) => self.evaluate_output(id, name, access.span),
            (_, None) => Ok(self.make_unknown_element(access, None, None)),
        }
    }

    fn get_element_of_unknown(&self, access: &ElementAccess, collection: &Unknown) -> EvalResult {
        let reason = collection.reason.clone();
        // If `collection` holds the instances of a block with an unknown `count` or `for_each`, `representative` is
        // the one instance that is evaluated instead of all of them.
        if let Some(representative) = &collection.representative_instance {
            if !self.try_assign_representative_key(representative, access.key) {
                return Ok(self.make_unknown_element(access, Some(reason), None));
            }
            // `access.key` may match no instance, so record that this expression may fail, which `try` and `can` catch.
            self.record_fallibility(Fallibility::MayFail(reason));
            return Ok(representative.clone());
        }
        match (&collection.ty, access.key.as_str()) {
            (Type::List(element_type) | Type::Map(element_type), _) => {
                Ok(self.make_unknown_element(access, Some(reason), Some(element_type)))
            }
            (Type::Object(fields), Some(name)) => match collection.ty.get_field(name) {
                Some(field) => Ok(self.make_unknown_element(access, None, Some(&field.ty))),
                None => {
                    let declared_names = fields.iter().map(|field| field.name.as_str());
                    Err(EvalError::from_undeclared_attribute(access.span, access.base, name, declared_names))
                }
            },
            _ => Ok(self.make_unknown_element(access, Some(reason), None)),
        }
    }

    /// Returns the unknown result of `access`. If `reason` is `None`, the result is unknown for the same reason as
    /// `access.key`, or else as `access.base`.
    fn make_unknown_element(
        &self,
        access: &ElementAccess,
        reason: Option<UnknownReason>,
        element_type: Option<&Type>,
    ) -> Value {
        let operands = [access.base.clone(), access.key.clone()];
        let mut unknown = Unknown::from_operation("index", &operands, element_type.cloned().unwrap_or(Type::Any));
        unknown.is_never_null = false;
        if let Some(reason) = reason.or_else(|| access.key.find_unknown_reason()) {
            unknown.reason = reason;
        }
        self.make_unknown_value_that_may_fail(unknown, Origin::from_inputs(access.span, &operands))
    }

    /// Returns `true` if indexing with `key` may return `representative`, the one instance that is evaluated for a
    /// block with an unknown `count` or `for_each`. Only the first key that is used may do so, and this function
    /// records that key.
    ///
    /// For example, `aws_subnet.nodes[0]` and `aws_subnet.nodes[1]` are different subnets. They would compare as equal
    /// if both returned `representative`.
    fn try_assign_representative_key(&self, representative: &Value, key: &Value) -> bool {
        let key_id = SymbolId::from_operation("key", [key]);
        let representative_id = SymbolId::from_operation("element", [representative]);
        *self.representative_keys.borrow_mut().entry(representative_id).or_insert(key_id) == key_id
    }

    /// Returns the result of applying `steps` to each element of `base`. A non-null `base` that is not a sequence
    /// counts as a single element.
    fn evaluate_splat(&self, base: &Value, steps: &[TraversalStep], span: Span, scope: &EvalScope) -> EvalResult {
        let origin = Origin::from_inputs(span, [base]);
        let apply_steps =
            |item: &Value| self.evaluate_traversal(item.with_enclosing_value_origin(&base.origin), steps, span, scope);
        let sequence = match &base.kind {
            ValueKind::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                let message = "splat of null value: a splat expression cannot be applied to a null list, set or tuple";
                return Err(EvalError::new(span, message, [base]));
            }
            ValueKind::Null(_) => Sequence::new_tuple(Vec::new()),
            ValueKind::Sequence(sequence) => {
                self.budget.consume_steps(sequence.items.len(), span)?;
                let items = sequence.items.iter().map(apply_steps).collect::<EvalResult<Vec<_>>>()?;
                let kind = match sequence.get_element_type() {
                    None => SequenceKind::Tuple,
                    Some(element_type) if steps.is_empty() => SequenceKind::List(element_type.clone()),
                    Some(_) => SequenceKind::List(items.first().map_or(Type::Any, Value::get_type)),
                };
                Sequence::new(kind, items, sequence.find_unknown_length_or_order_reason())
            }
            ValueKind::Unknown(unknown) => {
                let representative_instance = unknown.representative_instance.as_ref().map(apply_steps).transpose()?;
                let symbol_id = if steps.is_empty() {
                    SymbolId::from_key(("splat", unknown.symbol_id))
                } else {
                    SymbolId::new_unique()
                };
                let list = Unknown {
                    representative_instance,
                    is_never_null: true,
                    ..Unknown::new(unknown.reason.clone(), symbol_id, Type::Any)
                };
                return Ok(self.make_unknown_value_that_may_fail(list, origin));
            }
            _ => Sequence::new_tuple(vec![apply_steps(base)?]),
        };
        Ok(Value::new(sequence, origin))
    }
}

/// Returns how many of `later_steps` the splat `step` applies to each element, or 0 if `step` is not a splat.
fn count_splat_steps(step: &TraversalStep, later_steps: &[TraversalStep]) -> usize {
    match step {
        TraversalStep::FullSplat => later_steps.len(),
        TraversalStep::AttributeSplat => later_steps
            .iter()
            .take_while(|step| matches!(step, TraversalStep::Attribute(_) | TraversalStep::LegacyIndex(_)))
            .count(),
        _ => 0,
    }
}
