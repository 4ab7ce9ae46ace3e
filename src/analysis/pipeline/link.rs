//! The link stage: determines which root instances (a root module in one environment) make up the model of each project
//! that has project-scoped rules, which compare root instances with each other.

use rayon::prelude::*;

use super::evaluate::InstanceState;
use crate::analysis::RootInstance;
use crate::analysis::root_instance::InstanceInputs;
use crate::analysis::run::AnalysisRun;
use crate::discovery::{Selection, discover_roots};
use crate::error::Error;
use crate::link::{LinkedInstance, ProjectModel};
use crate::model::Model;
use crate::providers::RESOURCE_FILTER;
use crate::rules;
use crate::workspace::Project;

/// The root instances of one project.
pub(super) struct ProjectLink {
    pub project_index: usize,
    /// For each selected instance, its index among the evaluated instances. These come first in the project model.
    pub instance_indexes: Vec<usize>,
    /// The instances outside the selection, so that a partial run reports what a full run would.
    unselected_instances: Vec<(RootInstance, Model)>,
}

impl ProjectLink {
    /// Returns the model of `project`. `instances` is the result of the evaluate stage.
    pub(crate) fn to_project_model<'m>(
        &'m self,
        project: &Project,
        instances: &'m [InstanceState],
    ) -> ProjectModel<'m> {
        let link_instance = |root_instance: &RootInstance, model, is_selected| LinkedInstance {
            model,
            display_name: root_instance.format_display_name(project),
            is_selected,
        };
        let selected = self.instance_indexes.iter().filter_map(|&index| instances[index].get_model());
        let selected = selected.map(|(root_instance, model)| link_instance(root_instance, model, true));
        let unselected = self.unselected_instances.iter();
        let unselected = unselected.map(|(root_instance, model)| link_instance(root_instance, model, false));
        ProjectModel::new(selected.chain(unselected).collect())
    }
}

impl AnalysisRun<'_> {
    /// Groups `instances` by project, for the projects that have project-scoped rules.
    pub(super) fn link_projects(&self, instances: &[InstanceState]) -> Result<Vec<ProjectLink>, Error> {
        let mut links = Vec::new();
        for (project_index, project) in self.projects.iter().enumerate() {
            if !rules::has_project_rules(&self.configs[project_index].policy) {
                continue;
            }
            let (instance_indexes, selected_instances): (Vec<_>, Vec<_>) = instances
                .iter()
                .enumerate()
                .filter(|(_, instance)| instance.get_project_index() == project_index)
                .filter_map(|(index, instance)| Some((index, instance.get_model()?.0)))
                .unzip();
            let unselected_instances = if selected_instances.is_empty() || self.is_fully_selected(project) {
                Vec::new()
            } else {
                self.evaluate_unselected_instances(project_index, &selected_instances)?
            };
            links.push(ProjectLink { project_index, instance_indexes, unselected_instances });
        }
        Ok(links)
    }

    /// Evaluates the instances of the project at `project_index` that are not among `selected_instances`.
    fn evaluate_unselected_instances(
        &self,
        project_index: usize,
        selected_instances: &[&RootInstance],
    ) -> Result<Vec<(RootInstance, Model)>, Error> {
        let project = &self.projects[project_index];
        let full_selection = Selection {
            paths: vec![project.dir.clone()],
            tf_var_env_variables: self.selection.tf_var_env_variables.clone(),
            ..Selection::default()
        };
        let discovered_roots =
            discover_roots(self.workspace, self.projects, self.unit_modules, &full_selection, &RESOURCE_FILTER)?;
        let mut unselected_inputs = Vec::new();
        for root in &discovered_roots.roots {
            if root.project_index != project_index || !root.module_tree.may_have_modeled_resources(root.module) {
                continue;
            }
            for environment in &root.environments {
                // The file of a `--var-file` option may duplicate any discovered environment under another name. With
                // that option, every environment of a selected root module therefore counts as selected.
                let is_selected = selected_instances.iter().any(|selected| {
                    selected.root_dir == root.module.get_root_dir()
                        && (self.has_var_file_option() || selected.environment.as_ref() == Some(&environment.name))
                });
                if !is_selected {
                    unselected_inputs.push(InstanceInputs {
                        root,
                        module: root.module,
                        environment: Some(environment),
                    });
                }
            }
        }
        let instances = unselected_inputs.into_par_iter().map(|inputs| {
            (RootInstance::new(project, inputs.module.get_root_dir(), inputs.environment), self.build_model(inputs))
        });
        Ok(instances.collect())
    }
}
