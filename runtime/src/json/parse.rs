//! From text to a tree. serde_json reads the text.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Number;

use super::convert::NUMBERS_ARE_TEXT;
use super::{Fields, Json, Text};

/// With `arbitrary_precision`, serde_json gives a number as a map with this one key.
const NUMBER_KEY: &str = "$serde_json::private::Number";

/// A list or an object with more members takes the builder's own buffer, and is not copied.
const MOST_COPIED: usize = 1024;

pub(crate) struct Parsed {
    pub(crate) json: Json,
    /// Some object had a key twice. The tree has the later value.
    pub(crate) has_repeated_key: bool,
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut builder = Builder {
            items: Vec::new(),
            members: Vec::with_capacity(16),
            has_repeated_key: false,
        };
        Ok(Self {
            json: deserializer.deserialize_any(&mut builder)?,
            has_repeated_key: builder.has_repeated_key,
        })
    }
}

impl Json {
    pub(crate) fn parse(text: &[u8]) -> serde_json::Result<Parsed> {
        serde_json::from_slice(text)
    }
}

/// It holds the members so far of all that is open, so that each list and object is allocated once,
/// at its final size.
struct Builder {
    items: Vec<Json>,
    members: Vec<(Text, Json)>,
    has_repeated_key: bool,
}

fn take_from<T>(open: &mut Vec<T>, start: usize) -> Vec<T> {
    if open.len() - start > MOST_COPIED.max(start) {
        let outer = open.drain(..start).collect();
        return std::mem::replace(open, outer);
    }
    open.split_off(start)
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Json, A::Error> {
        let start = self.members.len();
        while let Some(key) = members.next_key_seed(Key)? {
            if NUMBERS_ARE_TEXT && key == NUMBER_KEY && self.members.len() == start {
                let digits: String = members.next_value()?;
                let number = digits.parse::<Number>();
                return number.map(Json::from).map_err(A::Error::custom);
            }
            let value = members.next_value_seed(&mut *self)?;
            self.members.push((key, value));
        }
        let sent = self.members.len() - start;
        let fields = Fields::new(take_from(&mut self.members, start));
        self.has_repeated_key |= fields.len() < sent;
        Ok(Json::Object(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let start = self.items.len();
        while let Some(item) = items.next_element_seed(&mut *self)? {
            self.items.push(item);
        }
        Ok(Json::Array(take_from(&mut self.items, start).into()))
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(Number::from_f64(value).map_or(Json::Null, Json::Number))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(value.into())
    }
}

struct Key;

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Text;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Text, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Text, E> {
        Ok(key.into())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use serde_json::Value;

    use super::*;

    /// A text, and whether an object in it has a key twice.
    fn text() -> impl Strategy<Value = (String, bool)> {
        const LONG: &str = r#""a string that is too long to be held in place""#;
        let scalars = ["null", "true", "-0", "1.50", "1e2", "-7", r#""é\n""#, LONG];
        let scalar = select(scalars.to_vec()).prop_map(|it| (it.to_owned(), false));
        scalar.prop_recursive(4, 40, 12, |inner| {
            let items = prop::collection::vec(inner.clone(), 0..4).prop_map(|items| {
                let (texts, repeats): (Vec<_>, Vec<_>) = items.into_iter().unzip();
                (format!("[{}]", texts.join(",")), repeats.contains(&true))
            });
            let members = prop::collection::vec(("[a-h]{0,2}", inner), 0..12).prop_map(|members| {
                let (mut texts, mut has_repeat) = (Vec::new(), false);
                for (at, (key, (value, inside))) in members.iter().enumerate() {
                    has_repeat |= *inside || members[..at].iter().any(|it| it.0 == *key);
                    texts.push(format!(r#""{key}":{value}"#));
                }
                (format!("{{{}}}", texts.join(",")), has_repeat)
            });
            prop_oneof![items, members]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(2),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_reads_what_serde_json_reads((text, has_repeat) in text()) {
            let parsed = Json::parse(text.as_bytes()).unwrap();
            let value: Value = text.parse().unwrap();
            prop_assert_eq!(parsed.has_repeated_key, has_repeat);
            prop_assert_eq!(&parsed.json, &Json::from(&value));
            prop_assert_eq!(parsed.json.to_string(), parsed.json.to_value().to_string());
            for (key, field) in value.as_object().into_iter().flatten() {
                prop_assert_eq!(&parsed.json[key], &Json::from(field));
            }
        }
    }

    #[test]
    fn a_long_list_leaves_the_items_round_it_in_place() {
        let long = Vec::from_iter(0..2 * MOST_COPIED);
        let value = serde_json::json!([1, [2, long, 3], long]);
        let parsed = Json::parse(value.to_string().as_bytes()).unwrap();
        assert_eq!(parsed.json.to_value(), value);
    }
}
