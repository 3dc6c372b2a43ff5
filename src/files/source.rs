//! A file's text, and how to put it back.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, ensure};

use super::encoding::{self, Encoding};
use crate::yaml::{MAX_BYTES, Problem};

#[derive(Clone)]
pub struct Source {
    /// As the user would write it, with forward slashes.
    pub name: Arc<str>,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub text: String,
    pub encoding: Encoding,
    pub role: Role,
}

/// How a file came to be read, which says how surely it is a manifest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Named,
    InFolder,
    /// A chart's template or a kustomization's patch: it has a say in objects, but is not one.
    Fragment,
}

impl Source {
    pub fn read(path: &Path, role: Role) -> anyhow::Result<Self> {
        let name = path
            .strip_prefix(".")
            .unwrap_or(path)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        let bytes = read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            path: Some(path.to_owned()),
            role,
            ..Self::new(&name, bytes)
        })
    }

    pub fn stdin() -> anyhow::Result<Self> {
        let bytes =
            read_within_limit(io::stdin().lock(), 0).context("cannot read standard input")?;
        Ok(Self::new("<stdin>", bytes))
    }

    pub fn new(name: &str, bytes: Vec<u8>) -> Self {
        let (text, encoding) = encoding::decode(bytes);
        Self {
            name: name.into(),
            path: None,
            text,
            encoding,
            role: Role::Named,
        }
    }

    /// Replaces the file at `path`, from which this was read, with `text` in one step.
    pub fn overwrite(&self, path: &Path, text: &str) -> anyhow::Result<()> {
        // Through a link, the file is replaced and the link stays.
        let path = fs::canonicalize(path)?;
        let metadata = fs::metadata(&path)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(!metadata.permissions().readonly(), "it is read-only");
        ensure!(
            fs::read(&path)? == self.encoding.encode(&self.text),
            "it changed after it was read, or its encoding is damaged"
        );
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(&self.encoding.encode(text))?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away. For anyone else it becomes theirs, as in an editor.
            _ = fchown(&file, None, Some(metadata.gid()));
            _ = fchown(&file, Some(metadata.uid()), None);
        }
        file.as_file().set_permissions(metadata.permissions())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    }
}

fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len())?;
    read_within_limit(file, size)
}

fn read_within_limit(reader: impl Read, expected: usize) -> anyhow::Result<Vec<u8>> {
    ensure!(expected <= MAX_BYTES, Problem::TooLarge);
    let mut bytes = Vec::with_capacity(expected);
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_BYTES, Problem::TooLarge);
    Ok(bytes)
}
