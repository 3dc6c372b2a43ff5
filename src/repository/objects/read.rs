//! From text to objects. Each document is parsed once, and few keep their tree.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use super::{
    applying::Applying,
    conform::{SchemaFindings, conform},
    identify::{self, Identity, has_keda_kind},
    origin::Origin,
    repeats::{repeats, run_together},
    unread::Unread,
};
use crate::{
    engine::{
        finding::{Finding, Severity},
        model::{Body, FieldPath, Key, Object, Reader},
        rules::manifest::SYNTAX,
    },
    report::printable,
    yaml::{self, Node, Span, TextFile, line_around},
};

/// How a file came to be read, which says how surely it is a manifest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReadMode {
    Named,
    Rendered,
    InFolder,
    /// A chart's template or a kustomization's patch: it shapes objects, but is not one.
    Fragment,
}

/// What some files hold.
#[derive(Default)]
pub struct Contents {
    pub objects: Vec<Located>,
    pub manifests: Vec<Manifest>,
    pub faults: Vec<Fault>,
    pub unread: Unread,
    /// Whether a document was passed over, since something has yet to fill it in.
    pub has_templates: bool,
}

/// An object of any kind, and enough to find its text again.
#[derive(Clone)]
pub struct Located {
    pub object: Arc<Object>,
    pub file: Arc<TextFile>,
    pub document: Span,
    /// An item keeps its tree, or its whole List would be parsed again for it.
    item: Option<Box<Origin>>,
}

/// A KEDA object as it is written, or as it was rendered.
pub struct Manifest {
    pub object: Arc<Object>,
    pub origin: Origin,
    /// The faults of its text.
    pub schema_findings: SchemaFindings,
    /// It is written inside another object, whose controller may complete it and put it anywhere.
    pub is_embedded: bool,
    /// Whether any of the given paths has a part in it.
    pub is_selected: bool,
}

/// What kept a document from being read.
pub struct Fault {
    pub finding: Finding,
    pub file: Arc<TextFile>,
    pub document: Span,
    pub offset: usize,
}

impl Located {
    pub fn origin(&self) -> Option<Origin> {
        self.item
            .as_deref()
            .cloned()
            .or_else(|| Origin::of(&self.file, self.document))
    }

    pub fn text(&self) -> &str {
        self.item
            .as_ref()
            .map_or(self.document, |item| item.node.span)
            .of(&self.file.text)
    }
}

impl Manifest {
    /// An object of KEDA 1.x is not: its parameters meant other things.
    pub fn is_judged(&self) -> bool {
        self.object.body != Body::Bare
    }
}

/// How to make objects of documents.
#[derive(Clone, Copy)]
struct Parser<'a> {
    reader: &'a Reader,
    namespace: &'a str,
    applying: &'a Applying,
}

impl Contents {
    /// `namespace` is for objects that name none.
    pub fn read(
        &mut self,
        file: &Arc<TextFile>,
        mode: ReadMode,
        reader: &Reader,
        namespace: &str,
        applying: &Applying,
    ) {
        let signs = ["kind", "keda.sh/", "k\0i\0n\0d"];
        if mode != ReadMode::Named && !signs.iter().any(|sign| file.text.contains(sign)) {
            return;
        }
        let spans = Vec::from_iter(yaml::split(&file.text));
        if mode == ReadMode::Fragment {
            return spans.iter().for_each(|span| self.pass_over(file, *span));
        }
        let parser = Parser {
            reader,
            namespace,
            applying,
        };
        let documents: Vec<_> = spans
            .par_iter()
            .map(|span| parser.document(file, *span))
            .collect();
        for (span, document) in spans.iter().zip(documents) {
            match document {
                Ok((objects, manifests)) => {
                    if manifests.iter().any(|manifest| manifest.is_embedded) {
                        let place =
                            format!("an object that another holds in {}", printable(&file.name));
                        self.unread.add(span.of(&file.text), place);
                    }
                    self.objects.extend(objects);
                    self.manifests.extend(manifests);
                }
                Err(fault) => self.add_fault(file, mode, *span, *fault),
            }
        }
    }

    pub fn may_hold_keda(&self) -> bool {
        !self.manifests.is_empty() || !self.faults.is_empty()
    }

    fn add_fault(
        &mut self,
        file: &Arc<TextFile>,
        mode: ReadMode,
        document: Span,
        (mut finding, offset): (Finding, usize),
    ) {
        let text = document.of(&file.text).replace('\0', "");
        if finding.rule.id == SYNTAX.id {
            let is_template = is_templated(&text, offset.saturating_sub(document.start()));
            self.has_templates |= is_template;
            let is_manifest =
                (text.contains("kind") && text.contains("apiVersion")) || !self.objects.is_empty();
            if mode == ReadMode::InFolder && (is_template || !is_manifest) {
                return self.pass_over(file, document);
            }
            if is_template && mode == ReadMode::Named {
                finding.help = "if this is a template, check what it renders to, as in `helm template . | scaleguard check -`".into();
            }
            if mode != ReadMode::Named
                && !has_keda_kind(&text)
                && (mode == ReadMode::Rendered || !has_keda_kind(&file.text))
            {
                finding = Finding {
                    severity: Severity::Note,
                    doubtful: true,
                    ..finding
                };
            }
        }
        let (name, line) = (printable(&file.name), file.position(offset).line);
        self.unread.add(
            &text,
            format!("the document with the error at {name}:{line}"),
        );
        self.faults.push(Fault {
            finding,
            file: file.clone(),
            document,
            offset,
        });
    }

    fn pass_over(&mut self, file: &TextFile, document: Span) {
        let place = format!("{}, which is a template or a patch", printable(&file.name));
        self.unread.add(document.of(&file.text), place);
    }
}

