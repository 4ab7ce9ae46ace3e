//! Ids that are unique among all the root instances of a project.

/// The index of a root instance in its [`ProjectModel`](super::ProjectModel).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RootInstanceId(pub usize);

/// An id of one model, such as a `NetworkId`, together with the root instance that the model belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Qualified<Id> {
    pub instance: RootInstanceId,
    pub local_id: Id,
}

impl RootInstanceId {
    /// Returns `local_id`, which belongs to this instance's model, as a project-wide id.
    pub(crate) fn qualify_id<Id>(self, local_id: Id) -> Qualified<Id> {
        Qualified { instance: self, local_id }
    }
}
