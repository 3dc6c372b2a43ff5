//! The objects in some files. Only digests and text are kept: a document is parsed a second time
//! if there is something to say about it.

use std::{collections::HashMap, sync::Arc};

use super::{
    document::{Document, Item},
    identify::Identity,
    mask::unparsed_excerpt,
    schema::Release,
    source::{Role, Source},
    unread::Unread,
};
use crate::{
    engine::{
        finding::Finding,
        index::Index,
        installation::Overrides,
        model::{Body, FieldPath, Key, Object},
        rules::manifest::SYNTAX,
        version::Version,
    },
    parallel,
    report::{Location, printable},
    yaml::{self, Lines, Span, line_around},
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
        let has_kind = source.role == Role::Named
            || ["kind", "keda.sh/"]
                .iter()
                .any(|sign| source.text.contains(sign));
        let spans = yaml::split(&source.text).take_while(|_| has_kind);
        if source.role == Role::Fragment {
            spans.for_each(|span| self.pass_over(&reading, span));
        } else {
            let (release, namespace) = (self.release, self.namespace.clone());
            let read = |span: &Span| {
                (
                    *span,
                    Document::read(&source.text, *span, release, &namespace),
                )
            };
            for (span, document) in parallel::map(spans, read) {
                self.add_document(&mut reading, span, document);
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

    fn add_document(&mut self, reading: &mut Reading, span: Span, read: Document) {
        let Source { text, role, .. } = reading.source;
        let document = span.of(text);
        let (finding, offset) = match read {
            Document::Objects(items) => return self.add_objects(reading, span, items),
            Document::RunTogether(finding, offset) => (*finding, offset),
            Document::Malformed(yaml::Error { offset, problem }) => {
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

    fn add_objects(&mut self, reading: &mut Reading, document: Span, items: Vec<Item>) {
        for Item {
            ordinal,
            identity,
            object,
            is_clean,
        } in items
        {
            reading.objects += 1;
            let object = match object {
                Ok(object) => self.insert(object, &reading.source.name),
                Err(key) => {
                    // Unless KEDA 2 would never see it, it must not be taken for absent.
                    if !matches!(identity, Identity::Version1(_)) {
                        self.index.insert(Object {
                            body: Body::Unreadable,
                            ..Object::bare(key.clone())
                        });
                    }
                    Arc::new(Object::bare(key))
                }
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
            line.split_once(markup).is_some_and(|(lead, action)| {
                action.contains(".Values")
                    || lead.trim_matches([' ', '-']).is_empty()
                    || (lead.trim_end().ends_with(':') && lead.matches(':').count() == 1)
            })
        })
    })
}
