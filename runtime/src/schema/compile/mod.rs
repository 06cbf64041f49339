//! From a schema's JSON to its nodes. A keyword that asserts something we do not enforce is
//! refused.

mod allowed_types;
mod dialect;
mod object;
mod scalars;

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use self::dialect::Dialect;
use self::scalars::{count_range, first_paragraph, has_any, members, numeric, read, types};
use super::members::merge_long_unions;
use super::node::{Condition, Contains, List, Logic};
use super::view::keywords::UNSUPPORTED;
use super::view::resolve;
use super::{Checker, Id, Keywords, Node, SECRET, TYPE_NAME, Types, Union, VARIANT_NAME, View};

const LIST_KEYWORDS: [&str; 6] = [
    "minItems",
    "maxItems",
    "prefixItems",
    "items",
    "uniqueItems",
    "contains",
];
/// A chain of references is followed by recursion, so its length needs a bound.
const DEEPEST: usize = 200;

/// Why a schema is refused, in words.
type Refusal = String;

/// Where a schema comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// A format means what the Rust types that have it can read.
    Derived,
    /// A format means what JSON Schema says.
    Written,
}

/// What it does to a value if it fails the schema that is being compiled.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum OnMismatch {
    Refused,
    /// As under `not`: failing may be how it gets through.
    MayPass,
}

impl Checker {
    pub(crate) fn new(document: &Value) -> Result<Self, Refusal> {
        Self::with_parts(document, &[]).map(|(checker, _)| checker)
    }

    /// For a schema that has no Rust type behind it.
    pub(crate) fn as_written(document: &Value) -> Result<Self, Refusal> {
        Self::compile(document, &[], Origin::Written).map(|(checker, _)| checker)
    }

    /// Also compiles `parts`, whose references point into `document`.
    pub(crate) fn with_parts(
        document: &Value,
        parts: &[Value],
    ) -> Result<(Self, Vec<Id>), Refusal> {
        Self::compile(document, parts, Origin::Derived)
    }

    fn compile(
        document: &Value,
        parts: &[Value],
        origin: Origin,
    ) -> Result<(Self, Vec<Id>), Refusal> {
        let dialect = Dialect::of(View::of(document))?;
        dialect.refuse_inner_ids(View::of(document))?;
        let mut compiler = Compiler {
            document,
            origin,
            nodes: Vec::new(),
            known: HashMap::new(),
            depth: 0,
            on_mismatch: OnMismatch::Refused,
            has_look_around: false,
        };
        let root = compiler.node(document)?;
        let parts = parts
            .iter()
            .map(|part| compiler.node(part))
            .collect::<Result<_, _>>()?;
        let anything = compiler.node(&Value::Bool(true))?;
        merge_long_unions(&mut compiler.nodes);
        let mut checker = Self {
            nodes: compiler.nodes,
            root,
            anything,
            has_look_around: compiler.has_look_around,
        };
        allowed_types::compute(&mut checker)?;
        Ok((checker, parts))
    }
}

fn refuse_unsupported(schema: &Keywords) -> Result<(), Refusal> {
    for keyword in UNSUPPORTED {
        if schema.contains_key(keyword) {
            return Err(format!(
                "`{keyword}` is not supported, and would not be enforced"
            ));
        }
    }
    if let Some(uri) = read::<&str>(schema, "$schema", "a string")? {
        Dialect::named(uri)?;
    }
    Ok(())
}

struct Compiler<'a> {
    document: &'a Value,
    origin: Origin,
    nodes: Vec<Node>,
    /// Each schema met so far, by its JSON text.
    known: HashMap<(String, OnMismatch), Id>,
    depth: usize,
    on_mismatch: OnMismatch,
    has_look_around: bool,
}

