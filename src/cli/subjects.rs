//! How `simulate`, `test` and `probe` find their objects.

use std::path::{Path, PathBuf};

use super::check::open;
use crate::{
    check::{self, Check},
    config,
    report::{printable, to_stderr},
    repository::{Renderer, Rendering, Repository, Unit, Units},
    simulate::Subject,
};

#[derive(clap::Args)]
pub struct Sources {
    /// Leave out the files that match, as a line of .gitignore would
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// The namespace of objects that name none [default: default; for probe, the context's]
    #[arg(short, long, value_name = "NS")]
    pub namespace: Option<String>,
    #[command(flatten)]
    rendering: Rendering,
    #[command(flatten)]
    config: config::Options,
}

pub struct Found<'a> {
    pub subject: Subject<'a>,
    /// Whether a given path has a part in the object itself, and not only in its unit.
    pub is_selected: bool,
    unit: &'a Unit,
    /// The file that it is made from.
    file: Option<&'a Path>,
}

impl Found<'_> {
    pub fn is_written_in(&self, folder: &Path) -> bool {
        self.file.is_some_and(|file| file.parent() == Some(folder))
    }

    pub fn unit_includes(&self, folder: &Path) -> bool {
        let plan = &self.unit.plan;
        let mut files = plan
            .inputs
            .files
            .iter()
            .chain(plan.destination.declared_by.last());
        self.is_written_in(folder) || files.any(|file| file.parent() == Some(folder))
    }
}

impl Sources {
    /// Renders as `check` does, and says on standard error what could not be read or rendered.
    pub fn render<T>(
        self,
        paths: &[PathBuf],
        then: impl FnOnce(&Check, &Units) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let (repository, config) = open(paths, &self.exclude, self.config, false)?;
        let check = Check {
            config: &config,
            renderer: &Renderer::new(self.rendering),
            namespace: self.namespace.as_deref().unwrap_or("default"),
            complete: false,
            upgrade_to: None,
        };
        let units = check.units(&repository)?;
        for gap in check::report(&units, Vec::new(), &config).diagnostics {
            let place = gap.location.map(|location| format!("{location}: "));
            to_stderr(format_args!(
                "note: {}{}",
                place.unwrap_or_default(),
                printable(&gap.message)
            ));
        }
        then(&check, &units)
    }

    /// The same, down to each ScaledObject and ScaledJob.
    pub fn read<T>(
        self,
        paths: &[PathBuf],
        then: impl FnOnce(&Repository, &[Found]) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.render(paths, |check, units| {
            let scaled = check.scaled(units)?;
            let found = scaled.iter().map(|(unit, manifest, judgement)| {
                let origin = match unit.is_rendered {
                    true => unit
                        .plan
                        .inputs
                        .base(&manifest.origin)
                        .map(|(_, base)| base),
                    false => Some(&manifest.origin),
                };
                Found {
                    subject: Subject::new(judgement, &unit.plan.name, &unit.secrets),
                    is_selected: manifest.is_selected,
                    unit,
                    file: origin.map(|origin| Repository::path_of(&origin.file)),
                }
            });
            then(units.repository, &Vec::from_iter(found))
        })
    }
}
