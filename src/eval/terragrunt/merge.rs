//! Merges a value of an included file with the value that overrides it. Each element keeps its origin.

use super::includes::MergeStrategy;
use crate::eval::branches::BranchStrategy;
use crate::eval::{EvalResult, Evaluator};
use crate::value::{
    Mapping, MappingEntry, MappingKind, Origin, Sequence, SequenceKind, Type, Unknown, UnknownReason, Value, ValueKind,
};

/// Returns the entries that `value` is known to have, each with the origin of `value` recorded.
fn list_entries(value: &Value) -> Vec<MappingEntry> {
    let entries = value.as_mapping().map_or(&[][..], Mapping::entries);
    entries.iter().map(|entry| entry.with_value(entry.value.with_enclosing_value_origin(&value.origin))).collect()
}

/// Returns the reason why `value` may have more elements than those that are known.
fn find_unknown_remainder(value: &Value) -> Option<UnknownReason> {
    match &value.kind {
        ValueKind::Mapping(mapping) => mapping.unknown_remainder.clone(),
        ValueKind::Sequence(sequence) => sequence.unknown_remainder.clone(),
        _ => value.find_unknown_reason(),
    }
}

/// Returns an unknown with `reason`, for an element that `collection` may or may not have.
fn make_possible_element(collection: &Value, reason: &UnknownReason) -> Value {
    Value::new(Unknown::new_unique(reason.clone()), Origin::from_inputs(collection.origin.span, [collection]))
}

impl Evaluator<'_> {
    /// Returns the object `parent` with the entries of the object `child` merged over it. Either may be unknown.
    pub(super) fn merge_objects(&self, parent: &Value, child: &Value, strategy: MergeStrategy) -> EvalResult {
        let (parent_entries, child_entries) = (list_entries(parent), list_entries(child));
        self.budget.consume_steps(parent_entries.len() + child_entries.len(), child.origin.span)?;
        let (parent_remainder, child_remainder) = (find_unknown_remainder(parent), find_unknown_remainder(child));
        let mut entries = parent_entries;
        let parent_entry_count = entries.len();
        for child_entry in child_entries {
            let mut value = child_entry.value.clone();
            if strategy == MergeStrategy::Deep {
                let parent_entries = &entries[..parent_entry_count];
                if let Ok(index) = parent_entries.binary_search_by(|entry| entry.key.cmp(&child_entry.key)) {
                    value = self.merge_deeply(&parent_entries[index].value, &value)?;
                } else if let Some(reason) = &parent_remainder {
                    value = self.merge_deeply(&make_possible_element(parent, reason), &value)?;
                }
            }
            entries.push(child_entry.with_value(value));
        }
        if let Some(reason) = &child_remainder {
            // An unknown key of `child` may override any entry of `parent`.
            for entry in &mut entries[..parent_entry_count] {
                entry.value = make_possible_element(child, reason);
            }
        }
        let mapping = Mapping::new(MappingKind::Object, entries, child_remainder.or(parent_remainder));
        Ok(Value::new(mapping, child.origin.clone()))
    }

    /// Returns the result of the `deep` strategy for two values of one key.
    fn merge_deeply(&self, parent: &Value, child: &Value) -> EvalResult {
        let operands = [parent.clone(), child.clone()];
        self.map_branches(&operands, child.origin.span, BranchStrategy::AllCombinations, &|operands| {
            let (parent, child) = (&operands[0], &operands[1]);
            let may_be_collection = |unknown: &Unknown| !unknown.ty.is_primitive();
            match (&parent.kind, &child.kind) {
                (ValueKind::Unknown(unknown), _) | (_, ValueKind::Unknown(unknown)) if !may_be_collection(unknown) => {
                    Ok(child.clone())
                }
                (ValueKind::Mapping(_) | ValueKind::Unknown(_), ValueKind::Mapping(_)) => {
                    self.merge_objects(parent, child, MergeStrategy::Deep)
                }
                (ValueKind::Sequence(_) | ValueKind::Unknown(_), ValueKind::Sequence(_)) => {
                    self.concatenate_lists(parent, child)
                }
                (
                    ValueKind::Mapping(_) | ValueKind::Sequence(_) | ValueKind::Unknown(_),
                    ValueKind::Unknown(unknown),
                ) => {
                    let merged = Unknown::from_operation("deep merge", operands, Type::Any);
                    let origin = Origin::from_inputs(child.origin.span, operands);
                    Ok(Value::new(Unknown { reason: unknown.reason.clone(), ..merged }, origin))
                }
                _ => Ok(child.clone()),
            }
        })
    }

    fn concatenate_lists(&self, parent: &Value, child: &Value) -> EvalResult {
        let mut items = Vec::new();
        for list in [parent, child] {
            let known_items = list.as_sequence().into_iter().flat_map(|sequence| &sequence.items);
            items.extend(known_items.map(|item| item.with_enclosing_value_origin(&list.origin)));
        }
        self.budget.consume_steps(items.len(), child.origin.span)?;
        let unknown_remainder = find_unknown_remainder(child).or_else(|| find_unknown_remainder(parent));
        let origin = Origin::from_inputs(child.origin.span, [parent, child]);
        Ok(Value::new(Sequence::new(SequenceKind::Tuple, items, unknown_remainder), origin))
    }
}

/// Converts `value`, a conditional between objects, to one object of conditional values. A key that only some branches
/// have is unknown. Any other `value` is returned unchanged.
pub(super) fn distribute_condition(value: &Value) -> Value {
    let ValueKind::Conditional(conditional) = &value.kind else { return value.clone() };
    let branches = [&conditional.if_true, &conditional.if_false].map(distribute_condition);
    let mut entries: Vec<_> = branches.iter().flat_map(list_entries).collect();
    for entry in &mut entries {
        let values = branches.each_ref().map(|branch| branch.as_mapping()?.get(&entry.key));
        entry.value = if let [Some(if_true), Some(if_false)] = values {
            Value::new_conditional(&conditional.condition, if_true, if_false, value.origin.clone())
        } else {
            make_possible_element(value, &conditional.condition.reason)
        };
    }
    let unknown_remainder = branches.iter().find_map(find_unknown_remainder);
    Value::new(Mapping::new(MappingKind::Object, entries, unknown_remainder), value.origin.clone())
}
