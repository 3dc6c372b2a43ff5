//! The objects in some files. Only digests and text are kept: a document is parsed a second time
//! if there is something to say about it.

use std::{collections::HashMap, sync::Arc};

use super::{
    identify::{self, Identity},
    mask::unparsed_excerpt,
    repeats::repeats,
    schema::{self, Release},
    source::{Role, Source},
    unread::Unread,
};
use crate::{
    engine::{
        finding::Finding,
        index::Index,
        installation::Overrides,
        model::{Body, FieldPath, Key, Object},
        rules::manifest::{DUPLICATE_KEY, SYNTAX},
        version::Version,
    },
    report::{Location, printable},
    yaml::{self, Lines, Node, Span, line_around},
};

pub struct Manifests {
    pub index: Index,
    /// One for each source, in order. The text is dropped from those with no KEDA object.
    pub files: Vec<File>,
    /// The files in folders that are not manifests.
    pub passed_over: usize,
    pub(super) unread: Unread,
    /// Objects that are defined more than once and, if the definitions differ, the last one's file.
    pub(super) repeated: HashMap<Key, Option<Arc<str>>>,
    pub(super) release: Release,
    namespace: String,
}

pub struct File {
    pub source: Source,
    pub subjects: Vec<Subject>,
    /// What kept some of its documents from being read.
    pub faults: Vec<(Finding, Location)>,
}

impl File {
    pub fn may_hold_keda(&self) -> bool {
        !self.subjects.is_empty() || !self.faults.is_empty()
    }
}

/// A KEDA object, and where it is.
pub struct Subject {
    pub object: Arc<Object>,
    pub document: Span,
    /// Its position among the objects of the document.
    pub ordinal: usize,
    /// Whether its text has no fault under the release that the files were read by.
    pub is_clean: bool,
}

impl Subject {
    /// An object of KEDA 1.x is not: its parameters meant other things.
    pub fn is_judged(&self) -> bool {
        self.object.body != Body::Bare
    }
}

impl Manifests {
    pub fn new(namespace: &str, overrides: &Overrides) -> Self {
        // A first guess: the files themselves may hold KEDA's operator.
        let release = Release {
            version: overrides.version.unwrap_or(Version::NEWEST),
            is_certain: true,
        };
        Self {
            index: Index::default(),
            files: Vec::new(),
            passed_over: 0,
            unread: Unread::default(),
            repeated: HashMap::new(),
            release,
            namespace: namespace.to_owned(),
        }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.files.iter().flat_map(|file| &file.subjects)
    }

    /// The objects for the engine, in order. A key may occur more than once.
    pub fn judged(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.subjects()
            .filter(|subject| subject.is_judged())
            .map(|subject| &subject.object)
    }

    pub fn add(&mut self, mut source: Source) {
        let mut reading = Reading {
            source: &source,
            lines: Lines::new(&source.text),
            subjects: Vec::new(),
            faults: Vec::new(),
            objects: 0,
        };
        if source.role == Role::Named || source.text.contains("kind") {
            for span in yaml::split(&source.text) {
                self.add_document(&mut reading, span);
            }
        }
        let Reading {
            subjects,
            faults,
            objects,
            ..
        } = reading;
        if source.role != Role::Named && objects == 0 && faults.is_empty() {
            self.passed_over += 1;
        }
        if subjects.is_empty() {
            source.text = String::new();
        }
        self.files.push(File {
            source,
            subjects,
            faults,
        });
    }

    fn add_document(&mut self, reading: &mut Reading, span: Span) {
        let Source { text, role, .. } = reading.source;
        let document = span.of(text);
        if *role == Role::Fragment {
            return self.pass_over(reading, span);
        }
        let (finding, offset) = match yaml::parse(text, span) {
            Ok(root) => match run_together(&root) {
                Some(fault) => fault,
                None => return self.add_objects(reading, span, &root),
            },
            Err(yaml::Error { offset, problem }) => {
                let is_template = is_templated(document, offset.saturating_sub(span.start()));
                let is_manifest = document.contains("kind") && document.contains("apiVersion");
                if *role == Role::InFolder && (is_template || !(is_manifest || reading.objects > 0))
                {
                    return self.pass_over(reading, span);
                }
                let help = match is_template {
                    true => {
                        "if this is a template, check what it renders to, as in `helm template . | scaleguard check -`"
                    }
                    false => problem.help(),
                };
                (
                    SYNTAX.finding(FieldPath::default(), problem.to_string(), help),
                    offset,
                )
            }
        };
        let excerpt = unparsed_excerpt(document, offset.saturating_sub(span.start()));
        let location = Location {
            file: reading.source.name.clone(),
            position: reading.lines.position(offset),
            excerpt,
        };
        let place = format!(
            "the document with the error at {}:{}",
            printable(&location.file),
            location.position.line
        );
        self.unread.add(document, &place.into());
        reading.faults.push((finding, location));
    }

