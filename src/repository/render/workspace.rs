//! The private folder of one render. It is removed at the end, also if a signal ends the process.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
    process::{self, Command},
    sync::{LazyLock, OnceLock},
    thread,
};

use parking_lot::{Mutex, RwLock};

use super::{
    Failure, Rendering,
    process::{Child, Limits, kill_all},
};
use crate::{
    repository::plan::{Cause, Tree},
    signals,
};

/// Whatever makes a file or a process holds this, so that nothing is made after the clean-up.
static MAKING: RwLock<()> = RwLock::new(());
static FOLDERS: LazyLock<Mutex<HashSet<PathBuf>>> = LazyLock::new(Mutex::default);

pub struct Workspace<'a> {
    pub folder: PathBuf,
    rendering: &'a Rendering,
}

impl<'a> Workspace<'a> {
    pub fn new(rendering: &'a Rendering) -> Result<Self, Failure> {
        static WATCH: OnceLock<Result<(), Failure>> = OnceLock::new();
        WATCH
            .get_or_init(|| clean_up_on_signal().map_err(unusable))
            .clone()?;
        let _making = MAKING.read();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder
            .prefix("scaleguard-")
            .tempdir()
            .map_err(unusable)?
            .keep();
        let workspace = Self {
            folder: fs::canonicalize(&folder).unwrap_or(folder),
            rendering,
        };
        FOLDERS.lock().insert(workspace.folder.clone());
        // The tools work in an empty folder, where no name is taken for a path.
        fs::create_dir(workspace.folder.join("empty")).map_err(unusable)?;
        Ok(workspace)
    }

    pub fn write(&self, path: impl AsRef<Path>, text: &str) -> Result<(), Failure> {
        let (_making, path) = (MAKING.read(), self.folder.join(path));
        fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::write(&path, text))
            .map_err(unusable)
    }

    pub fn copy(&self, file: &Path, to: &Path) -> Result<(), Failure> {
        let _making = MAKING.read();
        fs::create_dir_all(to.parent().unwrap_or(to))
            .and_then(|()| fs::copy(file, to))
            .map(drop)
            .map_err(unusable)
    }

    pub fn write_tree(&self, name: &str, tree: &Tree) -> Result<PathBuf, Failure> {
        let (_making, folder) = (MAKING.read(), self.folder.join(name));
        tree.write_to(&folder).map_err(unusable).map(|()| folder)
    }

    /// What the command prints.
    pub fn run(&self, command: &mut Command) -> Result<String, Failure> {
        let tool = Path::new(command.get_program())
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let (errors, none) = (self.folder.join("errors"), self.folder.join("none"));
        command
            .current_dir(self.folder.join("empty"))
            .env("TMPDIR", &self.folder)
            .env("GIT_TERMINAL_PROMPT", "0");
        command
            .env("KUBECONFIG", &none)
            .env("HELM_PLUGINS", &none)
            .env("HELM_CACHE_HOME", self.folder.join("cache"));
        let limits = Limits {
            seconds: self.rendering.render_timeout,
            allow_network: self.rendering.allow_network,
        };
        let child = {
            let _making = MAKING.read();
            command.stderr(fs::File::create(&errors).map_err(unusable)?);
            Child::spawn(command, limits).map_err(|error| match error.kind() {
                // These come of the arguments, and so of the repository.
                io::ErrorKind::InvalidInput | io::ErrorKind::ArgumentListTooLong => (
                    Cause::Unknown,
                    format!("{tool} cannot be given its values: {error}"),
                ),
                _ => (Cause::NoTool, format!("cannot run {tool}: {error}")),
            })?
        };
        let (status, output) = child
            .finish()
            .map_err(|reason| (Cause::Unknown, format!("{tool} {reason}")))?;
        if status.success() {
            return Ok(output);
        }
        let said = self.tidy(&String::from_utf8_lossy(
            &fs::read(errors).unwrap_or_default(),
        ));
        // A tool that refuses its input exits with 1. Any other end says nothing of the input, and nor may a fetch.
        let cause = if status.code() == Some(1) && !limits.allow_network {
            Cause::Fails
        } else {
            Cause::Unknown
        };
        Err((
            cause,
            format!(
                "{tool} failed: {}",
                if said.is_empty() {
                    status.to_string()
                } else {
                    said
                }
            ),
        ))
    }

    /// On one line, without the warnings before the error, and with the repository's own paths.
    fn tidy(&self, said: &str) -> String {
        const LONGEST: usize = 600;
        let error = said
            .find("Error: ")
            .or(said.find("error: "))
            .and_then(|at| said.get(at + "Error: ".len()..));
        let error = error
            .unwrap_or(said)
            .split("Use --debug")
            .next()
            .unwrap_or_default();
        let mut text = Vec::from_iter(error.split_whitespace()).join(" ");
        for scratch in [self.folder.join("copy"), self.folder.clone()] {
            text = text
                .replace(&format!("{}/", scratch.display()), "")
                .replace(&*scratch.to_string_lossy(), ".");
        }
        // kustomize says at each level what it was doing, and last what went wrong.
        let start = text
            .char_indices()
            .rev()
            .nth(LONGEST)
            .and_then(|(at, _)| Some(at + text[at..].find(' ')?));
        start.map_or(text.clone(), |at| format!("…{}", &text[at..]))
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        let _making = MAKING.read();
        _ = fs::remove_dir_all(&self.folder);
        FOLDERS.lock().remove(&self.folder);
    }
}

fn unusable(error: io::Error) -> Failure {
    (
        Cause::NoTool,
        format!("cannot use a temporary folder: {error}"),
    )
}

fn clean_up_on_signal() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    let signal = {
        let _context = runtime.enter();
        signals::termination(true)?
    };
    thread::Builder::new().spawn(move || {
        let number = runtime.block_on(signal);
        let _never_released = MAKING.write();
        kill_all();
        FOLDERS
            .lock()
            .iter()
            .for_each(|folder| _ = fs::remove_dir_all(folder));
        process::exit(128 + number)
    })?;
    Ok(())
}