impl Compiler<'_> {
    fn node(&mut self, schema: &Value) -> Result<Id, Refusal> {
        let spelling = (schema.to_string(), self.on_mismatch);
        if let Some(id) = self.known.get(&spelling) {
            return Ok(*id);
        }
        // Registered before its parts, so that a recursive reference finds it.
        let id = Id(self.nodes.len());
        self.nodes.push(Node::default());
        self.known.insert(spelling, id);
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("schemas and references nest over {DEEPEST} deep"));
        }
        self.nodes[id.0] = match schema {
            Value::Bool(allowed) => Node {
                types: if *allowed { Types::ANY } else { Types::NONE },
                ..Node::default()
            },
            Value::Object(schema) => self.keywords(schema)?,
            other => {
                return Err(format!(
                    "a schema must be an object or a boolean, not {other}"
                ));
            }
        };
        self.depth -= 1;
        Ok(id)
    }

    fn keywords(&mut self, schema: &Keywords) -> Result<Node, Refusal> {
        refuse_unsupported(schema)?;
        Ok(Node {
            types: types(schema)?,
            members: members(schema)?,
            number: numeric(schema)?.map(Box::new),
            text: self.text(schema)?.map(Box::new),
            list: self.list(schema)?.map(Box::new),
            object: self.object(schema)?.map(Box::new),
            logic: self.logic(schema)?.map(Box::new),
            description: first_paragraph(schema, "description"),
            secret: schema.contains_key(SECRET),
            null_clears: schema.contains_key(super::NULL_CLEARS),
            type_name: first_paragraph(schema, TYPE_NAME),
            variant_name: first_paragraph(schema, VARIANT_NAME),
            ..Node::default()
        })
    }

    fn subschema(&mut self, schema: &Keywords, keyword: &str) -> Result<Option<Id>, Refusal> {
        schema
            .get(keyword)
            .map(|inner| self.node(inner))
            .transpose()
    }

    /// A subschema that a value may do well to fail.
    fn test(&mut self, schema: &Keywords, keyword: &str) -> Result<Option<Id>, Refusal> {
        let outer = std::mem::replace(&mut self.on_mismatch, OnMismatch::MayPass);
        let test = self.subschema(schema, keyword);
        self.on_mismatch = outer;
        test
    }

    fn subschema_list(&mut self, schema: &Keywords, keyword: &str) -> Result<Vec<Id>, Refusal> {
        match schema.get(keyword) {
            None => Ok(Vec::new()),
            Some(Value::Array(list)) if !list.is_empty() => {
                list.iter().map(|inner| self.node(inner)).collect()
            }
            Some(_) => Err(format!("`{keyword}` must be a list of one or more schemas")),
        }
    }

    /// Sorted by name, whether or not serde_json keeps the order of keys.
    fn subschema_map(
        &mut self,
        schema: &Keywords,
        keyword: &str,
    ) -> Result<Vec<(String, Id)>, Refusal> {
        let Some(map) = schema.get(keyword) else {
            return Ok(Vec::new());
        };
        let map = map
            .as_object()
            .ok_or(format!("`{keyword}` must be an object"))?;
        let mut nodes = Vec::new();
        for (name, inner) in BTreeMap::from_iter(map) {
            let node = self
                .node(inner)
                .map_err(|why| format!("in `{name}`, {why}"))?;
            nodes.push((name.clone(), node));
        }
        Ok(nodes)
    }

    fn list(&mut self, schema: &Keywords) -> Result<Option<List>, Refusal> {
        // Before 2020-12, a list under `items` was the prefix, and `additionalItems` the rest.
        let has_older_spelling = schema.get("items").is_some_and(Value::is_array);
        if schema.contains_key("prefixItems")
            && (has_older_spelling || schema.contains_key("additionalItems"))
        {
            return Err(
                "`prefixItems` goes with one schema under `items`, and with no `additionalItems`"
                    .into(),
            );
        }
        let (prefix, rest) = if has_older_spelling {
            ("items", "additionalItems")
        } else {
            ("prefixItems", "items")
        };
        let prefix = match schema.get(prefix) {
            // zod writes an empty tuple so.
            Some(Value::Array(list)) if has_older_spelling && list.is_empty() => Vec::new(),
            _ => self.subschema_list(schema, prefix)?,
        };
        let contains = if schema.contains_key("maxContains") {
            self.test(schema, "contains")?
        } else {
            self.subschema(schema, "contains")?
        };
        let times = count_range(schema, "minContains", "maxContains")?;
        // `contains` asks for one item unless `minContains` says otherwise.
        let times = if schema.contains_key("minContains") {
            times
        } else {
            1..=*times.end()
        };
        let list = List {
            length: count_range(schema, "minItems", "maxItems")?,
            prefix,
            items: self.subschema(schema, rest)?,
            unique: read(schema, "uniqueItems", "a boolean")?.unwrap_or(false),
            contains: contains.map(|node| Contains { node, times }),
        };
        Ok(has_any(schema, &LIST_KEYWORDS).then_some(list))
    }

    fn logic(&mut self, schema: &Keywords) -> Result<Option<Logic>, Refusal> {
        if !has_any(schema, &["$ref", "allOf", "anyOf", "oneOf", "not", "if"]) {
            return Ok(None);
        }
        let mut logic = Logic {
            all_of: self.subschema_list(schema, "allOf")?,
            not: self.test(schema, "not")?,
            ..Logic::default()
        };
        if let Some(reference) = read::<&str>(schema, "$ref", "a string")? {
            let Some(target) = resolve(self.document, reference) else {
                return Err(format!(
                    "the `$ref` {reference:?} points outside this schema, and nothing is ever fetched"
                ));
            };
            logic.reference = Some(self.node(target)?);
        }
        for keyword in ["anyOf", "oneOf"] {
            let branches = self.subschema_list(schema, keyword)?;
            if !branches.is_empty() {
                logic.unions.push(Union {
                    branches,
                    exclusive: keyword == "oneOf",
                });
            }
        }
        if let Some(test) = self.test(schema, "if")? {
            logic.condition = Some(Condition {
                test,
                then: self.subschema(schema, "then")?,
                otherwise: self.subschema(schema, "else")?,
            });
        }
        Ok(Some(logic))
    }
}
