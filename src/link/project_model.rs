//! The models of several root instances, addressed by qualified ids.

use std::ops::Index;

use super::{Qualified, RootInstanceId};
use crate::model::{Model, Network, NetworkId};

/// One root module in one environment, as part of a [`ProjectModel`].
pub(crate) struct LinkedInstance<'m> {
    pub model: &'m Model,
    /// The root module and environment as a message names them.
    pub display_name: String,
    /// Whether the run reports findings in this instance. An unselected instance is included only so that the selected
    /// ones can be compared with it.
    pub is_selected: bool,
}

/// The input of project-scoped rules, which compare the root instances of one project with each other.
pub(crate) struct ProjectModel<'m> {
    instances: Vec<LinkedInstance<'m>>,
}

impl<'m> ProjectModel<'m> {
    /// Links `instances`. The [`RootInstanceId`] of each is its index in `instances`.
    pub(crate) fn new(instances: Vec<LinkedInstance<'m>>) -> Self {
        Self { instances }
    }

    /// Returns the instance that `id` identifies.
    pub(crate) fn get_instance(&self, id: RootInstanceId) -> &LinkedInstance<'m> {
        &self.instances[id.0]
    }

    /// Returns the networks of every instance.
    pub(crate) fn iter_networks(&self) -> impl Iterator<Item = (Qualified<NetworkId>, &'m Network)> {
        self.instances.iter().enumerate().flat_map(|(instance_index, instance)| {
            let networks = instance.model.networks.iter().enumerate();
            networks.map(move |(index, network)| (RootInstanceId(instance_index).qualify_id(NetworkId(index)), network))
        })
    }
}

impl<Id> Index<Qualified<Id>> for ProjectModel<'_>
where
    Model: Index<Id>,
{
    type Output = <Model as Index<Id>>::Output;

    fn index(&self, id: Qualified<Id>) -> &Self::Output {
        &self.get_instance(id.instance).model[id.local_id]
    }
}
