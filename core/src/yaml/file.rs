//! A file's text, and how to put it back without changing another byte.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Lines, MAX_BYTES, Position, Problem};

/// What decoding puts in place of bytes that are not valid, as kubectl does.
const REPLACEMENT: &str = "\u{fffd}";

#[derive(Clone, Default)]
pub struct TextFile {
    /// As the user would write it, with forward slashes.
    pub name: Arc<str>,
    /// The same from the root of its repository, if it is in one.
    pub in_repository: Option<Arc<str>>,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub text: String,
    /// What the byte order mark says, if there is one.
    mark: Option<&'static Encoding>,
    /// The bytes behind each [`REPLACEMENT`], such as a Latin-1 letter in a comment.
    replaced: Vec<Vec<u8>>,
    lines: OnceLock<Lines>,
}

impl TextFile {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let name = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
        let name = name.replace(std::path::MAIN_SEPARATOR, "/");
        let read = || {
            let file = File::open(path)?;
            read_within_limit(&file, file.metadata()?.len())
        };
        let bytes = read().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            path: Some(path.to_owned()),
            ..Self::new(&name, &bytes)
        })
    }

    pub fn stdin() -> anyhow::Result<Self> {
        let bytes = read_within_limit(io::stdin(), 0).context("cannot read standard input")?;
        Ok(Self::new("<stdin>", &bytes))
    }

    pub fn new(name: &str, bytes: &[u8]) -> Self {
        let (text, encoding, _) = UTF_8.decode(bytes);
        let chunks = bytes.utf8_chunks();
        let replaced = chunks.take_while(|_| encoding == UTF_8).flat_map(|chunk| {
            let written = chunk.valid().matches(REPLACEMENT).map(Vec::from);
            written.chain([chunk.invalid().to_vec()])
        });
        Self {
            name: name.into(),
            text: text.into_owned(),
            mark: Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
            replaced: replaced.collect(),
            ..Self::default()
        }
    }

    /// The same file with other text.
    pub fn with_text(&self, text: String) -> Self {
        Self {
            text,
            lines: OnceLock::new(),
            ..self.clone()
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let lines = self.lines.get_or_init(|| Lines::new(&self.text));
        lines.position(&self.text, offset)
    }

    /// `text` as this file was saved.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let text = [self.mark.map_or("", |_| "\u{feff}"), text].concat();
        let units = text.encode_utf16();
        if self.mark == Some(UTF_16LE) {
            return units.flat_map(u16::to_le_bytes).collect();
        } else if self.mark == Some(UTF_16BE) {
            return units.flat_map(u16::to_be_bytes).collect();
        } else if text.matches(REPLACEMENT).count() != self.text.matches(REPLACEMENT).count() {
            return text.into();
        }
        let parts = text.split(REPLACEMENT).map(str::as_bytes);
        let replaced = self.replaced.iter().map(Vec::as_slice).chain([&[][..]]);
        Vec::from_iter(parts.zip(replaced).flat_map(<[_; 2]>::from)).concat()
    }

    /// Replaces the file at `path`, from which this was read, with `text` in one step.
    pub fn overwrite(&self, path: &Path, text: &str) -> anyhow::Result<()> {
        // Through a link, the file is replaced and the link stays.
        let path = fs::canonicalize(path)?;
        let metadata = fs::metadata(&path)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(!metadata.permissions().readonly(), "it is read-only");
        ensure!(
            fs::read(&path)? == self.encode(&self.text),
            "it changed after it was read, or its encoding is damaged"
        );
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(&self.encode(text))?;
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

fn read_within_limit(reader: impl Read, expected: u64) -> anyhow::Result<Vec<u8>> {
    ensure!(expected <= MAX_BYTES as u64, Problem::TooLarge);
    let mut bytes = Vec::with_capacity(expected as usize);
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_BYTES, Problem::TooLarge);
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::values;

    #[test]
    fn every_encoding_gives_the_text_and_its_bytes_back() {
        for bytes in [
            &b"a: \xC3\xA9"[..],
            b"\xEF\xBB\xBFa: \xC3\xA9",
            b"\xFF\xFEa\0:\0 \0\xE9\0",
            b"\xFE\xFF\0a\0:\0 \0\xE9",
        ] {
            let file = TextFile::new("a", bytes);
            assert_eq!(file.text, "a: é");
            assert_eq!(file.encode(&file.text), bytes);
        }
    }

    #[test]
    fn utf_16_without_its_mark_is_named() {
        for bytes in [b"a\0:\0 \0b\0", b"\0a\0:\0 \0b"] {
            let error = values(&TextFile::new("a", bytes).text).find_map(Result::err);
            assert_eq!(error.unwrap().problem, Problem::UnmarkedUtf16);
        }
    }

    #[test]
    fn bytes_of_a_legacy_encoding_survive() {
        let bytes = b"a: b # caf\xE9 \xEF\xBF\xBD \x93\xFF\xFE\n";
        let file = TextFile::new("a", bytes);
        assert_eq!(values(&file.text).next().unwrap().unwrap()["a"], "b");
        assert_eq!(file.encode(&file.text), bytes);
    }
}
