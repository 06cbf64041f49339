//! Finding a key that is dropped because a variant's own `Deserialize` refused the value.
//!
//! ```text
//! #[serde(untagged)]
//! enum When { Day { at: NaiveDate, zone: String }, Vague { at: String }, Phrase { at: String, zone: String } }
//! ```
//!
//! `{"at": "noon", "zone": "Z"}` passes as `Phrase`. By its shape it is a `Day`, which has both keys. But the date
//! refuses `"noon"`, so serde goes on to `Vague`, and drops `zone`.
//!
//! No schema says which variant will refuse, so every variant that fits is taken to be possible, and a key that one of
//! them lacks is a suspect. The value is decoded as it is, and again with that key repeated at the very end. A variant
//! that failed the first time fails again, with no more errors than before. If the one that succeeded reads the key,
//! it now fails too, and that is one error more. So if there is none more, the key was not read.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::is_open_struct;
use crate::arguments::Slot;
use crate::arguments::path::Step;
use crate::arguments::probe::{Entry, Fuel, OutOfFuel, ProbeValue, Reaction, Route, Siblings};
use crate::schema::{Checker, Id, Node, Validator};

/// An object inside an untagged enum, with the keys that some variant would ignore.
pub(super) struct FallThrough<'v> {
    /// `None` if the object is the enum's own value.
    holder: Option<Rc<Holder<'v>>>,
    fields: &'v Map<String, Value>,
    keys: Vec<&'v str>,
}

/// A list or an object on the way from the enum's value to a suspect.
struct Holder<'v> {
    parent: Option<Rc<Holder<'v>>>,
    container: &'v Value,
    step: Step<'v>,
    /// It is a list of any length or a map, so it decodes without its other parts.
    is_collection: bool,
}

impl<'v> FallThrough<'v> {
    /// All the suspects in an enum's value, whose schemas in serde's view are `ids`.
    pub(super) fn suspects(
        checker: &'v Checker,
        validator: &mut Validator<'v>,
        ids: &[Id],
        value: &'v Value,
    ) -> Vec<Self> {
        let mut search = Search {
            checker,
            validator,
            suspects: Vec::new(),
        };
        search.visit(None, ids.to_vec(), value);
        search.suspects
    }

