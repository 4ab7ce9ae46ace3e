//! The provenance graph: an immutable linked list of the steps that a value took, with links to other such lists.

use std::ops::Range;
use std::sync::Arc;

use super::{DroppedKeys, Origin, Reference};

/// The maximum number of steps that one traversal visits. Nodes are shared, so the number of paths may be exponential.
pub(super) const MAX_VISITED_STEPS: usize = 256;
/// The depth at which a provenance is reset to empty. `Drop` recurses through the nodes, so an unlimited depth could
/// overflow the stack.
const MAX_PROVENANCE_DEPTH: u16 = 2048;

/// The most recent node of a provenance, or `None` if it is empty.
///
/// Most allocations of an evaluation are `ProvenanceNode`s, so their size matters. Unlike `std::sync::Arc`,
/// `triomphe::Arc` stores no weak count, which lets a node fit in one cache line.
#[derive(Clone, Debug, Default)]
pub(super) struct Provenance(Option<triomphe::Arc<ProvenanceNode>>);

#[derive(Debug)]
struct ProvenanceNode {
    step: ProvenanceStep,
    previous: Provenance,
    /// A [`ProvenanceStep::DroppedKeys`] is reachable from this node.
    has_dropped_keys: bool,
    /// The number of steps on the longest path from this node.
    depth: u16,
}

/// One event in the history of a value.
#[derive(Debug)]
pub(super) enum ProvenanceStep {
    /// The value passed unchanged through a reference or an argument.
    Referenced(Reference),
    /// The value was read from a collection with this provenance.
    ElementOf(Provenance),
    /// The value was computed from these inputs. For a string template, each has its byte range in the result. For any
    /// other expression, the ranges are empty.
    Computed(Box<[(Origin, Range<u32>)]>),
    /// A type conversion dropped attributes from the value.
    DroppedKeys(Arc<DroppedKeys>),
    /// The value also depends on the user's code at this origin, which a finding labels too.
    Related(Origin),
}

impl Provenance {
    /// Returns the provenance extended by `step`, or an empty one if that would exceed [`MAX_PROVENANCE_DEPTH`].
    pub(crate) fn append_step(self, step: ProvenanceStep) -> Self {
        let mut has_dropped_keys = matches!(step, ProvenanceStep::DroppedKeys(_));
        let mut max_depth = 0;
        let mut add_predecessor = |predecessor: &Self| {
            if let Some(node) = &predecessor.0 {
                has_dropped_keys |= node.has_dropped_keys;
                max_depth = max_depth.max(node.depth);
            }
        };
        add_predecessor(&self);
        match &step {
            ProvenanceStep::ElementOf(collection) => add_predecessor(collection),
            ProvenanceStep::Computed(inputs) => {
                for (input, _) in inputs {
                    add_predecessor(&input.provenance);
                }
            }
            ProvenanceStep::Related(origin) => add_predecessor(&origin.provenance),
            ProvenanceStep::Referenced(_) | ProvenanceStep::DroppedKeys(_) => {}
        }
        if max_depth >= MAX_PROVENANCE_DEPTH {
            return Self(None);
        }
        Self(Some(triomphe::Arc::new(ProvenanceNode { step, previous: self, has_dropped_keys, depth: max_depth + 1 })))
    }

    /// Returns `true` if there are no steps.
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Returns `true` if a [`ProvenanceStep::DroppedKeys`] is reachable.
    pub(crate) fn has_dropped_keys(&self) -> bool {
        self.0.as_ref().is_some_and(|node| node.has_dropped_keys)
    }

    /// Returns the steps of this list, most recent first, without those of the linked collections and inputs.
    pub(crate) fn iter_steps(&self) -> impl Iterator<Item = &ProvenanceStep> {
        std::iter::successors(self.0.as_deref(), |node| node.previous.0.as_deref()).map(|node| &node.step)
    }

    /// Calls `visit` on each step, most recent first. If it returns `true` for an `ElementOf` or `Computed` step, also
    /// visits the steps of the collection or inputs. Returns `false` if the traversal reached [`MAX_VISITED_STEPS`].
    pub(crate) fn visit_steps<'p>(&'p self, mut visit: impl FnMut(&'p ProvenanceStep) -> bool) -> bool {
        let mut remaining_steps = MAX_VISITED_STEPS;
        self.visit_steps_with_limit(&mut remaining_steps, &mut visit);
        remaining_steps > 0
    }

    fn visit_steps_with_limit<'p>(
        &'p self,
        remaining_steps: &mut usize,
        visit: &mut impl FnMut(&'p ProvenanceStep) -> bool,
    ) {
        for step in self.iter_steps() {
            if *remaining_steps == 0 {
                return;
            }
            *remaining_steps -= 1;
            if !visit(step) {
                continue;
            }
            match step {
                ProvenanceStep::ElementOf(collection) => collection.visit_steps_with_limit(remaining_steps, visit),
                ProvenanceStep::Computed(inputs) => {
                    for (input, _) in inputs {
                        input.provenance.visit_steps_with_limit(remaining_steps, visit);
                    }
                }
                _ => {}
            }
        }
    }
}
