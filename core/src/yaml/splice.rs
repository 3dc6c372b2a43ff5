//! Changes to the text of a map's entries that leave every other byte alone.
//!
//! Each is made where the entry is written, which may be at an anchor that other places share.
//! Callers parse the result to see that it means what they intended.

use super::{Content, Entry, Node, Span, scalar};

const BLANKS: [char; 2] = [' ', '\t'];
const BREAKS: [char; 2] = ['\r', '\n'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

/// `text` with the splices made. They must be in order, and must not overlap.
pub fn apply<'a>(text: &str, splices: impl IntoIterator<Item = &'a Splice>) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for splice in splices {
        result += Span::new(copied..splice.span.start()).of(text);
        result += &splice.text;
        copied = splice.span.end();
    }
    result + Span::new(copied..text.len()).of(text)
}

/// A string in double quotes, which suits JSON as well.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A parsed document with its text.
#[derive(Clone, Copy)]
pub struct Editor<'a> {
    pub text: &'a str,
    pub root: &'a Node,
}

impl<'a> Editor<'a> {
    /// Gives an entry another key, in the quotes that it had.
    pub fn rename(self, entry: &Entry, key: &str) -> Splice {
        Splice {
            span: entry.key_span,
            text: self.spell_like(entry, key),
        }
    }

    /// Puts `value`, as it is to be written, in place of a scalar.
    pub fn replace(self, scalar: &Node, value: &str) -> Splice {
        let (start, end) = (scalar.span.start(), scalar.span.end());
        // A value that is left out has its place at the colon.
        match start == end && Span::new(start..start + 1).of(self.text) == ":" {
            true => splice(start + 1, start + 1, &format!(" {value}")),
            false => splice(start, end, value),
        }
    }

    /// Takes an entry out with its line or its comma. A comment beside it stays.
    pub fn remove(self, entry: &Entry) -> Option<Splice> {
        let map = self.owner(entry)?;
        let (start, end) = (entry.key_span.start(), self.end_of(entry));
        let (before, after) = (self.text.get(..start)?, self.text.get(end..)?);
        if self.is_flow(map) {
            let before = before.trim_end();
            return match after.trim_start().strip_prefix(',') {
                Some(after) => self.cut(start, self.text.len() - after.len()),
                None if before.ends_with(',') && !after.trim_start().starts_with('#') => {
                    Some(splice(before.len() - 1, end, ""))
                }
                None => self.cut(start, end),
            };
        }
        match map.entries() {
            // With nothing under it the parent would be null, which is not an empty map.
            [_] => Some(splice(start, end, "{}")),
            _ => self.cut(start, end),
        }
    }

    /// Takes an item out of a list. A comment after it stays.
    pub fn remove_item(self, list: &Node, item: &Node) -> Option<Splice> {
        let (start, end) = (
            item.span.start(),
            item.span.start() + self.written(item).trim_end().len(),
        );
        let (before, after) = (self.text.get(..start)?.trim_end(), self.text.get(end..)?);
        match (
            self.written(list).starts_with('['),
            after.trim_start().strip_prefix(','),
        ) {
            (true, Some(after)) => self.cut(start, self.text.len() - after.len()),
            (true, None) => Some(splice(before.trim_end_matches(',').len(), end, "")),
            _ if list.items().len() == 1 => {
                Some(splice(before.strip_suffix('-')?.len(), end, "[]"))
            }
            _ if before.trim_start() == "-" => {
                let next = after.trim_start_matches(BLANKS);
                let next = next.strip_prefix("\r\n").or(next.strip_prefix(BREAKS));
                next.map_or(self.cut(before.len() - 1, end), |next| {
                    Some(splice(
                        self.text.len() - self.text.trim_start_matches(BREAKS).len(),
                        self.text.len() - next.len(),
                        "",
                    ))
                })
            }
            _ => self.cut(before.strip_suffix('-')?.len(), end),
        }
    }

    /// Adds `value`, as it is to be written, under `keys`: one key, or more to make new maps.
    pub fn insert(self, map: &Node, keys: &[&str], value: &str) -> Option<Splice> {
        if map.is_null() {
            return Some(self.replace(map, &format!("{{{}}}", flow_entry(keys, value, quote))));
        }
        let mut own = map.entries().iter().filter(|entry| !entry.merged);
        let Some(first) = own.clone().next().or(map.entries().first()) else {
            let inside = map.span.start() + 1;
            return self
                .is_flow(map)
                .then(|| splice(inside, inside, &flow_entry(keys, value, quote)));
        };
        let is_flow = self.is_flow(self.owner(first)?);
        let spell = |key: &str| self.spell_like(first, key);
        let new_line = self.new_line_for(first, is_flow);
        let (entry, separator) = match (is_flow, new_line) {
            (true, line) => (
                flow_entry(keys, value, spell),
                format!(",{}", line.as_deref().unwrap_or(" ")),
            ),
            (false, line) => (block_entry(keys, value, line.as_deref()?, spell), line?),
        };
        let is_one_line = |entry: &&Entry| {
            let span = Span::new(entry.key_span.start()..entry.value.span.end());
            entry.value.is_scalar()
                && !entry.value.is_null()
                && !span.of(self.text).contains(BREAKS)
        };
        // A comma after a value would part it from its comment.
        let is_commented = |entry: &&Entry| {
            let after = Span::new(entry.value.span.end()..self.text.len()).of(self.text);
            after.trim_start_matches([' ', '\t', ',']).starts_with('#')
        };
        let Some(neighbour) =
            own.find(|entry| is_one_line(entry) && !(is_flow && is_commented(entry)))
        else {
            let at = first.key_span.start();
            return Some(splice(at, at, &(entry + &separator)));
        };
        let end = neighbour.value.span.end();
        let at = if is_flow {
            end
        } else {
            super::line_around(self.text, end).end
        };
        Some(splice(at, at, &(separator + &entry)))
    }

