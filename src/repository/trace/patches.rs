//! The resource and the patches that kustomize made an object of.

use regex::RegexBuilder;
use serde_json::Value;

use super::{Ranked, agrees, depth_in};
use crate::{
    engine::model::{FieldPath, Segment},
    repository::{
        objects::{At, Origin},
        plan::{Inputs, Purpose},
    },
    yaml::Node,
};

/// The `-` of a JSON Pointer.
const END: Segment = Segment::Index(usize::MAX);

/// A resource, a merge patch or one operation of a JSON Patch.
pub struct Writer {
    /// The position of its input, counted from 1.
    rank: usize,
    root: Origin,
    /// The path of an operation.
    prefix: Option<Vec<Segment>>,
    is_base: bool,
}

/// One of the places that name a field.
pub enum Written {
    /// The field with its value, and how many segments of its path are written around it.
    Field(Origin, usize),
    /// An operation of a JSON Patch whose `path` is the field.
    Operation(Origin),
}

impl Inputs {
    /// The document that an object was made from.
    pub fn base(&self, object: &Origin) -> Option<(usize, &Origin)> {
        let (source, object) = (self.source_of(object), &object.node);
        let (kind, name) = (object.get("kind")?.as_str()?, name_of(object));
        let inputs = self
            .list
            .iter()
            .zip(1..)
            .skip(source.unwrap_or(0))
            .take(source.map_or(usize::MAX, |_| 1));
        let inputs = inputs.filter(|(input, _)| {
            input.purpose == Purpose::Resources && input.source.text().contains(kind)
        });
        let documents = inputs.flat_map(|(input, rank)| {
            input
                .documents()
                .iter()
                .map(move |document| (rank, document))
        });
        let mut candidates =
            Vec::from_iter(documents.filter(|(_, document)| kind_of(&document.node) == kind));
        let fit = |document: &Origin| match name_of(&document.node) {
            written if written == name => 2,
            written => usize::from(may_become(written, name)),
        };
        let best = candidates.iter().map(|(_, document)| fit(document)).max()?;
        // A generator or a chart may have made it, and only KEDA's objects are worth a guess.
        let may_guess = source.is_some()
            || (self.with(Purpose::Template).next().is_none()
                && !matches!(kind, "ConfigMap" | "Secret"));
        candidates.retain(|(_, document)| fit(document) == best && (best > 0 || may_guess));
        candidates.into_iter().max_by_key(|(_, document)| {
            (
                likeness(&document.node, object),
                name_of(&document.node).len(),
            )
        })
    }

    pub(super) fn writers(&self, object: &Origin) -> Vec<Writer> {
        let (base, object) = (self.base(object), &object.node);
        let (written, last) = (
            base.map_or(name_of(object), |(_, base)| name_of(&base.node)),
            name_of(object),
        );
        // Between the first name and the last, an object has those that some of its prefixes and suffixes give.
        let has_had = |name: &str| {
            name.is_empty()
                || name == written
                || (name.contains(written) && last.contains(name))
                || (base.is_none() && may_become(name, last))
        };
        let matches = |pattern: &str, text: &str| {
            let is_plain = !pattern.contains(['*', '|', '[', '(', '+', '?', '\\']);
            let regex = || {
                RegexBuilder::new(&format!("^(?:{pattern})$"))
                    .size_limit(1 << 16)
                    .build()
            };
            pattern.is_empty()
                || if is_plain {
                    pattern == text
                } else {
                    regex().map_or(true, |regex| regex.is_match(text))
                }
        };
        let applies = |kind: &str, name: &str| {
            matches(kind, kind_of(object))
                && (has_had(name) || matches(name, written) || matches(name, last))
        };
        let mut writers = Vec::from_iter(base.map(|(rank, base)| Writer {
            rank,
            root: base.clone(),
            prefix: None,
            is_base: true,
        }));
        for (input, rank) in self
            .list
            .iter()
            .zip(1..)
            .skip(base.map_or(0, |(rank, _)| rank))
        {
            let Purpose::Patch(target) = &input.purpose else {
                continue;
            };
            let target = target.as_ref().map(|target: &Value| {
                ["kind", "name"]
                    .map(|field| target[field].as_str().unwrap_or_default())
                    .into()
            });
            for patch in input.documents() {
                let (kind, name) = target.unwrap_or((kind_of(&patch.node), name_of(&patch.node)));
                let writer = |root, prefix| Writer {
                    rank,
                    root,
                    prefix,
                    is_base: false,
                };
                if !applies(kind, name) {
                    continue;
                } else if !patch.node.entries().is_empty() {
                    writers.push(writer(patch.clone(), None));
                }
                for operation in patch.items() {
                    let pointer = operation
                        .node
                        .get("path")
                        .and_then(Node::as_str)
                        .map(segments);
                    writers.extend(pointer.map(|pointer| writer(operation, Some(pointer))));
                }
            }
        }
        writers
    }