type Document = (Vec<Located>, Vec<Manifest>);

impl Parser<'_> {
    /// The objects of a document, or what is wrong with it and where.
    fn document(
        self,
        file: &Arc<TextFile>,
        document: Span,
    ) -> Result<Document, Box<(Finding, usize)>> {
        let root =
            yaml::parse(&file.text, document).map_err(|yaml::Error { offset, problem }| {
                let finding =
                    SYNTAX.finding(FieldPath::default(), problem.to_string(), problem.help());
                Box::new((finding, offset))
            })?;
        if let Some(fault) = run_together(&root) {
            return Err(fault.into());
        }
        let (mut objects, mut manifests) = Document::default();
        for (path, node) in identify::objects(&root) {
            let origin = Origin {
                file: file.clone(),
                document,
                path,
                node,
            };
            let Some(identity) =
                identify::identify(&origin.node).filter(|_| !self.applying.skips(&origin))
            else {
                continue;
            };
            let (object, manifest) = self.object(&origin, &identity);
            // A ResourceSet is rendered as a unit of its own, and nothing of a Secret is shown.
            if matches!(&identity, Identity::Other(kind) if !["ResourceSet", "Secret"].contains(&kind.name()))
                && origin.node.span.of(&file.text).contains("keda.sh/v1")
            {
                self.find_embedded(&origin, &mut manifests);
            }
            manifests.extend(manifest);
            let item = (!origin.path.segments().is_empty()).then(|| origin.into());
            objects.extend(object.map(|object| Located {
                object,
                file: file.clone(),
                document,
                item,
            }));
        }
        Ok((objects, manifests))
    }

    fn find_embedded(self, outer: &Origin, found: &mut Vec<Manifest>) {
        let entries = outer
            .node
            .entries()
            .iter()
            .filter(|entry| entry.key != "status");
        let children = entries.filter_map(|entry| match entry.value.as_str() {
            Some(text) if text.contains("keda.sh/v1") => outer.get(&entry.key)?.embedded(),
            _ if entry.value.is_scalar() => None,
            _ => outer.get(&entry.key),
        });
        for inner in children.chain(outer.items()) {
            let is_whole = ["apiVersion", "metadata", "spec"]
                .iter()
                .all(|key| inner.node.get(key).is_some());
            match identify::identify(&inner.node) {
                Some(identity @ Identity::Keda(_)) if is_whole => {
                    let manifest = self.object(&inner, &identity).1;
                    found.extend(manifest.map(|manifest| Manifest {
                        is_embedded: true,
                        ..manifest
                    }));
                }
                _ => self.find_embedded(&inner, found),
            }
        }
    }

    fn object(
        self,
        origin: &Origin,
        identity: &Identity,
    ) -> (Option<Arc<Object>>, Option<Manifest>) {
        let node = &origin.node;
        let key = key(node, identity, self.namespace);
        let mut schema_findings = SchemaFindings::default();
        let mut value = match identity {
            Identity::Other(_) => Some(node.to_value()),
            Identity::Keda(kind) => {
                schema_findings.findings = repeats(origin);
                schema_findings
                    .findings
                    .extend(identify::misnamed(node, kind));
                let mut value = conform(kind, origin, &mut schema_findings);
                json_patch::merge(
                    &mut value,
                    &json!({"apiVersion": identify::API_VERSION, "kind": kind.name()}),
                );
                Some(value)
            }
            Identity::Version1(kind) => {
                schema_findings.findings =
                    [repeats(origin), identify::migration(node, kind)].concat();
                None
            }
        };
        value
            .iter_mut()
            .for_each(|value| self.applying.change(&key, value));
        let parsed = value
            .as_ref()
            .and_then(|value| self.reader.file(value, self.namespace))
            .map(Arc::new);
        // Unless KEDA 2 would never see it, what cannot be read must not be taken for absent.
        let unreadable = || Object {
            body: Body::Unreadable,
            ..Object::bare(key.clone())
        };
        let object = parsed
            .clone()
            .or_else(|| value.map(|_| unreadable().into()));
        let manifest = (!matches!(identity, Identity::Other(_))).then(|| Manifest {
            object: parsed.unwrap_or_else(|| Object::bare(key).into()),
            origin: origin.clone(),
            schema_findings,
            is_embedded: false,
            is_selected: true,
        });
        (object, manifest)
    }
}

fn key(node: &Node, identity: &Identity, default_namespace: &str) -> Key {
    let (Identity::Keda(kind) | Identity::Version1(kind) | Identity::Other(kind)) = identity;
    let metadata = |field| node.get("metadata")?.get(field)?.as_str();
    Key::new(
        kind.clone(),
        metadata("namespace").unwrap_or(default_namespace),
        metadata("name").unwrap_or_default(),
    )
}

/// Whether a template's markup is on the line of an error, or on the one before or after it.
fn is_templated(document: &str, offset: usize) -> bool {
    let (before, after) = document.split_at(line_around(document, offset).start);
    let mut near = before.lines().rev().take(1).chain(after.lines().take(2));
    near.any(|line| {
        // envsubst's variables break YAML on a line of their own, and in brackets.
        let has_variable = line.trim_start().starts_with('$')
            || line
                .split_once("${")
                .is_some_and(|(lead, _)| lead.contains(['[', '{']));
        has_variable
            || ["{{", "{%"].iter().any(|markup| {
                line.split_once(markup).is_some_and(|(lead, action)| {
                    action.contains(".Values")
                        || lead.trim_matches([' ', '-']).is_empty()
                        || (lead.trim_end().ends_with(':') && lead.matches(':').count() == 1)
                })
            })
    })
}
