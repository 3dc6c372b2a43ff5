//! Where a value is written, and from the path of a field to its place in the text.

use std::sync::Arc;

use crate::{
    engine::model::{FieldPath, Segment},
    yaml::{self, Node, Position, Span, TextFile, line_around},
};

#[derive(Clone)]
pub struct Origin {
    pub file: Arc<TextFile>,
    pub document: Span,
    /// From the root of the document to the node.
    pub path: FieldPath,
    pub node: Node,
}

/// What a finding points at.
#[derive(Clone)]
pub struct Place {
    pub file: Arc<TextFile>,
    pub span: Span,
    pub excerptable: Excerptable,
    /// The field's own value, if that is what is written here.
    pub value: Option<Origin>,
}

/// How much is known of the text around a place, and so what of it is safe to show.
#[derive(Clone)]
pub enum Excerptable {
    Within(Node),
    /// The file is a template.
    Line,
    Nothing,
}

pub trait At {
    fn at(&self, path: &[Segment]) -> Option<&Node>;
}

impl At for Node {
    fn at(&self, path: &[Segment]) -> Option<&Node> {
        path.iter().try_fold(self, |node, segment| match segment {
            Segment::Key(key) => node.get(key),
            Segment::Index(index) => node.items().get(*index),
        })
    }
}

impl Place {
    pub fn unquoted(file: &Arc<TextFile>, offset: usize) -> Self {
        Self {
            file: file.clone(),
            span: Span::new(offset..offset),
            excerptable: Excerptable::Nothing,
            value: None,
        }
    }
}

impl Origin {
    /// The documents of a file that can be read.
    pub fn all_in(file: &Arc<TextFile>) -> Vec<Self> {
        let documents = yaml::split(&file.text).filter_map(|document| Self::of(file, document));
        documents.filter(|origin| !origin.node.is_null()).collect()
    }

    pub fn of(file: &Arc<TextFile>, document: Span) -> Option<Self> {
        let node = yaml::parse(&file.text, document).ok()?;
        Some(Self {
            file: file.clone(),
            document,
            path: FieldPath::default(),
            node,
        })
    }

    pub fn child(&self, segment: &Segment) -> Option<Self> {
        let step = std::slice::from_ref(segment);
        Some(Self {
            node: self.node.at(step)?.clone(),
            path: self.path.clone().join(step),
            file: self.file.clone(),
            document: self.document,
        })
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.child(&Segment::Key(key.into()))
    }

    pub fn items(&self) -> Vec<Self> {
        (0..)
            .map_while(|index| self.child(&Segment::Index(index)))
            .collect()
    }

    /// The map or list in a string. In a `|` block it is YAML just as it stands in the file.
    pub fn embedded(&self) -> Option<Self> {
        let (text, span) = (&self.file.text, self.node.span);
        let first = self
            .node
            .as_str()?
            .lines()
            .find(|line| !matches!(line.trim(), "" | "---"))?
            .trim();
        let start = line_around(text, span.start() + span.of(text).find(first)?).start;
        let end = span.start() + span.of(text).trim_end().len();
        let origin = Self::of(&self.file, Span::new(start..end))?;
        let value = yaml::values(self.node.as_str()?).next()?.ok()?;
        (!origin.node.is_scalar() && origin.node.to_value() == value).then_some(origin)
    }

    /// The template that `helm template` names above a document.
    pub fn helm_source(&self) -> Option<&str> {
        let above = Span::new(self.document.start()..self.node.span.start());
        above
            .of(&self.file.text)
            .lines()
            .find_map(|line| line.strip_prefix("# Source: "))
            .map(str::trim)
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.node
            .get("metadata")?
            .get("annotations")?
            .get(name)?
            .as_str()
    }

    pub fn position(&self) -> Position {
        self.file.position(self.node.span.start())
    }

    /// The field with its value, else the nearest thing around it that is written here.
    pub fn place(&self, path: &FieldPath) -> Place {
        let (mut node, mut span) = (&self.node, opening(&self.node));
        for segment in path.segments() {
            let step = match segment {
                Segment::Key(key) => node
                    .entry(key)
                    .map(|entry| (&entry.value, labelled(entry.key_span, &entry.value))),
                Segment::Index(index) => node.items().get(*index).map(|item| (item, opening(item))),
            };
            match step {
                // An alias may lead into another object of the same List.
                Some(step) if self.node.span.contains(step.1) => (node, span) = step,
                _ => break,
            }
        }
        let value = self.node.at(path.segments()).map(|node| Self {
            node: node.clone(),
            path: self.path.clone().join(path.segments()),
            ..self.clone()
        });
        Place {
            file: self.file.clone(),
            span,
            excerptable: Excerptable::Within(self.node.clone()),
            value,
        }
    }
}

fn labelled(key: Span, value: &Node) -> Span {
    let end = if value.is_scalar() { value.span } else { key };
    Span::new(key.start()..end.end().max(key.end()))
}

fn opening(node: &Node) -> Span {
    let mut entries = node.entries().iter();
    let first = entries.find(|entry| node.span.contains(entry.key_span));
    first.map_or(node.span, |entry| labelled(entry.key_span, &entry.value))
}