    /// The places that write a value of a Flux or Argo CD object, the last one last.
    pub(super) fn values_at(&self, object: &Origin, path: &FieldPath) -> Vec<Origin> {
        let path = path.segments();
        let values = self
            .writers(object)
            .into_iter()
            .filter_map(|writer| match &writer.prefix {
                Some(prefix) if prefix.starts_with(path) && prefix != path => Some(writer.root),
                _ => {
                    writer
                        .follow(&object.node, path)
                        .filter(|(_, depth)| *depth == path.len())?
                        .0
                }
            });
        values.collect()
    }

    /// Every place in the base and the patches that names a field.
    pub fn written(&self, object: &Origin, path: &FieldPath) -> Vec<Written> {
        let path = path.segments();
        let written = self.writers(object).into_iter().filter_map(|writer| {
            let (origin, _) = writer
                .follow(&object.node, path)
                .filter(|(_, depth)| *depth == path.len())?;
            Some(
                match path.len() - writer.prefix.as_ref().map_or(0, Vec::len) {
                    0 => Written::Operation(writer.root),
                    depth => Written::Field(origin?, depth),
                },
            )
        });
        written.collect()
    }

    /// The file of a patch that may change a field, or what is around it.
    pub fn patch_near(&self, object: &Origin, path: &FieldPath) -> Option<Origin> {
        let path = path.segments();
        let parent = path.split_last().map_or(path, |(_, parent)| parent);
        let mut patches = self
            .writers(object)
            .into_iter()
            .filter(|writer| !writer.is_base);
        let near = patches.find(|writer| {
            writer.prefix.as_ref().is_some_and(|prefix| {
                prefix.starts_with(path) || (parent.len() > 1 && prefix.starts_with(parent))
            }) || writer
                .follow(&object.node, path)
                .is_some_and(|(_, depth)| depth >= path.len().min(2))
        });
        near.map(|writer| writer.root)
    }
}

impl Writer {
    /// What is written furthest along the path, and how far that is. A removal writes nothing.
    fn follow(&self, object: &Node, path: &[Segment]) -> Option<(Option<Origin>, usize)> {
        let prefix = self.prefix.as_deref().unwrap_or_default();
        let (start, rest) = path.split_at_checked(prefix.len())?;
        let mut rendered = object.at(start);
        let value = match self.prefix {
            Some(_) => self.root.get("value"),
            None => Some(self.root.clone()),
        };
        let is_appended = || {
            value
                .as_ref()
                .zip(rendered)
                .is_some_and(|(value, item)| is_like(&value.node, item))
        };
        if !prefix
            .iter()
            .zip(start)
            .all(|(own, wanted)| own == wanted || (*own == END && is_appended()))
        {
            return None;
        }
        let Some(mut origin) = value else {
            return Some((None, prefix.len()));
        };
        let mut depth = prefix.len();
        for segment in rest {
            rendered = rendered.and_then(|node| node.at(std::slice::from_ref(segment)));
            let step = match (segment, rendered) {
                (Segment::Index(index), Some(item)) => {
                    &Segment::Index(index_of(item, origin.node.items(), *index))
                }
                _ => segment,
            };
            let Some(child) = origin.child(step) else {
                break;
            };
            (origin, depth) = (child, depth + 1);
        }
        Some((Some(origin), depth))
    }

