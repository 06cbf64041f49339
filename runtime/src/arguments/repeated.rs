//! A key that one object has twice. serde_json keeps the later value, and tells nobody, so such a
//! key can be found only in the text.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::place::Segment;

/// The path of the first key that is repeated, at any depth. Text that is not JSON has none.
pub(crate) fn repeated_key(json: &[u8]) -> Option<Vec<Segment>> {
    let mut keys = Vec::with_capacity(16);
    let mut deserializer = serde_json::Deserializer::from_slice(json);
    let mut path = Search(&mut keys).deserialize(&mut deserializer).ok()??;
    path.reverse();
    Some(path)
}

/// It is copied only if it has an escape.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Searches one value. It holds the keys so far of all the objects that are open.
struct Search<'k, 'de>(&'k mut Vec<Key<'de>>);

/// The path from a repeated key up to the value that was searched.
type Found = Option<Vec<Segment>>;

impl<'de> DeserializeSeed<'de> for Search<'_, 'de> {
    type Value = Found;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Found, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Search<'_, 'de> {
    type Value = Found;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Found, A::Error> {
        let keys = self.0;
        let first_own = keys.len();
        let mut found = None;
        while let Some(key) = fields.next_key::<Key>()? {
            if let Some(mut path) = fields.next_value_seed(Search(keys))? {
                path.push(Segment::Key(key.0.to_string()));
                found.get_or_insert(path);
            }
            keys.push(key);
        }
        let own = &mut keys[first_own..];
        own.sort_unstable();
        // The outer repeat comes first, since the parsed value may lack the way to an inner one.
        if let Some(pair) = own.windows(2).find(|pair| pair[0] == pair[1]) {
            found = Some(vec![Segment::Key(pair[0].0.to_string())]);
        }
        keys.truncate(first_own);
        Ok(found)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Found, A::Error> {
        let mut found = None;
        let mut index = 0;
        while let Some(in_item) = items.next_element_seed(Search(self.0))? {
            if let Some(mut path) = in_item {
                path.push(Segment::Index(index));
                found.get_or_insert(path);
            }
            index += 1;
        }
        Ok(found)
    }

    fn visit_unit<E>(self) -> Result<Found, E> {
        Ok(None)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Found, E> {
        Ok(None)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Found, E> {
        Ok(None)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Found, E> {
        Ok(None)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Found, E> {
        Ok(None)
    }

    fn visit_str<E>(self, _: &str) -> Result<Found, E> {
        Ok(None)
    }
}