    fn pass_over(&mut self, reading: &Reading, span: Span) {
        let place = format!(
            "{}, which is a template or a patch",
            printable(&reading.source.name)
        );
        self.unread
            .add(span.of(&reading.source.text), &place.into());
    }

    fn add_objects(&mut self, reading: &mut Reading, document: Span, root: &Node) {
        let Source { text, name, .. } = reading.source;
        for (ordinal, node) in identify::objects(root).into_iter().enumerate() {
            let Some(identity) = identify::identify(node) else {
                continue;
            };
            reading.objects += 1;
            let (object, is_clean) = match &identity {
                Identity::Keda(kind) => {
                    let conformed = schema::conform(kind, node, text, self.release);
                    let is_clean = conformed.findings.is_empty()
                        && identify::misnamed(node, kind).next().is_none()
                        && repeats(node).is_empty();
                    (
                        Object::parse(kind, &conformed.value, &self.namespace).ok(),
                        is_clean,
                    )
                }
                Identity::Other(kind) => (
                    Object::parse(kind, &node.to_value(), &self.namespace).ok(),
                    true,
                ),
                Identity::Version1(_) => (None, false),
            };
            let object = match object {
                Some(object) => self.insert(object, name),
                None => Arc::new(self.unreadable(node, &identity)),
            };
            if !matches!(identity, Identity::Other(_)) {
                reading.subjects.push(Subject {
                    object,
                    document,
                    ordinal,
                    is_clean,
                });
            }
        }
    }

    /// As much as can be said of an object that rules cannot read. Unless KEDA 2 would never see
    /// it, it goes in the index, so that it is not taken for absent.
    fn unreadable(&mut self, node: &Node, identity: &Identity) -> Object {
        let (Identity::Keda(kind) | Identity::Version1(kind) | Identity::Other(kind)) = identity;
        let metadata = |field| node.get("metadata")?.get(field)?.as_str();
        let key = Key::new(
            kind.clone(),
            metadata("namespace").unwrap_or(&self.namespace),
            metadata("name").unwrap_or_default(),
        );
        if !matches!(identity, Identity::Version1(_)) {
            self.index.insert(Object {
                body: Body::Unreadable,
                ..Object::bare(key.clone())
            });
        }
        Object::bare(key)
    }

    fn insert(&mut self, object: Object, file: &Arc<str>) -> Arc<Object> {
        let object = Arc::new(object);
        if let Some(replaced) = self.index.insert(object.clone()) {
            let last = self.repeated.entry(object.key.clone()).or_default();
            *last = (last.is_some() || replaced.body != object.body).then(|| file.clone());
        }
        object
    }
}

struct Reading<'a> {
    source: &'a Source,
    lines: Lines<'a>,
    subjects: Vec<Subject>,
    faults: Vec<(Finding, Location)>,
    objects: usize,
}

/// Two objects with no `---` between them are one map with repeated keys, and the first is lost.
fn run_together(root: &Node) -> Option<(Finding, usize)> {
    let written = |key| {
        root.entries()
            .iter()
            .filter(move |entry| entry.key == key && !entry.merged)
    };
    let second = written("kind")
        .nth(1)
        .filter(|_| written("metadata").nth(1).is_some())?;
    written("kind").find_map(|entry| identify::keda_kind(entry.value.as_str()?))?;
    let start = written("apiVersion")
        .nth(1)
        .map_or(second.key_span, |entry| entry.key_span.min(second.key_span));
    let message = "a second object starts here, and its fields replace those of the first";
    Some((
        DUPLICATE_KEY.finding(
            FieldPath::of("kind"),
            message,
            "put a line with only `---` above it",
        ),
        start.start(),
    ))
}

/// Whether a template's markup is on the line of an error, or on the one before or after it.
fn is_templated(document: &str, offset: usize) -> bool {
    let line = line_around(document, offset);
    let (before, after) = (
        Span::new(0..line.start),
        Span::new(line.start..document.len()),
    );
    let mut near = before
        .of(document)
        .lines()
        .rev()
        .take(1)
        .chain(after.of(document).lines().take(2));
    near.any(|line| {
        ["{{", "{%"].iter().any(|markup| {
            line.split_once(markup).is_some_and(|(lead, _)| {
                lead.trim_matches([' ', '-']).is_empty()
                    || (lead.trim_end().ends_with(':') && lead.matches(':').count() == 1)
            })
        })
    })
}
