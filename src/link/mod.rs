//! The link stage: combines the models of a project's root instances (a root module in one environment) into one
//! [`ProjectModel`].
//!
//! An id such as `NetworkId` is an index into one model, and the id of an unknown value is also valid only within one
//! evaluation. Code that compares two root instances must therefore use [`Qualified`] ids.

mod project_model;
mod qualified;

pub(crate) use project_model::{LinkedInstance, ProjectModel};
pub(crate) use qualified::{Qualified, RootInstanceId};
