//! `scaleguard test`.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, ensure};

use super::subjects::{Found, Sources};
use crate::{
    report::{Syntax, to_stdout},
    repository::Repository,
    simulate::{SUFFIXES, Suite},
};

#[derive(clap::Args)]
pub struct Args {
    /// Folders to search for *.scaling-test.yaml, or such files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to show the results
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    sources: Sources,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Junit,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let real = |path: &PathBuf| {
        fs::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))
    };
    let given = args.paths.iter().map(real).collect::<Result<Vec<_>, _>>()?;
    // A test needs the objects beside it.
    let folders = args
        .paths
        .iter()
        .map(|path| match path.parent().filter(|_| path.is_file()) {
            Some(folder) => Path::new(".").join(folder),
            None => path.clone(),
        });
    let suite = (args.sources).read(&Vec::from_iter(folders), |repository, found| {
        play(&given, repository, found)
    })?;
    match args.output {
        Format::Text => to_stdout(Syntax::Text, |out| suite.write_text(out)),
        Format::Junit => to_stdout(Syntax::Xml, |out| suite.write_junit(out)),
    }?;
    Ok(ExitCode::from(u8::from(suite.failures() > 0)))
}

fn play(given: &[PathBuf], repository: &Repository, found: &[Found]) -> anyhow::Result<Suite> {
    let is_test = |file: &&PathBuf| {
        let name = file.to_string_lossy();
        SUFFIXES.iter().any(|suffix| name.ends_with(suffix)) && !repository.is_excluded(file)
    };
    let tests = BTreeSet::from_iter(
        given
            .iter()
            .flat_map(|path| repository.below(path))
            .filter(is_test),
    );
    ensure!(
        !tests.is_empty(),
        "there is no *{} among the paths",
        SUFFIXES[0]
    );
    let mut suite = Suite::default();
    for test in tests {
        let folder = test.parent().unwrap_or(test);
        let those = |is_near: &dyn Fn(&Found) -> bool| {
            Vec::from_iter(
                found
                    .iter()
                    .filter(|own| is_near(own))
                    .map(|own| &own.subject),
            )
        };
        let (written, included) = (
            those(&|own| own.is_written_in(folder)),
            those(&|own| own.unit_includes(folder)),
        );
        suite.run(&*repository.read(test)?, &written, &included)?;
    }
    Ok(suite)
}
