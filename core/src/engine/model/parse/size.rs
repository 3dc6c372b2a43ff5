//! Counts an object's fields and list items before it is parsed, since `{},` takes three bytes on
//! the wire and hundreds in memory.

use std::fmt;

use serde::{
    Deserializer,
    de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use crate::engine::{limits, model::Text};

pub fn is_too_large<'de>(json: impl Deserializer<'de>) -> bool {
    let (mut count, depth) = (0, 0);
    let counter = Counter {
        count: &mut count,
        depth,
    };
    drop(counter.deserialize(json));
    count > limits::VALUES
}

struct Counter<'a> {
    count: &'a mut usize,
    depth: usize,
}

impl Counter<'_> {
    fn inner(&mut self) -> Counter<'_> {
        Counter {
            count: self.count,
            depth: self.depth + 1,
        }
    }
}

impl<'de> DeserializeSeed<'de> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        *self.count += 1;
        if *self.count > limits::VALUES {
            return Err(D::Error::custom("too large"));
        }
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Counter<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<Text>()? {
            match (self.depth, key.as_str()) {
                // Others write these, and must not push an object over the limit.
                (0, "status") | (1, "managedFields") => drop(map.next_value::<IgnoredAny>()?),
                _ => map.next_value_seed(self.inner())?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.inner())?.is_some() {}
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
