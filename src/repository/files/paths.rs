//! What paths and the names of files say.

use std::{
    env, fs,
    path::{Component, MAIN_SEPARATOR, Path, PathBuf},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub const STDIN: &str = "-";
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The `.scaleguard.yaml` that is nearest above the paths, within their repository.
pub fn config_file(paths: &[PathBuf]) -> anyhow::Result<Option<PathBuf>> {
    let mut all = paths.iter().map(|path| (path, config_above(path)));
    let Some((first, file)) = all.next() else {
        return Ok(None);
    };
    if let Some((other, _)) = all
        .find(|(path, other)| *other != file && path.exists())
        .filter(|_| first.exists())
    {
        let (first, other) = (first.display(), other.display());
        anyhow::bail!(
            "{first} and {other} do not have the same .scaleguard.yaml; check them apart, or give --config"
        );
    }
    Ok(file)
}

fn config_above(typed: &Path) -> Option<PathBuf> {
    let typed = if typed == Path::new(STDIN) {
        Path::new(".")
    } else {
        typed
    };
    let path = fs::canonicalize(typed).ok()?;
    let root = root_of(typed, &path);
    let folders = path
        .ancestors()
        .take_while(|folder| folder.starts_with(&root));
    folders
        .map(|folder| folder.join(".scaleguard.yaml"))
        .find(|file| file.is_file())
}

/// Where the repository of a given path ends: at Git's root, else at the working folder, else at the path.
pub fn root_of(typed: &Path, real: &Path) -> PathBuf {
    let working_folder = env::current_dir().and_then(fs::canonicalize).ok();
    let above = working_folder.filter(|folder| typed.is_relative() && real.starts_with(folder));
    let own = real.parent().filter(|_| !real.is_dir()).unwrap_or(real);
    git_root(real).or(above).unwrap_or(own.to_owned())
}

pub fn git_root(path: &Path) -> Option<PathBuf> {
    let is_root =
        |folder: &&Path| folder.join(".git/HEAD").is_file() || folder.join(".git").is_file();
    path.ancestors().find(is_root).map(Path::to_owned)
}

/// Patterns as `.gitignore` has them.
pub fn patterns(globs: &[String]) -> anyhow::Result<Gitignore> {
    let mut builder = GitignoreBuilder::new("");
    builder.allow_unclosed_class(false);
    for glob in globs {
        let anchored = glob.strip_prefix("./").map(|rest| format!("/{rest}"));
        builder.add_line(None, anchored.as_ref().unwrap_or(glob))?;
    }
    Ok(builder.build()?)
}

/// The way from the folder `from` to `path`.
pub fn relative(path: &Path, from: &Path) -> PathBuf {
    let way = from.ancestors().enumerate().find_map(|(up, folder)| {
        Some(PathBuf::from("../".repeat(up)).join(path.strip_prefix(folder).ok()?))
    });
    way.unwrap_or_else(|| path.to_owned())
}

/// Without `.` and `..`, whatever is on disk.
pub fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = result.pop(),
            Component::CurDir => {}
            part => result.push(part),
        }
    }
    result
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

pub fn kustomization_in(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATIONS
        .iter()
        .map(|name| folder.join(name))
        .find(|file| file.is_file())
}

pub fn is_kustomization(path: &Path) -> bool {
    KUSTOMIZATIONS.iter().any(|name| path.ends_with(name))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn may_be_manifest(path: &Path) -> bool {
    is_kustomization(path) || has_extension(path, &["yaml", "yml", "json"])
}

/// Whether another tool makes manifests of it.
pub fn is_template(path: &Path) -> bool {
    has_extension(
        path,
        &[
            "cue",
            "envsubst",
            "gotmpl",
            "j2",
            "jinja",
            "jinja2",
            "jsonnet",
            "libsonnet",
            "template",
            "tf",
            "tftpl",
            "tmpl",
            "tpl",
        ],
    )
}