    /// How to write a string in `map`: bare where that is safe and the keys are bare too.
    pub fn spell_in(self, map: &Node, text: &str) -> String {
        map.entries()
            .first()
            .map_or_else(|| quote(text), |entry| self.spell_like(entry, text))
    }

    /// A scalar as it is written.
    pub fn written(self, node: &Node) -> &'a str {
        node.span.of(self.text)
    }

    fn spell_like(self, entry: &Entry, text: &str) -> String {
        let is_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && matches!(scalar::plain(text), Ok(Content::String(_)));
        match entry.key_span.of(self.text).chars().next() {
            Some('\'') if is_word => format!("'{text}'"),
            Some(first) if is_word && first != '"' => text.to_owned(),
            _ => quote(text),
        }
    }

    /// A line end and the indentation that lines up with `entry`.
    fn new_line_for(self, entry: &Entry, is_flow: bool) -> Option<String> {
        let before = self.text.get(..entry.key_span.start())?;
        let above = before.trim_end_matches([' ', '\t', '-']);
        let indentation = before.get(above.len()..)?.replace('-', " ");
        let line_end = ["\r\n", "\n", "\r"]
            .into_iter()
            .find(|end| above.ends_with(end));
        let on_first_line = || {
            if self.text.contains("\r\n") {
                "\r\n"
            } else {
                "\n"
            }
        };
        let line_end = line_end.or((!is_flow && above.is_empty()).then(on_first_line))?;
        Some(format!("{line_end}{indentation}"))
    }

    /// Cuts a range and the blanks after it, and its line if nothing else is on it.
    fn cut(self, start: usize, end: usize) -> Option<Splice> {
        let before = self.text.get(..start)?.trim_end_matches(BLANKS);
        let after = self.text.get(end..)?.trim_start_matches(BLANKS);
        let end = self.text.len() - after.len();
        let ends_line = after.is_empty() || after.starts_with(BREAKS);
        let above = ["\r\n", "\n", "\r"]
            .into_iter()
            .find_map(|line_end| before.strip_suffix(line_end));
        Some(splice(
            if ends_line {
                above.unwrap_or(before).len()
            } else {
                start
            },
            end,
            "",
        ))
    }

    /// The span of a block scalar takes in the empty lines after it.
    fn end_of(self, entry: &Entry) -> usize {
        entry.value.span.start() + self.written(&entry.value).trim_end().len()
    }

    fn is_flow(self, map: &Node) -> bool {
        self.written(map).starts_with('{')
    }

    /// The map in whose text an entry stands.
    fn owner(self, entry: &Entry) -> Option<&'a Node> {
        let mut node = self.root;
        loop {
            let mut own = node.entries().iter().filter(|candidate| !candidate.merged);
            if own
                .clone()
                .any(|candidate| candidate.key_span == entry.key_span)
            {
                return Some(node);
            }
            let items = node.items();
            let item =
                items.get(items.partition_point(|item| item.span.end() <= entry.key_span.start()));
            let holds = |child: &&Node| child.span.contains(entry.key_span);
            node = own
                .find_map(|candidate| Some(&candidate.value).filter(holds))
                .or(item.filter(holds))?;
        }
    }
}

fn splice(start: usize, end: usize, text: &str) -> Splice {
    Splice {
        span: Span::new(start..end),
        text: text.to_owned(),
    }
}

fn flow_entry(keys: &[&str], value: &str, spell: impl Fn(&str) -> String) -> String {
    let path: Vec<_> = keys.iter().map(|key| spell(key)).collect();
    format!(
        "{}: {value}{}",
        path.join(": {"),
        "}".repeat(keys.len().saturating_sub(1))
    )
}

fn block_entry(
    keys: &[&str],
    value: &str,
    new_line: &str,
    spell: impl Fn(&str) -> String,
) -> String {
    let lines = keys
        .iter()
        .enumerate()
        .map(|(depth, key)| format!("{}{}:", "  ".repeat(depth), spell(key)));
    format!("{} {value}", lines.collect::<Vec<_>>().join(new_line))
}
