//! Builds the tree of one document from the parser's events.

use std::{borrow::Cow, collections::HashMap};

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, StrInput, StructureStyle};
use smol_str::{SmolStr, ToSmolStr};

use super::{
    ALIAS_ALLOWANCE, Content, Entry, Error, MAX_ALIAS_FACTOR, MAX_BYTES, MAX_DEPTH, Node, Problem,
    Span, line_around, repair, scalar, tabs,
};

/// What a value weighs beside its text, so that aliases of empty values count too.
const NODE_WEIGHT: usize = 8;
/// Each repair parses the document again, so their number is bounded by this many bytes of work.
const REPAIR_BUDGET: usize = 64 << 20;

/// Parses the document at `span`, one of those that [`super::split`] finds in `text`.
pub fn parse(text: &str, span: Span) -> Result<Node, Error> {
    if text.len() > MAX_BYTES {
        return Err(error(span, Problem::TooLarge));
    }
    let source = span.of(text);
    if source.starts_with("---") {
        return Err(error(span, Problem::TextAfterSeparator));
    }
    if source.bytes().take(2).any(|byte| byte == 0) {
        return Err(error(span, Problem::UnmarkedUtf16));
    }
    // kubectl cuts a directive off from its document, and reads past it only after another one.
    let has_content = |text: &str| {
        text.lines()
            .any(|line| !line.trim().is_empty() && !line.starts_with(['#', '%']))
    };
    let mut starts = source.match_indices('%').map(|(at, _)| source.split_at(at));
    let source = match starts.find(|(before, rest)| {
        (before.is_empty() || before.ends_with('\n'))
            && (rest.starts_with("%YAML") || rest.starts_with("%TAG"))
    }) {
        Some((before, _)) if !has_content(before) => {
            let (offset, problem) = (span.start() + before.len(), Problem::Directive);
            return Err(Error { offset, problem });
        }
        Some((before, rest)) if !has_content(rest) => before,
        _ => source,
    };
    let mut source = Cow::Borrowed(source);
    let mut repairs_left = 1 + REPAIR_BUDGET / source.len().max(1);
    loop {
        let mut builder = Builder::new(text, span, &source);
        let result = builder.document();
        match builder.repaired {
            Some(repaired) if repairs_left > 0 => source = Cow::Owned(repaired),
            _ => return result.and_then(|root| tabs::check(text, span, &root).map(|()| root)),
        }
        repairs_left -= 1;
    }
}

fn error(span: Span, problem: Problem) -> Error {
    let offset = span.start();
    Error { offset, problem }
}

struct Anchor {
    content: Content,
    weight: usize,
    height: usize,
    /// The text between the value and the one before it, which has the anchor's name.
    lead: Span,
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// The whole stream, as written.
    text: &'a str,
    span: Span,
    /// The document, with the repairs so far.
    source: &'a str,
    /// The document with one more repair, if that is what the parser stopped at.
    repaired: Option<String>,
    anchors: HashMap<usize, Anchor>,
    /// Where the last event ended.
    read: usize,
    /// The size so far with every alias written out.
    weight: usize,
    /// The deepest level so far within the current value, with every alias written out.
    deepest: usize,
}

impl<'a> Builder<'a> {
    fn new(text: &'a str, span: Span, source: &'a str) -> Self {
        let options = granit_parser::options! { emit_comments: false };
        Self {
            parser: Parser::new_from_str_with_options(source, options),
            text,
            span,
            source,
            repaired: None,
            anchors: HashMap::new(),
            read: span.start(),
            weight: 0,
            deepest: 0,
        }
    }