    /// The place, if this wrote the field as it came out, or is why the field is missing.
    pub fn claim(&self, object: &Node, path: &[Segment]) -> Option<Ranked> {
        // A merge patch repeats the name, but does not set it.
        let is_identity = path.len() < 2 || path == FieldPath::of("metadata.name").segments();
        let (origin, depth) = self
            .follow(object, path)
            .filter(|_| self.is_base || self.prefix.is_some() || !is_identity)?;
        let present = depth_in(object, path);
        let claims = match origin
            .as_ref()
            .map(|origin| &origin.node)
            .filter(|node| !node.is_null())
        {
            None => depth > present,
            Some(node) if present == path.len() => {
                depth == present && object.at(path).is_some_and(|value| agrees(node, value))
            }
            // Maps are merged, but a list of a custom resource is replaced whole.
            Some(_) => {
                depth == present
                    && (self.is_base
                        || self.prefix.is_some()
                        || path
                            .iter()
                            .take(depth)
                            .any(|segment| matches!(segment, Segment::Index(_))))
            }
        };
        claims.then(|| self.place(origin, depth == path.len()))
    }

    /// The place, if this has the field with any value, or is the base.
    pub fn nearest(&self, object: &Node, path: &[Segment]) -> Option<Ranked> {
        let (origin, depth) = self.follow(object, path)?;
        let has_it =
            depth == path.len() && path.first() == Some(&Segment::Key("spec".into())) && depth > 1;
        (self.is_base || has_it).then(|| self.place(origin, depth == path.len()))
    }

    fn place(&self, reached: Option<Origin>, is_field: bool) -> Ranked {
        let inner = reached.as_ref().and_then(|origin| {
            origin
                .path
                .segments()
                .get(self.root.path.segments().len()..)
        });
        let mut place = self
            .root
            .place(&FieldPath::default().join(inner.unwrap_or_default()));
        place.value = reached.filter(|_| is_field);
        (self.rank, place)
    }
}

/// Patches move the items of a list, so an item is known by what it holds.
fn index_of(item: &Node, items: &[Node], index: usize) -> usize {
    let find = |fits: &dyn Fn(&Node) -> bool| match items.get(index).is_some_and(fits) {
        true => Some(index),
        false => items.iter().position(fits),
    };
    let same = find(&|written| agrees(written, item));
    same.or_else(|| find(&|written| is_like(written, item)))
        .unwrap_or(index)
}

fn is_like(written: &Node, item: &Node) -> bool {
    let types = written.get("type").zip(item.get("type"));
    types.map_or_else(
        || agrees(written, item),
        |(written, rendered)| agrees(written, rendered),
    )
}

/// How many of the written values came out.
fn likeness(written: &Node, rendered: &Node) -> usize {
    let entries = written
        .entries()
        .iter()
        .filter_map(|entry| Some((&entry.value, rendered.get(&entry.key)?)));
    let below = entries.chain(written.items().iter().zip(rendered.items()));
    usize::from(written.is_scalar() && agrees(written, rendered))
        + below.map(|(a, b)| likeness(a, b)).sum::<usize>()
}

/// By a prefix, a suffix or a variable.
fn may_become(written: &str, name: &str) -> bool {
    let head = written.split(['$', '<']).next().unwrap_or_default();
    let tail = written.rsplit(['}', '>']).next().unwrap_or_default();
    name.contains(head) && name.contains(tail)
}

fn segments(pointer: &str) -> Vec<Segment> {
    let segment = |token: &str| match token.parse() {
        Ok(index) => Segment::Index(index),
        _ if token == "-" => END,
        _ => Segment::Key(token.replace("~1", "/").replace("~0", "~").into()),
    };
    pointer.split('/').skip(1).map(segment).collect()
}

fn kind_of(node: &Node) -> &str {
    node.get("kind").and_then(Node::as_str).unwrap_or_default()
}

fn name_of(node: &Node) -> &str {
    let name = node
        .get("metadata")
        .and_then(|metadata| metadata.get("name"));
    name.and_then(Node::as_str).unwrap_or_default()
}
