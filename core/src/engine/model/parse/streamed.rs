//! A KEDA object that is read in the same pass as the JSON around it.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny, MapAccess, Visitor, value::MapAccessDeserializer},
};

use super::object;
use crate::engine::model::{Kind, Object, Text};

/// It needs `kind` before `metadata` and `spec`, as the API server writes it, and fails on any field
/// of the wrong type.
pub struct Streamed(Object);

impl Streamed {
    /// What [`Reader::parse`](super::reader::Reader::parse) would give, but without the JSON.
    pub fn finish(self, default_namespace: &str) -> Object {
        let Self(mut object) = self;
        if object.key.namespace.is_empty() && object.key.kind.is_namespaced() {
            object.key.namespace = default_namespace.into();
        }
        object
    }

    pub fn kind(&self) -> &Kind {
        &self.0.key.kind
    }
}

impl<'de> Deserialize<'de> for Streamed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(KindFirst).map(Self)
    }
}

struct KindFirst;

impl<'de> Visitor<'de> for KindFirst {
    type Value = Object;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a KEDA object that starts with its kind")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object, A::Error> {
        let mut key = map.next_key::<Text>()?;
        if key.as_deref() == Some("apiVersion") {
            map.next_value::<IgnoredAny>()?;
            key = map.next_key()?;
        }
        if key.as_deref() == Some("kind")
            && let kind = Kind::in_group("keda.sh", &map.next_value::<Text>()?)
            && kind.is_keda()
        {
            return object::read(&kind, MapAccessDeserializer::new(map), "");
        }
        Err(A::Error::missing_field("kind"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        engine::{
            model::{Body, Reader},
            rules,
        },
        yaml,
    };

    #[test]
    fn one_pass_reads_what_the_careful_parse_reads() {
        let examples = rules::all().map(|rule| &rule.example);
        let texts = examples.flat_map(|example| [example.bad(), example.good()]);
        let (reader, mut compared) = (Reader::default(), 0);
        for manifest in texts.flat_map(|text| Vec::from_iter(yaml::values(&text).flatten())) {
            let careful = reader.manifest(&manifest, "shop");
            let careful = careful.filter(|object| object.key.kind.is_keda());
            match (Streamed::deserialize(&manifest), careful) {
                (Ok(streamed), Some(careful)) => {
                    let streamed = streamed.finish("shop");
                    assert_eq!(format!("{streamed:?}"), format!("{careful:?}"));
                    compared += 1;
                }
                (Err(_), Some(careful)) => assert_eq!(careful.body, Body::Unreadable),
                (_, None) => {}
            }
        }
        assert!(compared > 100, "{compared}");
    }
}
