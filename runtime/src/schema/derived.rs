//! Deriving a type's schema: *raw* as schemars gives it, and *exact* once it is normalised.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

pub(crate) use super::normalise::Direction;
use super::normalise::Normaliser;
use super::{TYPE_NAME, View, labels};

/// A type's derived code.
pub(crate) type Derive = fn(&mut SchemaGenerator) -> Schema;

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

    /// The raw schema, labelled with the names of its types and of its untagged variants.
    pub(crate) fn labelled(&mut self, derive: Derive) -> Value {
        let mut schema = self.raw(derive);
        if View::of(&schema).children().is_empty() {
            return schema;
        }
        // One twin has the names of the types. The other has exactly the shape of the schema, so
        // that no variant is missed.
        for inline_subschemas in [false, true] {
            let mut settings = self.generator.settings().clone();
            settings.inline_subschemas = inline_subschemas;
            settings.untagged_enum_variant_titles = true;
            let mut generator = settings.into_generator();
            let twin = derive(&mut generator).to_value();
            let document = json!({ "$defs": generator.definitions() });
            let document = View::of(&document);

            labels::copy(&mut schema, View::of(&twin), document);
            for (name, definition) in self.generator.definitions_mut() {
                if definition.is_object()
                    && let Some(twin) = generator.definitions().get(name)
                {
                    definition[TYPE_NAME] = name.as_str().into();
                    labels::copy(definition, View::of(twin), document);
                }
            }
        }
        schema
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
