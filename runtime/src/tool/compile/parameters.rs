//! A function's parameters, as one schema and a slot for each.
//!
//! It takes two passes. The first merges each parameter's schema into the root: as one property, or
//! as all its fields if it is flattened. The root is then compiled, which gives each parameter a
//! node. The second pass needs those nodes, to vet types, to check defaults and to find the keys of
//! each slot.

use serde_json::{Value, json};

use super::{Compiled, constraints, finish, null_clears, refused};
use crate::arguments::{Decoder, MakeDefault, Signature, Slot, Take, defaults, vet};
use crate::json::Json;
use crate::schema::derived::{Deriver, Direction};
use crate::schema::portable::portable;
use crate::schema::view::keywords::is_prose;
use crate::schema::view::{into_keywords, merge};
use crate::schema::{
    ALIASES, Checker, HEADER, Id, Keywords, NULL_CLEARS, ORDER, Object, SECRET, View,
};
use crate::tool::declaration::{DefaultKind, Parameter, Setting};

pub(crate) fn of_parameters(parameters: &'static [Parameter]) -> Result<Compiled, Vec<String>> {
    let mut deriver = Deriver::new(Direction::Input);
    let mut problems = Vec::new();
    let mut root = into_keywords(json!({ "type": "object", "properties": {} }));
    let mut raw_parts = Vec::new();
    let mut shown_defaults = Vec::new();
    for parameter in parameters {
        let mut schema = Value::Object(into_keywords(deriver.labelled(parameter.ty.derive)));
        for rule in parameter.rules {
            if let Err(problem) = constraints::apply(rule, &mut schema) {
                problems.push(about(parameter, &problem));
            }
        }
        let default = advertised_default(parameter).unwrap_or_else(|problem| {
            problems.push(about(parameter, &problem));
            None
        });
        annotate(&mut schema, parameter, default.as_ref());
        if !is_flattened(parameter) {
            merge(&mut root, as_property(parameter, &schema));
        } else if can_be_flattened(View::of(&schema)) {
            merge(&mut root, as_fields(&schema));
        } else {
            let problem =
                "`flatten` needs a struct, a map or a tagged enum, and not in an `Option`";
            problems.push(about(parameter, problem));
            return Err(problems);
        }
        raw_parts.push(schema);
        shown_defaults.push(default);
    }

    let exact = deriver.document(root.into());
    let parts = Vec::from_iter(raw_parts.iter().map(|raw| deriver.exact(raw.clone())));
    let (checker, nodes) = match Checker::with_parts(&exact, &parts) {
        Ok(compiled) => compiled,
        Err(why) => return Err([problems, refused(why)].concat()),
    };
    let keys: Vec<_> = parameters
        .iter()
        .zip(&nodes)
        .map(|(parameter, node)| keys_of(parameter, &checker, *node))
        .collect();
    let mut slots = Vec::new();
    let mut secrets = Vec::new();
    for (index, (parameter, default)) in parameters.iter().zip(shown_defaults).enumerate() {
        let (node, default) = (nodes[index], default.as_ref().map(Json::from));
        let own_keys = &keys[index];
        let earlier_keys = keys[..index].concat();
        if let Some(key) = own_keys.iter().find(|key| earlier_keys.contains(key)) {
            problems.push(about(
                parameter,
                &format!("another argument answers to the name `{key}` too"),
            ));
        }
        if !is_trusted(parameter) {
            for refusal in vet(&checker, node, &raw_parts[index], &(parameter.ty.name)()) {
                problems.push(about(parameter, &refusal));
            }
        }
        let decode = parameter.decode_clearable.unwrap_or(parameter.ty.decode);
        let decoder = Decoder::new(&checker, node, decode);
        if let Some(default) = &default
            && let Err(problem) = defaults::check(default, &decoder, &checker, node)
        {
            problems.push(about(parameter, &problem));
        }
        if checker[node].secret {
            secrets.extend_from_slice(own_keys);
        }
        let take = if !is_flattened(parameter) {
            Take::One(parameter.name)
        } else if objects(&checker, node).any(|object| object.is_open(&checker)) {
            Take::AllBut([earlier_keys, keys[index + 1..].concat()].concat())
        } else {
            Take::These(own_keys.clone())
        };
        let check = parameter.settings.iter().find_map(|setting| match setting {
            Setting::Check(make) => Some(make()),
            _ => None,
        });
        let null_clears = parameter.decode_clearable.is_some();
        let make_default = match default_of(parameter) {
            None | Some((DefaultKind::Constant, _)) => None,
            Some((_, make)) => Some(make),
        };
        let absent = match default {
            _ if make_default.is_some() => None,
            None | Some(Json::Null) if null_clears => None,
            None if parameter.is_option => Some(Json::Null),
            default => default,
        };
        slots.push(Slot {
            take,
            node,
            check,
            ty: parameter.ty,
            decoder,
            absent,
            make_default,
            null_clears,
        });
    }
    problems.extend(enum_beside_map(parameters, &slots, &checker));
    let mut advertised = portable(&exact, Direction::Input);
    null_clears::advertise(&mut advertised);
    finish(
        Signature::new(checker, slots, secrets),
        advertised,
        problems,
    )
}

