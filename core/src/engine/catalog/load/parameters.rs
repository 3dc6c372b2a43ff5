//! Compiles a scaler's parameters, and resolves the names in its expressions.

use super::{
    Part,
    format::{self, Setting, Str, names},
    merged,
};
use crate::engine::catalog::{
    Name, Parameter, Place, Source,
    expression::{self, Expr, Scope},
    releases::Releases,
    scaler::Slot,
    syntax::Type,
};

pub struct Slots {
    slots: Vec<(Name, Vec<Parameter>)>,
    definitions: Vec<(Name, Name)>,
    pub parameter_count: usize,
}

impl Slots {
    pub fn compile(parts: &[Part<'_>]) -> Result<Self, String> {
        let mut removals = Vec::new();
        for (_, name, retired) in merged(parts, |file| &file.retired) {
            if let Some(removed) = retired.removed {
                removals.push((place(name)?, Releases::before(removed)));
            }
        }
        let definitions =
            merged(parts, |file| &file.definitions).map(|(_, name, text)| (name, text.0));
        let mut this = Self {
            slots: Vec::new(),
            definitions: definitions.collect(),
            parameter_count: 0,
        };

        // Guards name other parameters, so they are compiled once all are known.
        let mut guards = Vec::new();
        for (part, name, written) in merged(parts, |file| &file.parameters) {
            for variant in Variant::of(written, part.span) {
                let form = variant
                    .compile(name, part, &removals)
                    .map_err(|error| format!("parameter `{name}`: {error}"))?;
                let position = this.add(form)?;
                let own = variant.get(|layer| &layer.when).map(|when| when.0);
                guards.push((
                    name,
                    position,
                    part.guards.iter().copied().chain(own).collect::<Vec<_>>(),
                ));
            }
        }
        this.parameter_count = this.slots.len();
        for (name, (slot, form), texts) in
            guards.into_iter().filter(|(.., texts)| !texts.is_empty())
        {
            let guard = this
                .all_of(texts)
                .map_err(|error| format!("parameter `{name}`: {error}"))?;
            if let Some(form) = this
                .slots
                .get_mut(slot)
                .and_then(|(_, forms)| forms.get_mut(form))
            {
                form.guard = Some(Box::new(guard));
            }
        }
        Ok(this)
    }

    /// Compiles expressions that must all hold.
    pub fn all_of(&mut self, texts: impl IntoIterator<Item = Name>) -> Result<Expr, String> {
        let parts = texts.into_iter().map(|text| expression::parse(text, self));
        parts.collect::<Result<_, _>>().map(Expr::all)
    }

    pub fn finish(self) -> Box<[Slot]> {
        let slots = self.slots.into_iter().enumerate();
        let number = |(slot, (_, forms)): (_, (_, Vec<_>))| {
            let forms = forms.into_iter();
            forms.map(|form| Parameter { slot, ..form }).collect()
        };
        slots.map(number).collect()
    }

    /// Returns the form's slot, and its position there.
    fn add(&mut self, form: Parameter) -> Result<(usize, usize), String> {
        let name = form.name;
        if self.definition(name).is_some() {
            return Err(format!("`{name}` is both a parameter and a `let`"));
        }
        let Some((slot, (_, forms))) = self
            .slots
            .iter_mut()
            .enumerate()
            .find(|(_, slot)| slot.0 == name)
        else {
            self.slots.push((name, vec![form]));
            return Ok((self.slots.len() - 1, 0));
        };
        if forms
            .iter()
            .any(|other| !other.span.intersect(form.span).is_empty())
        {
            return Err(format!("two fragments define `{name}` for one release"));
        }
        forms.push(form);
        Ok((slot, forms.len() - 1))
    }

    /// The parameter that reads `place`, narrowed to that place alone.
    fn narrowed(&self, place: Place) -> Option<Vec<Parameter>> {
        let reads = |form: &Parameter| form.places.iter().any(|(read, _)| *read == place);
        let readers = self
            .slots
            .iter()
            .take(self.parameter_count)
            .flat_map(|(_, forms)| forms)
            .filter(|form| reads(form));
        let forms: Vec<_> = readers
            .map(|form| Parameter {
                places: [(place, Releases::ALL)].into(),
                // Its parameter may never get to this place, so no value here is a fault by itself.
                guard: Some(Box::new(Expr::Any([].into()))),
                default: None,
                ..form.clone()
            })
            .collect();
        (!forms.is_empty()).then_some(forms)
    }
}

impl Scope for Slots {
    fn slot(&mut self, name: Name) -> Result<usize, String> {
        if let Some(slot) = self.slots.iter().position(|slot| slot.0 == name) {
            return Ok(slot);
        }
        let forms = place(name).ok().and_then(|place| self.narrowed(place));
        self.slots.push((
            name,
            forms.ok_or_else(|| format!("no parameter is or reads `{name}`"))?,
        ));
        Ok(self.slots.len() - 1)
    }

