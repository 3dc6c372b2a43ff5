//! Values that a renderer was given from Secrets, and so may have put anywhere.

use std::collections::HashSet;

use super::{HIDDEN, message};
use crate::{engine::credential, yaml};

/// A shorter word is part of many others by chance.
const SHORTEST_WORD: usize = 4;

#[derive(Default)]
pub struct Secrets {
    values: Vec<String>,
    /// The words of the files that are not secret.
    public: HashSet<String>,
}

impl Secrets {
    pub fn new<'a>(
        values: impl IntoIterator<Item = &'a str>,
        public: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let values = values.into_iter().filter(|value| !value.is_empty());
        let values = Vec::from_iter(values.map(String::from));
        let public = public.into_iter().take_while(|_| !values.is_empty());
        Self {
            public: public.flat_map(words).map(String::from).collect(),
            values,
        }
    }

    /// A finding has users' text in quotes, and nowhere else. A chart can change a value in any way,
    /// so quoted text is shown only if it is made of words from files that are not secret.
    pub fn hide_in_finding(&self, text: &str) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('"').filter(|_| !self.values.is_empty()) {
            let mut is_escaped = false;
            let end = after.find(|character| {
                let closes = character == '"' && !is_escaped;
                is_escaped = character == '\\' && !is_escaped;
                closes
            });
            let quoted = &after[..end.unwrap_or(after.len())];
            let is_public = words(quoted).all(|word| self.public.contains(word))
                && !self.values.iter().any(|value| {
                    quoted == value || (value.len() > SHORTEST_WORD && quoted.contains(value))
                });
            shown += &format!("{before}\"{}\"", if is_public { quoted } else { HIDDEN });
            rest = after.get(quoted.len() + 1..).unwrap_or_default();
        }
        shown + rest
    }

    pub fn has_number(&self, number: f64) -> bool {
        self.values
            .iter()
            .any(|value| value.trim().parse() == Ok(number))
    }

    /// Tools print parts of what they read: up to a comma, after a space, or the first few letters.
    pub fn hide_in_error(&self, error: &str) -> String {
        // Go prints the whole of a value that it cannot use.
        let dump = ["map[", "interface {}{"]
            .iter()
            .filter_map(|start| error.find(start))
            .min();
        let text = message(&error[..dump.unwrap_or(error.len())]);
        let parts = text
            .split_inclusive(|c: char| !c.is_alphanumeric())
            .flat_map(|part| {
                let (word, after) =
                    part.split_at(part.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
                let is_secret = word.len() >= SHORTEST_WORD
                    && self.values.iter().any(|value| value.contains(word));
                [if is_secret { HIDDEN } else { word }, after]
            });
        parts.chain(dump.map(|_| HIDDEN)).collect()
    }
}

/// Whether a document, which may not parse, is a Secret.
pub fn is_secret(document: &str) -> bool {
    let mut pairs = yaml::words(document).zip(yaml::words(document).skip(1));
    pairs.any(|pair| pair == ("kind", "Secret"))
}

/// The values in a document that may not parse, which is often what an error is about: all those
/// of a Secret, and of any other those under a key such as `password`.
pub fn secret_values(document: &str) -> impl Iterator<Item = &str> {
    const PUBLIC: [&str; 5] = ["apiVersion", "kind", "name", "namespace", "type"];
    let is_secret = is_secret(document);
    document.lines().filter_map(move |line| {
        let (key, value) = line.split_once(':').unwrap_or(("", line));
        let is_public = PUBLIC.contains(&key.trim()) && !key.starts_with("    ");
        ((is_secret && !is_public) || credential::is_in(line)).then_some(value)
    })
}

/// What a `secretGenerator` may read: a kustomization's literals, and all of any other file.
pub fn generator_values(text: &str) -> impl Iterator<Item = &str> {
    let is_kustomization = text.contains("Generator") || text.contains("resources:");
    let mut in_literals = false;
    text.lines()
        .filter(move |line| {
            let is_item = line.trim_start().starts_with('-') && !line.contains("name:");
            in_literals =
                line.contains("literals") || (in_literals && (is_item || !line.contains(':')));
            in_literals || !is_kustomization
        })
        .map(|line| {
            line.split_once('=')
                .or(line.split_once("literals"))
                .map_or(line, |(_, value)| value)
        })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}