/// Another variant's key would pass as one of the map's, and then go to the enum, which drops it.
fn enum_beside_map(parameters: &[Parameter], slots: &[Slot], checker: &Checker) -> Option<String> {
    let map = slots
        .iter()
        .position(|it| matches!(it.take, Take::AllBut(_)))?;
    let flattened_enum = slots.iter().position(|slot| {
        matches!(slot.take, Take::These(_)) && !checker[slot.node].unions().is_empty()
    })?;
    let problem = format!(
        "a key of one of its variants could pass as a key of the flattened map `{}`, and be lost: \
         remove `flatten` from one of the two",
        parameters[map].name
    );
    Some(about(&parameters[flattened_enum], &problem))
}

fn about(parameter: &Parameter, problem: &str) -> String {
    format!("argument `{}`: {problem}", parameter.name)
}

fn is_flattened(parameter: &Parameter) -> bool {
    parameter
        .settings
        .iter()
        .any(|setting| matches!(setting, Setting::Flatten))
}

fn is_trusted(parameter: &Parameter) -> bool {
    parameter
        .settings
        .iter()
        .any(|setting| matches!(setting, Setting::TrustSerde))
}

fn aliases(parameter: &Parameter) -> Vec<String> {
    let mut aliases = Vec::new();
    for setting in parameter.settings {
        if let Setting::Alias(alias) = setting {
            aliases.push((*alias).to_owned());
        }
    }
    aliases
}

fn default_of(parameter: &Parameter) -> Option<(DefaultKind, MakeDefault)> {
    parameter.settings.iter().find_map(|setting| match setting {
        Setting::Default(kind, make) => Some((*kind, *make)),
        _ => None,
    })
}

/// The default that the schema shows. A model may copy it, so it must be the same for every call.
fn advertised_default(parameter: &Parameter) -> Result<Option<Value>, String> {
    match default_of(parameter) {
        None | Some((DefaultKind::Computed, _)) => Ok(None),
        Some((DefaultKind::Constant, make)) => Ok(Some(defaults::evaluate(make)?.to_value())),
        // A type's `Default` may give a new id each time.
        Some((DefaultKind::Plain, make)) => {
            let default = defaults::evaluate(make)?;
            Ok((default == defaults::evaluate(make)?).then(|| default.to_value()))
        }
    }
}

/// Writes the parameter's settings and doc comment into its type's schema, which is an object.
fn annotate(schema: &mut Value, parameter: &Parameter, default: Option<&Value>) {
    for setting in parameter.settings {
        match setting {
            Setting::Header(name) => schema[HEADER] = json!(name),
            Setting::Secret => schema[SECRET] = json!(true),
            Setting::Alias(_)
            | Setting::Check(_)
            | Setting::Default(..)
            | Setting::Flatten
            | Setting::TrustSerde => {}
        }
    }
    if let Some(default) = default {
        schema["default"] = default.clone();
    }
    if parameter.decode_clearable.is_some() {
        schema[NULL_CLEARS] = json!(true);
    }
    let aliases = aliases(parameter);
    if !aliases.is_empty() {
        schema[ALIASES] = json!(aliases);
    }
    if let Some(description) = parameter.description {
        schema["description"] = json!(description.trim());
    }
}

/// What an ordinary parameter adds to the root.
fn as_property(parameter: &Parameter, schema: &Value) -> Keywords {
    let name = parameter.name;
    let required = if parameter.is_option || default_of(parameter).is_some() {
        json!([])
    } else {
        json!([name])
    };
    into_keywords(json!({ "properties": { name: schema }, "required": required, ORDER: [name] }))
}

fn can_be_flattened(schema: View<'_>) -> bool {
    let is_object = |schema: &Value| View::of(schema).is_type("object");
    is_object(schema.json())
        || schema
            .branches()
            .is_some_and(|branches| branches.iter().all(is_object))
}

/// What a flattened parameter adds to the root.
fn as_fields(schema: &Value) -> Keywords {
    let mut fields = into_keywords(schema.clone());
    // The type's prose is not about the whole input. Its `additionalProperties: false` would refuse
    // the other parameters, and the root is closed later in any case.
    fields.retain(|keyword, value| !is_prose(keyword) && *value != false);
    fields.insert(ORDER.into(), View::of(schema).required().collect());
    fields
}

/// The rules for objects in the node and in any of its branches.
fn objects(checker: &Checker, node: Id) -> impl Iterator<Item = &Object> {
    checker
        .with_branches(&[node])
        .into_iter()
        .filter_map(|id| checker[id].object.as_deref())
}

/// The top-level keys that reach this parameter, aliases included.
fn keys_of(parameter: &Parameter, checker: &Checker, node: Id) -> Vec<String> {
    let mut keys = Vec::new();
    if is_flattened(parameter) {
        for property in objects(checker, node).flat_map(Object::declared) {
            keys.extend_from_slice(&property.aliases);
            keys.push(property.name.clone());
        }
    } else {
        keys.extend(aliases(parameter));
        keys.push(parameter.name.to_owned());
    }
    keys
}
