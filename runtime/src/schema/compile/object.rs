//! Compiling the keywords about objects.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::scalars::{count_range, read};
use super::{Compiler, OnMismatch, Refusal};
use crate::schema::{ALIASES, Keywords, ORDER, Object, Property, SERDE_IGNORES_KEYS, distinct};

fn is_about_objects(keyword: &str) -> bool {
    keyword.ends_with("Properties")
        || matches!(
            keyword,
            "properties"
                | "required"
                | "propertyNames"
                | "dependentRequired"
                | "dependentSchemas"
                | "dependencies"
        )
}

fn names(schema: &Keywords, keyword: &str) -> Result<Vec<String>, Refusal> {
    Ok(read(schema, keyword, "a list of names")?.unwrap_or_default())
}

/// The indices of `properties`, in the order in which they were declared.
///
/// A JSON object forgets that order. A tool's parameters have it in `declared`, and a struct's
/// fields have it in `required`. Properties that are in neither come last.
fn declaration_order(
    properties: &[Property],
    declared: &[String],
    required: &[String],
) -> Vec<usize> {
    let mut order: Vec<_> = (0..properties.len()).collect();
    order.sort_by_cached_key(|index| {
        let mut names = declared.iter().chain(required);
        names
            .position(|name| *name == properties[*index].name)
            .unwrap_or(usize::MAX)
    });
    order
}

impl Compiler<'_> {
    pub(super) fn object(&mut self, schema: &Keywords) -> Result<Option<Object>, Refusal> {
        if !schema.keys().any(|keyword| is_about_objects(keyword)) {
            return Ok(None);
        }
        let required = distinct(names(schema, "required")?);
        let mut properties = Vec::new();
        for (name, node) in self.subschema_map(schema, "properties")? {
            let aliases = match schema["properties"][&name].as_object() {
                Some(property) => names(property, ALIASES)?,
                None => Vec::new(),
            };
            properties.push(Property {
                required: required.contains(&name),
                aliases,
                name,
                node,
            });
        }
        properties.sort_by(|a, b| a.name.cmp(&b.name));
        let order = declaration_order(&properties, &names(schema, ORDER)?, &required);

        let pattern_schemas = self.subschema_map(schema, "patternProperties")?;
        let is_only_way_in = pattern_schemas.len() == 1
            && properties.is_empty()
            && schema.get("additionalProperties") == Some(&Value::Bool(false));
        let on_mismatch = if is_only_way_in {
            self.on_mismatch
        } else {
            OnMismatch::MayPass
        };
        let mut patterns = Vec::new();
        for (source, node) in pattern_schemas {
            patterns.push((self.pattern(&source, on_mismatch)?, node));
        }
        let dependent_required: BTreeMap<_, _> =
            read(schema, "dependentRequired", "an object of lists of names")?.unwrap_or_default();
        let mut object = Object {
            size: count_range(schema, "minProperties", "maxProperties")?,
            patterns,
            additional: self.subschema(schema, "additionalProperties")?,
            unevaluated: self.subschema(schema, "unevaluatedProperties")?,
            names: self.subschema(schema, "propertyNames")?,
            dependent_required: dependent_required.into_iter().collect(),
            dependent_schemas: self.subschema_map(schema, "dependentSchemas")?,
            has_aliases: properties
                .iter()
                .any(|property| !property.aliases.is_empty()),
            serde_ignores_keys: schema.contains_key(SERDE_IGNORES_KEYS),
            properties,
            order,
            required,
        };
        self.add_dependencies(schema, &mut object)?;
        Ok(Some(object))
    }

    /// Before 2020-12, `dependencies` was both `dependentRequired` and `dependentSchemas`.
    fn add_dependencies(&mut self, schema: &Keywords, object: &mut Object) -> Result<(), Refusal> {
        let dependencies: BTreeMap<String, Value> =
            read(schema, "dependencies", "an object")?.unwrap_or_default();
        for (key, dependency) in dependencies {
            if dependency.is_array() {
                let names = Vec::deserialize(dependency)
                    .map_err(|_| "a list in `dependencies` must be of names")?;
                object.dependent_required.push((key, names));
            } else {
                object
                    .dependent_schemas
                    .push((key, self.node(&dependency)?));
            }
        }
        Ok(())
    }
}
