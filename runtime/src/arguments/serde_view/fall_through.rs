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
//!
//! The exception is a flattened enum, which reads a key once and ignores its repeat. So the key counts as dropped only
//! if it also makes no difference to put poison in its place, or to remove it.
//!
//! A variant that needs a key which was not sent fails only at the end, so an enum inside it may add errors too. Poison
//! under that key, put first, stops the variant before it gets there.

use std::cell::LazyCell;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::{is_open_struct, item_schemas, possible_nodes, untagged_unions, value_schemas};
use crate::arguments::Slot;
use crate::arguments::branch::fixed_properties;
use crate::arguments::path::Step;
use crate::arguments::probe::{
    Entry, Event, Fuel, OutOfFuel, ProbeValue, Reaction, Route, Siblings,
};
use crate::schema::{Checker, Id, Node, Validator};

/// An object inside an untagged enum, with the keys that some variant would ignore.
pub(super) struct FallThrough<'v> {
    /// `None` if the object is the enum's own value.
    holder: Option<Rc<Holder<'v>>>,
    fields: &'v Map<String, Value>,
    keys: Vec<&'v str>,
}

/// What a probe does to a suspect's object.
#[derive(Clone, Copy)]
enum Edit<'v> {
    Nothing,
    Repeat(&'v str),
    Poison(&'v str),
    Remove(&'v str),
}

/// What a probe does about the keys that the holders lack.
#[derive(Clone, Copy, PartialEq)]
enum Lacking {
    LeftOut,
    Poisoned,
}

/// A list or an object on the way from the enum's value to a suspect.
struct Holder<'v> {
    parent: Option<Rc<Holder<'v>>>,
    container: &'v Value,
    step: Step<'v>,
    /// It is a list of any length or a map, so it decodes without its other parts.
    is_collection: bool,
    /// The keys that the container lacks, and that some other variant requires.
    lacking: Rc<[&'v str]>,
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

    /// Keeps only the keys whose values pass this test, and says whether any is left.
    pub(super) fn retain(&mut self, mut matters: impl FnMut(&'v Value) -> bool) -> bool {
        let fields = self.fields;
        self.keys.retain(|key| matters(&fields[*key]));
        !self.keys.is_empty()
    }

    /// The first of the keys that serde does not read. `route` leads to the enum.
    pub(super) fn dropped_key(
        &self,
        slot: &Slot,
        route: &Route,
        siblings: Siblings,
        fuel: &mut Fuel,
    ) -> Result<Option<&'v str>, OutOfFuel> {
        let mut probe = |edit: Edit<'v>, lacking: Lacking| {
            let value = self.enum_value(edit, siblings, lacking);
            slot.probe(&route.around(value), fuel)
        };
        let mut lacking = Lacking::LeftOut;
        let mut as_sent = probe(Edit::Nothing, lacking)?;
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
        let missed = count_of(
            &as_sent,
            |event| matches!(event, Event::MissingField(key) if self.holders_lack(key)),
        );
        if missed > 0 {
            // The variant that succeeded may have such a key as an alias. Poison would stop it too, and is then not used.
            let poisoned = probe(Edit::Nothing, Lacking::Poisoned)?;
            let stopped = count_of(&poisoned, |event| matches!(event, Event::PoisonRead { .. }));
            if poisoned.decoded.is_some()
                && stopped <= missed
                && length_of(&poisoned) == length_as_sent
            {
                lacking = Lacking::Poisoned;
                as_sent = poisoned;
            }
        }
        let is_unchanged = |reaction: Reaction| {
            reaction.decoded.is_some()
                && reaction.tally.errors <= as_sent.tally.errors
                && length_of(&reaction) == length_as_sent
        };
        for &key in &self.keys {
            // Removal alone would not do: without the refused key, the variant that refused it may succeed.
            if is_unchanged(probe(Edit::Repeat(key), lacking)?)
                && (is_unchanged(probe(Edit::Poison(key), lacking)?)
                    || is_unchanged(probe(Edit::Remove(key), lacking)?))
            {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    fn holders_lack(&self, key: &str) -> bool {
        std::iter::successors(self.holder.as_deref(), |holder| holder.parent.as_deref())
            .any(|holder| holder.lacking.contains(&key))
    }

    /// The enum's value, ordered so that serde reads this object last.
    fn enum_value(&self, edit: Edit<'_>, siblings: Siblings, lacking: Lacking) -> ProbeValue {
        let mut entries: Vec<Entry> = Vec::new();
        for (key, field) in self.fields {
            let field = match edit {
                Edit::Remove(edited) if edited == key => continue,
                Edit::Poison(edited) if edited == key => ProbeValue::Poison,
                _ => field.into(),
            };
            entries.push((key.as_str().into(), field));
        }
        if let Edit::Repeat(key) = edit {
            entries.push((key.into(), ProbeValue::Poison));
        }
        let mut value = ProbeValue::Map(entries);
        let mut holder = self.holder.as_deref();
        while let Some(current) = holder {
            value = current.around(value, siblings, lacking);
            holder = current.parent.as_deref();
        }
        value
    }
}

fn count_of(reaction: &Reaction, is_counted: impl Fn(&Event) -> bool) -> usize {
    reaction
        .events
        .iter()
        .filter(|event| is_counted(event))
        .count()
}

impl Holder<'_> {
    /// The container with `inner` at its step, which is moved to the end unless it is in a tuple.
    fn around(&self, inner: ProbeValue, siblings: Siblings, lacking: Lacking) -> ProbeValue {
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
                if lacking == Lacking::Poisoned {
                    for &absent in self.lacking.iter() {
                        entries.push((absent.into(), ProbeValue::Poison));
                    }
                }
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
        let nodes = possible_nodes(self.checker, self.validator, ids, value);
        let lists = || nodes.iter().filter_map(|node| node.list.as_deref());
        let objects = || nodes.iter().filter_map(|node| node.object.as_deref());
        let is_collection = lists().all(|list| list.length.start() != list.length.end())
            && objects().all(|object| object.declared().next().is_none());
        let checker = self.checker;
        // Most objects hold only scalars, and never need these.
        let lacking = LazyCell::new(|| Rc::from(keys_of_other_variants(checker, &nodes, value)));
        let holding = |step| {
            Some(Rc::new(Holder {
                parent: holder.clone(),
                container: value,
                step,
                is_collection,
                lacking: Rc::clone(&lacking),
            }))
        };
        let has_parts = |part: &Value| part.is_array() || part.is_object();

        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            if has_parts(item) {
                self.visit(
                    holding(Step::Index(index)),
                    item_schemas(&nodes, index),
                    item,
                );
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
                self.visit(holding(Step::Sent(key)), value_schemas(&nodes, key), field);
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
}

/// The keys that the value lacks, that some untagged variant requires, and that each of the `fitting` nodes ignores.
fn keys_of_other_variants<'v>(
    checker: &'v Checker,
    fitting: &[&'v Node],
    value: &Value,
) -> Vec<&'v str> {
    let unions = fitting.iter().flat_map(|node| untagged_unions(node));
    let mut keys = Vec::new();
    for &branch in unions.flat_map(|union| &union.branches) {
        for property in fixed_properties(checker, branch) {
            let key = property.name.as_str();
            if property.required
                && value.get(key).is_none()
                && value_schemas(fitting, key).is_empty()
                && !keys.contains(&key)
            {
                keys.push(key);
            }
        }
    }
    keys
}

fn may_ignore(node: &Node, key: &str) -> bool {
    let object = node.object.as_deref();
    is_open_struct(node) && object.is_none_or(|object| object.named(key).next().is_none())
}
