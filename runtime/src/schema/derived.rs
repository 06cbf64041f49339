//! Deriving a type's schema: *raw* as schemars gives it, and *exact* once it is normalised.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

pub(crate) use super::normalise::Direction;
use super::normalise::Normaliser;

/// A type's derived code.
pub(crate) type Derive = fn(&mut SchemaGenerator) -> Schema;

/// A type's raw input schema as a whole document, in which each named type is a definition and none is inlined.
pub(crate) fn with_named_types(derive: Derive) -> Value {
    let mut generator = SchemaSettings::draft2020_12()
        .for_deserialize()
        .into_generator();
    let root = derive(&mut generator);
    json!({ "allOf": [root], "$defs": generator.definitions() })
}

/// Derives schemas that share one set of definitions, which only recursive types need.
pub(crate) struct Deriver {
    generator: SchemaGenerator,
    direction: Direction,
}

impl Deriver {
    pub(crate) fn new(direction: Direction) -> Self {
        let settings =
            SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let settings = match direction {
            Direction::Input => settings.for_deserialize(),
            Direction::Output => settings.for_serialize(),
        };
        Self {
            generator: settings.into_generator(),
            direction,
        }
    }

    /// The schema as schemars gives it.
    pub(crate) fn raw(&mut self, derive: Derive) -> Value {
        derive(&mut self.generator).to_value()
    }

    pub(crate) fn exact(&self, mut schema: Value) -> Value {
        let document = json!({ "$defs": self.generator.definitions() });
        Normaliser {
            document: &document,
            direction: self.direction,
        }
        .normalise(&mut schema, 0);
        schema
    }

    /// The exact schema, with the definitions that it needs.
    pub(crate) fn document(&self, root: Value) -> Value {
        let mut root = self.exact(root);
        let definitions = self.generator.definitions();
        if !definitions.is_empty()
            && let Some(root) = root.as_object_mut()
        {
            let exact = definitions
                .iter()
                .map(|(name, raw)| (name.clone(), self.exact(raw.clone())));
            root.insert("$defs".into(), exact.collect());
        }
        root
    }
}