    fn document(&mut self) -> Result<Node, Error> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => break,
                (event, _) if !event.is_node() => {}
                (_, span) if root.is_some() => return Err(error(span, Problem::MissingSeparator)),
                (event, span) => root = Some(self.node(event, span, 1)?),
            }
        }
        let (span, content) = (self.span, Content::Null);
        Ok(root.unwrap_or(Node { span, content }))
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Error> {
        let base = self.span.start();
        let offset = |marker: &Marker| base + marker.byte_offset().unwrap_or(marker.index());
        match self.parser.next_event() {
            Some(Ok((event, at))) => Ok((event, Span::new(offset(&at.start)..offset(&at.end)))),
            Some(Err(error)) => {
                let offset = offset(error.marker());
                self.repaired = repair::repair(self.source, offset - base, error.kind());
                let problem = match has_no_break_space(self.source, offset - base) {
                    true => Problem::NoBreakSpace,
                    false => error.kind().into(),
                };
                Err(Error { offset, problem })
            }
            None => Ok((Event::StreamEnd, self.span)),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, Error> {
        if depth > MAX_DEPTH {
            return Err(error(span, Problem::TooDeep));
        }
        let anchor = event.anchor_id();
        let lead = Span::new(std::mem::replace(&mut self.read, span.end())..span.start());
        let weight_before = self.weight;
        let deepest_before = std::mem::replace(&mut self.deepest, depth);
        self.weight += NODE_WEIGHT;
        let leaf = |content: Result<Content, Problem>| match content {
            Ok(content) => Ok(Node { span, content }),
            Err(problem) => Err(error(span, problem)),
        };
        let node = match event {
            Event::Scalar(_, ScalarStyle::Plain, ..)
                if let Some(name) = span.of(self.text).strip_prefix('*') =>
            {
                leaf(self.alias_by_name(name, depth))
            }
            Event::Scalar(text, style, _, tag) => {
                let text = repair::restore(text, span.of(self.text));
                self.weight += text.len();
                leaf(scalar::resolve(&text, style, tag.as_deref()))
            }
            Event::Alias(id) => leaf(self.alias(id, depth)),
            Event::SequenceStart(style, ..) => self.list(style, span, depth),
            Event::MappingStart(style, ..) => self.map(style, span, depth),
            _ => leaf(Err(Problem::Syntax("expected a value".to_owned()))),
        }?;
        if let Some(id) = anchor {
            let anchor = Anchor {
                content: node.content.clone(),
                weight: self.weight - weight_before,
                height: self.deepest - depth,
                lead,
            };
            self.anchors.insert(id, anchor);
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    /// For an alias that [`repair`] has hidden from the parser.
    fn alias_by_name(&mut self, name: &str, depth: usize) -> Result<Content, Problem> {
        let has_name = |anchor: &Anchor| {
            anchor
                .lead
                .of(self.text)
                .split_whitespace()
                .any(|word| word.rsplit_once('&').is_some_and(|(_, own)| own == name))
        };
        let id = self
            .anchors
            .iter()
            .filter(|(_, anchor)| has_name(anchor))
            .map(|(id, _)| *id)
            .max();
        self.alias(id.ok_or(Problem::from(&ErrorKind::UnknownAnchor))?, depth)
    }

    fn alias(&mut self, id: usize, depth: usize) -> Result<Content, Problem> {
        let anchor = self.anchors.get(&id).ok_or(Problem::RecursiveAlias)?;
        self.weight = self.weight.saturating_add(anchor.weight);
        self.deepest = depth + anchor.height;
        if self.weight.saturating_sub(ALIAS_ALLOWANCE) / MAX_ALIAS_FACTOR > self.source.len() {
            Err(Problem::TooManyAliases)
        } else if self.deepest > MAX_DEPTH {
            Err(Problem::TooDeep)
        } else {
            Ok(anchor.content.clone())
        }
    }

    fn list(&mut self, style: StructureStyle, open: Span, depth: usize) -> Result<Node, Error> {
        let mut items = Vec::new();
        let mut end = open.end();
        let close = loop {
            let item = match self.next()? {
                (Event::SequenceEnd, close) => break close,
                (event, span) => self.node(event, span, depth + 1)?,
            };
            end = item.span.end();
            items.push(item);
        };
        let span = collection_span(style, open, end, close);
        let content = Content::List(items.into());
        Ok(Node { span, content })
    }

    fn map(&mut self, style: StructureStyle, open: Span, depth: usize) -> Result<Node, Error> {
        let mut entries = Vec::new();
        let mut end = open.end();
        let close = loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd) {
                break key_span;
            }
            let is_merge = event.scalar() == Some(("<<", ScalarStyle::Plain));
            let key = key_text(self.node(event, key_span, depth + 1)?)?;
            let (event, span) = self.next()?;
            let value = self.node(event, span, depth + 1)?;
            end = value.span.end().max(key_span.end());
            if is_merge {
                merge(&mut entries, &value)?;
            } else {
                entries.push(Entry {
                    key,
                    key_span,
                    value,
                    merged: false,
                });
            }
        };
        let span = collection_span(style, open, end, close);
        let content = Content::Map(entries.into());
        Ok(Node { span, content })
    }
}

/// It looks like a space, so the parser's own complaint would make no sense to the reader.
fn has_no_break_space(source: &str, offset: usize) -> bool {
    let through_line = Span::new(0..line_around(source, offset).end).of(source);
    through_line
        .lines()
        .rev()
        .take(2)
        .any(|line| line.trim_start_matches(' ').starts_with('\u{a0}') || line.contains(":\u{a0}"))
}

/// A block ends with its last value: the parser closes it only at whatever comes next.
fn collection_span(style: StructureStyle, open: Span, last_value_end: usize, close: Span) -> Span {
    match style {
        StructureStyle::Flow => Span::new(open.start()..close.end()),
        StructureStyle::Block => Span::new(open.start()..last_value_end),
    }
}

fn key_text(key: Node) -> Result<SmolStr, Error> {
    match key.content {
        Content::String(text) => Ok(text),
        Content::Bool(value) => Ok(value.to_smolstr()),
        Content::Number(number) => Ok(number.to_smolstr()),
        _ => Err(error(key.span, Problem::InvalidKey)),
    }
}

/// In kubectl, unlike in the YAML specification, `<<` overrides the keys written above it.
fn merge(entries: &mut Vec<Entry>, value: &Node) -> Result<(), Error> {
    let sources = match &value.content {
        Content::List(items) => items,
        _ => std::slice::from_ref(value),
    };
    for source in sources.iter().rev() {
        let Content::Map(merged) = &source.content else {
            return Err(error(source.span, Problem::InvalidMerge));
        };
        entries.extend(merged.iter().map(|entry| Entry {
            merged: true,
            ..entry.clone()
        }));
    }
    Ok(())
}
