//! Runs a plan's tool on a private copy of its files, and reads what comes out.

mod process;
mod tools;
mod unit;
mod workspace;

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;

pub use self::unit::Unit;
pub(super) use self::workspace::Workspace;
use super::plan::{Affects, Cause, Plan, Tool};
use crate::engine::model::Reader;

/// The flags of every command that renders.
#[derive(Clone, clap::Args)]
#[group(id = "rendering")]
pub struct Rendering {
    /// Read the files as they are, and run neither kustomize nor helm
    #[arg(long)]
    pub no_render: bool,
    /// Let kustomize and helm fetch remote bases and charts
    #[arg(long, conflicts_with = "no_render")]
    pub allow_network: bool,
    /// How long one run of kustomize or helm may take
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    pub render_timeout: u32,
}

/// Why there is no output. A tool that refuses its input gives [`Cause::Fails`], and its own words.
pub(super) type Failure = (Cause, String);
type Output = Result<Arc<str>, Failure>;

pub struct Renderer {
    pub rendering: Rendering,
    /// By a hash of all that the tool is given.
    outputs: Mutex<HashMap<u64, Arc<OnceLock<Output>>>>,
    hasher: RandomState,
}

impl Renderer {
    pub fn new(rendering: Rendering) -> Self {
        Self {
            rendering,
            outputs: Mutex::default(),
            hasher: RandomState::new(),
        }
    }

    /// What cannot be rendered is read as it is written.
    pub(super) fn render(&self, mut plan: Plan, reader: &Reader) -> Unit {
        let output = match &plan.tool {
            _ if plan.unknown(Affects::WholeUnit).is_some() => {
                return Unit::as_written(plan, reader);
            }
            Tool::Plain => return Unit::as_written(plan, reader),
            Tool::Generated(text) => Ok(text.clone()),
            _ if self.rendering.no_render => Err((Cause::Unknown, "--no-render was given".into())),
            tool => {
                let output = self
                    .outputs
                    .lock()
                    .entry(self.hasher.hash_one(tool))
                    .or_default()
                    .clone();
                output
                    .get_or_init(|| {
                        tools::run(tool, &Workspace::new(&self.rendering)?).map(Arc::from)
                    })
                    .clone()
            }
        };
        let output = output.and_then(|text| match &plan.variables {
            Some(variables) => variables
                .substitute(&text)
                .map(Arc::from)
                .ok_or((Cause::Unknown, "its variables make too much text".into())),
            None => Ok(text),
        });
        match output {
            Ok(text) => Unit::rendered(plan, &text, reader),
            Err((Cause::Fails, said)) => Unit::refused(plan, &said, reader),
            Err((cause, reason)) => {
                plan.note(&plan.declared_at.clone(), cause, Affects::WholeUnit, reason);
                Unit::as_written(plan, reader)
            }
        }
    }
}
