//! The engine's verdict on each object of some files.

use super::{manifests::Manifests, schema::Release};
use crate::{
    config::Config,
    engine::{self, finding::Finding, installation::Installation, world::Files},
    parallel,
};

/// What the engine says of one object.
pub struct Verdict {
    pub findings: Vec<Finding>,
    pub release: Release,
}

impl Verdict {
    pub fn new(findings: Vec<Finding>, installation: &Installation) -> Self {
        Self {
            findings,
            release: Release {
                version: installation.version,
                is_certain: installation.version_is_certain,
            },
        }
    }

    /// The verdicts that the files alone give.
    pub fn all(
        manifests: &Manifests,
        config: &Config,
        complete: bool,
    ) -> impl Iterator<Item = Self> {
        let world = Files {
            index: &manifests.index,
            complete,
        };
        parallel::map(manifests.judged(), move |object| {
            let installation =
                Installation::serving(&object.key.namespace, &world, &config.overrides);
            Self::new(
                engine::judge(object, &world, &config.overrides),
                &installation,
            )
        })
    }
}
