//! From a template's text to its tree.

use super::{MAX_DEPTH, Outcome};

const MALFORMED: &str = "is not one that scaleguard can read";

pub enum Node<'t> {
    Text(&'t str),
    Action(Vec<&'t str>),
    /// `if`, `with` or `range`.
    Block {
        keyword: &'t str,
        head: Vec<&'t str>,
        body: Vec<Node<'t>>,
        otherwise: Vec<Node<'t>>,
    },
}

/// If `is_flat`, no word is a keyword.
pub fn parse<'t>(
    mut text: &'t str,
    (open, close): (&str, &str),
    is_flat: bool,
) -> Outcome<Vec<Node<'t>>> {
    let mut flat = Vec::new();
    while let Some((before, rest)) = text.split_once(open) {
        let trimmed = rest
            .strip_prefix('-')
            .filter(|rest| rest.starts_with(char::is_whitespace));
        flat.push(Node::Text(if trimmed.is_some() {
            before.trim_end()
        } else {
            before
        }));
        let (mut words, after) = words(trimmed.unwrap_or(rest), close).ok_or(MALFORMED)?;
        text = if words.pop_if(|last| *last == "-").is_some() {
            after.trim_start()
        } else {
            after
        };
        flat.extend((!words.is_empty()).then_some(Node::Action(words)));
    }
    flat.push(Node::Text(text));
    if is_flat {
        return Ok(flat);
    }
    let (nodes, end) = until_end(&mut flat.into_iter(), 0)?;
    if end.is_empty() {
        Ok(nodes)
    } else {
        Err(MALFORMED)
    }
}

/// The words of an action, and the text after it.
fn words<'t>(mut text: &'t str, close: &str) -> Option<(Vec<&'t str>, &'t str)> {
    let mut words = Vec::new();
    loop {
        text = text.trim_start();
        if let Some(after) = text.strip_prefix(close) {
            return Some((words, after));
        } else if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/")?.1;
            continue;
        }
        let mut later = text.char_indices().skip(1);
        let mut is_escaped = false;
        let length = match text.chars().next()? {
            '(' | ')' | '|' | ',' => 1,
            quote @ ('"' | '`') => {
                1 + later
                    .find(|(_, c)| {
                        let closes = *c == quote && !is_escaped;
                        is_escaped = *c == '\\' && quote == '"' && !is_escaped;
                        closes
                    })?
                    .0
            }
            _ => {
                later
                    .find(|(at, c)| {
                        c.is_whitespace() || "()|,".contains(*c) || text[*at..].starts_with(close)
                    })?
                    .0
            }
        };
        let (word, rest) = text.split_at(length);
        words.push(word);
        text = rest;
    }
}

/// The nodes up to an `else` or an `end`, and the words of that.
fn until_end<'t>(
    flat: &mut impl Iterator<Item = Node<'t>>,
    depth: usize,
) -> Outcome<(Vec<Node<'t>>, Vec<&'t str>)> {
    let mut nodes = Vec::new();
    while let Some(node) = flat.next() {
        nodes.push(match node {
            Node::Action(words) => match words[..] {
                ["else" | "end", ..] => return Ok((nodes, words)),
                ["if" | "with" | "range", ..] => block(&words, flat, depth + 1)?,
                ["define" | "block" | "template" | "break" | "continue", ..] => {
                    return Err(MALFORMED);
                }
                _ => Node::Action(words),
            },
            node => node,
        });
    }
    Ok((nodes, Vec::new()))
}

fn block<'t>(
    words: &[&'t str],
    flat: &mut impl Iterator<Item = Node<'t>>,
    depth: usize,
) -> Outcome<Node<'t>> {
    let (keyword, head) = words
        .split_first()
        .filter(|_| depth <= MAX_DEPTH)
        .ok_or(MALFORMED)?;
    let (body, end) = until_end(flat, depth)?;
    let otherwise = match end[..] {
        ["end"] => Vec::new(),
        ["else"] => {
            Some(until_end(flat, depth)?)
                .filter(|(_, end)| *end == ["end"])
                .ok_or(MALFORMED)?
                .0
        }
        ["else", ref chained @ ..] => vec![block(chained, flat, depth + 1)?],
        _ => return Err(MALFORMED),
    };
    Ok(Node::Block {
        keyword,
        head: head.to_vec(),
        body,
        otherwise,
    })
}

/// The variables that an action sets, and the rest of it.
pub fn declaration<'w, 't>(words: &'w [&'t str]) -> (Vec<&'t str>, &'w [&'t str]) {
    match words {
        [name, ":=" | "=", rest @ ..] => (vec![name], rest),
        [key, ",", name, ":=", rest @ ..] => (vec![key, name], rest),
        _ => (Vec::new(), words),
    }
}
