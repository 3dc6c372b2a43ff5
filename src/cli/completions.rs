//! `scaleguard completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::report::{Syntax, to_stdout};

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut super::Cli::command(),
        "scaleguard",
        &mut script,
    );
    to_stdout(Syntax::Verbatim, |out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