    /// The first of the keys that serde does not read. `route` leads to the enum.
    pub(super) fn dropped_key(
        &self,
        slot: &Slot,
        route: &Route,
        siblings: Siblings,
        fuel: &mut Fuel,
    ) -> Result<Option<&'v str>, OutOfFuel> {
        let mut probe = |repeated: Option<&str>| {
            let value = self.enum_value(repeated, siblings);
            slot.probe(&route.around(value), fuel)
        };
        let as_sent = probe(None)?;
        if as_sent.decoded.is_none() {
            // A small probe may be refused for a sample in it. It then clears no key, and a whole one must decide.
            return Ok(match siblings {
                Siblings::Scalars => self.keys.first().copied(),
                Siblings::AsSent => None,
            });
        }
        if as_sent.tally.refusals == 0 {
            return Ok(None);
        }
        // Under `flatten` or a tag, one early error can stand for several later ones, which hides the one more. A
        // change in the `Debug` text still shows that another variant took over. Only its length is compared, since
        // a `HashMap` has no fixed order.
        let length_of = |reaction: &Reaction| slot.debug_text_of(reaction).map(|text| text.len());
        let length_as_sent = length_of(&as_sent);
        for &key in &self.keys {
            let repeated = probe(Some(key))?;
            if repeated.decoded.is_some()
                && repeated.tally.errors <= as_sent.tally.errors
                && length_of(&repeated) == length_as_sent
            {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    /// The enum's value, ordered so that serde reads this object last.
    fn enum_value(&self, repeated: Option<&str>, siblings: Siblings) -> ProbeValue {
        let mut entries: Vec<Entry> = self
            .fields
            .iter()
            .map(|(key, field)| (key.as_str().into(), field.into()))
            .collect();
        if let Some(key) = repeated {
            entries.push((key.into(), ProbeValue::Poison));
        }
        let mut value = ProbeValue::Map(entries);
        let mut holder = self.holder.as_deref();
        while let Some(current) = holder {
            value = current.around(value, siblings);
            holder = current.parent.as_deref();
        }
        value
    }
}

impl Holder<'_> {
    /// The container with `inner` at its step, which is moved to the end unless it is in a tuple.
    fn around(&self, inner: ProbeValue, siblings: Siblings) -> ProbeValue {
        let keeps_others = !self.is_collection || matches!(siblings, Siblings::AsSent);
        match self.step {
            Step::Index(index) => {
                let mut items: Vec<ProbeValue> = Vec::new();
                if keeps_others && let Some(all) = self.container.as_array() {
                    items.extend(all.iter().map(ProbeValue::from));
                    items.remove(index);
                }
                let at = if self.is_collection {
                    items.len()
                } else {
                    index
                };
                items.insert(at, inner);
                ProbeValue::List(items)
            }
            Step::Declared(key) | Step::Sent(key) => {
                let mut entries: Vec<Entry> = Vec::new();
                if keeps_others && let Some(fields) = self.container.as_object() {
                    for (other, field) in fields {
                        if other != key {
                            entries.push((other.as_str().into(), field.into()));
                        }
                    }
                }
                entries.push((key.into(), inner));
                ProbeValue::Map(entries)
            }
        }
    }
}

struct Search<'s, 'v> {
    checker: &'v Checker,
    validator: &'s mut Validator<'v>,
    suspects: Vec<FallThrough<'v>>,
}

impl<'v> Search<'_, 'v> {
    /// `ids` are alternatives: each is the value's schema in some variant.
    fn visit(&mut self, holder: Option<Rc<Holder<'v>>>, ids: Vec<Id>, value: &'v Value) {
        let nodes = self.possible_nodes(ids, value);
        let lists = || nodes.iter().filter_map(|node| node.list.as_deref());
        let objects = || nodes.iter().filter_map(|node| node.object.as_deref());
        let is_collection = lists().all(|list| list.length.start() != list.length.end())
            && objects().all(|object| object.declared().next().is_none());
        let holding = |step| {
            Some(Rc::new(Holder {
                parent: holder.clone(),
                container: value,
                step,
                is_collection,
            }))
        };
        let has_parts = |part: &Value| part.is_array() || part.is_object();

        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            if has_parts(item) {
                let ids = lists().filter_map(|list| list.item(index)).collect();
                self.visit(holding(Step::Index(index)), ids, item);
            }
        }
        let Some(fields) = value.as_object() else {
            return;
        };
        let mut keys = Vec::new();
        for (key, field) in fields {
            if nodes.iter().any(|node| may_ignore(node, key)) {
                keys.push(key.as_str());
            }
            if has_parts(field) {
                let ids = objects().filter_map(|object| {
                    let named = object.named(key).next();
                    named.or(object.additional).or(object.unevaluated)
                });
                self.visit(holding(Step::Sent(key)), ids.collect(), field);
            }
        }
        if !keys.is_empty() {
            self.suspects.push(FallThrough {
                holder,
                fields,
                keys,
            });
        }
    }

    /// Those of these schemas that the value passes, and of all their references and branches.
    fn possible_nodes(&mut self, mut waiting: Vec<Id>, value: &'v Value) -> Vec<&'v Node> {
        let checker = self.checker;
        let mut seen = Vec::new();
        let mut nodes = Vec::new();
        while let Some(id) = waiting.pop() {
            if seen.contains(&id) {
                continue;
            }
            seen.push(id);
            if self.validator.passes(id, value) {
                let node = &checker[id];
                nodes.push(node);
                waiting.extend(node.conjuncts());
                waiting.extend(node.unions().iter().flat_map(|union| &union.branches));
            }
        }
        nodes
    }
}

fn may_ignore(node: &Node, key: &str) -> bool {
    let object = node.object.as_deref();
    is_open_struct(node) && object.is_none_or(|object| object.named(key).next().is_none())
}