    fn kind(&self, slot: usize) -> Type {
        let newest = self.slots.get(slot).and_then(|(_, forms)| forms.first());
        newest.map(|form| form.kind).unwrap_or_default()
    }

    fn definition(&self, name: &str) -> Option<Name> {
        self.definitions
            .iter()
            .find(|definition| definition.0 == name)
            .map(|definition| definition.1)
    }
}

/// Reads `auth.token`.
pub fn place(text: Name) -> Result<Place, String> {
    text.split_once('.')
        .and_then(|(source, name)| {
            Some(Place {
                source: Source::named(source)?,
                name,
            })
        })
        .ok_or_else(|| format!("`{text}` is no source, nor a place such as `auth.token`"))
}

/// A parameter as written, under the entries of `before` that apply in `span`.
struct Variant<'a> {
    layers: Vec<&'a format::Parameter>,
    span: Releases,
}

impl<'a> Variant<'a> {
    /// Each form of a parameter, newest first.
    fn of(written: &'a format::Parameter, included: Releases) -> Vec<Self> {
        let mut rest = included.intersect(Releases::new(written.since, written.until));
        let mut layers = vec![written];
        let mut forms = Vec::new();
        for (&version, older) in written.before.iter().rev() {
            let span = rest.intersect(Releases::new(Some(version), None));
            forms.push(Self {
                layers: layers.clone(),
                span,
            });
            rest = rest.intersect(Releases::before(version));
            layers.push(older);
        }
        forms.push(Self { layers, span: rest });
        forms.retain(|form| !form.span.is_empty());
        forms
    }

    fn get<T>(&self, key: fn(&format::Parameter) -> &Setting<T>) -> Option<&'a T> {
        self.layers
            .iter()
            .rev()
            .find_map(|layer| match key(layer) {
                Setting::Inherited => None,
                Setting::Stated(value) => Some(value.as_ref()),
            })?
    }

    fn flag(&self, key: fn(&format::Parameter) -> &Setting<bool>) -> bool {
        self.get(key).is_some_and(|&flag| flag)
    }

    fn list(&self, key: fn(&format::Parameter) -> &Setting<Vec<Str>>) -> Box<[Name]> {
        self.get(key).map(|list| names(list)).unwrap_or_default()
    }

    fn compile(
        &self,
        name: Name,
        part: &Part<'_>,
        removals: &[(Place, Releases)],
    ) -> Result<Parameter, String> {
        let nested = |older: &&format::Parameter| {
            older.since.or(older.until).is_some() || !older.before.is_empty()
        };
        if self.layers.iter().skip(1).any(nested) {
            return Err("`since`, `until` and `before` do not go under `before`".into());
        }
        let lifetime = |place| {
            removals
                .iter()
                .find(|removal| removal.0 == place)
                .map_or(Releases::ALL, |removal| removal.1)
        };
        Ok(Parameter {
            name,
            slot: 0,
            values: self.list(|layer| &layer.values),
            exclusive: self.list(|layer| &layer.exclusive),
            ignore_case: self.flag(|layer| &layer.ignore_case),
            separator: self.get(|layer| &layer.list).map(|separator| separator.0),
            min: self.get(|layer| &layer.min).copied(),
            max: self.get(|layer| &layer.max).copied(),
            above: self.get(|layer| &layer.above).copied(),
            default: self.get(|layer| &layer.default).map(|default| default.0),
            required: self.flag(|layer| &layer.required),
            credential: self.flag(|layer| &layer.credential),
            address: self.flag(|layer| &layer.address) || self.flag(|layer| &layer.http),
            http: self.flag(|layer| &layer.http),
            target: self.flag(|layer| &layer.target),
            span: self.span,
            places: self
                .places(name)?
                .into_iter()
                .map(|place| (place, lifetime(place)))
                .collect(),
            kind: self.get(|layer| &layer.kind).copied().unwrap_or_default(),
            parser: self.get(|layer| &layer.parser).copied().or(part.parser),
            guard: None,
        })
    }

    fn places(&self, name: Name) -> Result<Vec<Place>, String> {
        let aliases = self.list(|layer| &layer.aliases);
        let mut places = Vec::new();
        for &Str(from) in self
            .get(|layer| &layer.from)
            .map_or(&[Str("metadata")][..], Vec::as_slice)
        {
            match Source::named(from) {
                Some(source) => places.extend(
                    [name]
                        .iter()
                        .chain(&aliases)
                        .map(|name| Place { source, name }),
                ),
                None => places.push(place(from)?),
            }
        }
        Ok(places)
    }
}
