//! Refusing, at `build()`, the types that serde could read otherwise than their schema says.
//!
//! The rule: whichever variant of an untagged enum serde might take, the value must pass that
//! variant's own closed schema. serde tries the variants in order, and is far looser than a schema.
//! It ignores unknown keys and every constraint, and reads a struct from a list.
//!
//! So each variant is compared with each other one. `reading` works out what one variant's
//! `Deserialize` may do with the other's values, `hiding` finds a variant that is never reached,
//! and `recursion` finds those that would take exponential time. `unreadable` has the few shapes
//! that serde cannot read at all.

mod constraints;
mod form;
mod hiding;
mod reading;
mod recursion;
mod unreadable;

use std::collections::HashSet;

use serde_json::Value;

use self::reading::{Loss, Order, Reading};
pub(super) use self::recursion::Branching;
use crate::schema::{Checker, Id, Types, View};
use crate::text::words::ticked;

const WAIVER: &str = "If the type is not yours to change, `#[arg(trust_serde)]` waives this check";

/// Each reason to refuse an argument's type, with its cure. `raw` is its labelled schema as
/// schemars gave it, and `node` is the same compiled.
pub(crate) fn vet(checker: &Checker, node: Id, raw: &Value, type_name: &str) -> Vec<String> {
    let mut refusals = Vec::new();
    unreadable::find_refusals(View::of(raw), type_name, &mut refusals);

    let mut seen = HashSet::new();
    let mut waiting = vec![(node, type_name)];
    while let Some((id, outer_name)) = waiting.pop() {
        if !seen.insert(id) {
            continue;
        }
        let name = checker[id].type_name.as_deref().unwrap_or(outer_name);
        if let Some(variants) = form::untagged_variants(checker, id)
            && let Some(refusal) = refusal_of_enum(checker, id, variants)
        {
            refusals.push(format!("in `{name}`, {refusal}"));
        }
        waiting.extend(checker[id].parts().into_iter().map(|part| (part, name)));
    }

    // A type is written out at each place where it is used.
    refusals.sort();
    refusals.dedup();
    for refusal in &mut refusals {
        refusal.extend([". ", WAIVER]);
    }
    refusals
}

fn refusal_of_enum(checker: &Checker, holder: Id, variants: &[Id]) -> Option<String> {
    let is_untagged = |variant: Id| checker[variant].variant_name.is_some();
    let add_a_tag = if is_untagged(variants[0]) {
        "give the enum a tag, as with `#[serde(tag = \"type\")]`"
    } else {
        "remove `#[serde(untagged)]` from its variants"
    };
    for (index, &later) in variants.iter().enumerate() {
        // Tagged variants come first, and are told apart by their tags. One that comes last with no
        // name is the `None` of a flattened `Option`, which decoding looks after.
        if !is_untagged(later) {
            continue;
        }
        let before = &variants[..index];
        for &earlier in before {
            let misread = misreading(checker, later, earlier, Order::ReaderFirst)
                .or_else(|| misreading(checker, earlier, later, Order::ReaderLast));
            if let Some(Misreading { effect, cure }) = misread {
                return Some(format!("{effect}: {add_a_tag}, or {cure}"));
            }
            if recursion::both_recurse_in_one_place(checker, holder, earlier, later) {
                let (earlier, later) = (name_of(checker, earlier), name_of(checker, later));
                return Some(format!(
                    "{earlier} and {later} both hold the enum itself in the same place, so each \
                     level of nesting would double the time to decode it: {add_a_tag}"
                ));
            }
        }
        if hiding::is_hidden(checker, later, before) {
            let later = name_of(checker, later);
            return Some(format!(
                "{later} can never be reached, since serde gives all its values to an earlier \
                 variant: {add_a_tag}, or put {later} first if it is the narrower"
            ));
        }
    }
    None
}

struct Misreading {
    effect: String,
    /// A way out that needs no tag.
    cure: String,
}

/// What is lost if `reader` gets a value that is meant for `meant`, in words.
fn misreading(checker: &Checker, meant: Id, reader: Id, order: Order) -> Option<Misreading> {
    let Reading::Lossy { loss, field } = reading::of_variants(checker, meant, reader, order) else {
        return None;
    };
    let takes_anything = checker[meant].allowed_types == Types::ANY;
    let (meant, reader) = (name_of(checker, meant), name_of(checker, reader));
    let cause = match order {
        Order::ReaderFirst => format!("serde tries {reader} before {meant}"),
        Order::ReaderLast => format!("serde tries {reader} next if {meant} refuses a value"),
    };
    let value = field.map_or("the value".to_owned(), ticked);
    let effect = match loss {
        Loss::Key => format!("drop {}", field.map_or("its keys".to_owned(), ticked)),
        Loss::Constraint(keyword) => format!("take {value} though it breaks its own `{keyword}`"),
        Loss::Rounding => format!("round {value}, if it is a large integer"),
        Loss::ListAsStruct => format!("read {value}, a list, as the fields of a struct"),
        Loss::ObjectAsName => format!("read {value}, an object, as the name of a unit variant"),
    };
    let cure = match loss {
        Loss::Key => "add `#[serde(deny_unknown_fields)]` to the type that lacks the key, which \
                      helps only if it has fields and is not flattened"
            .to_owned(),
        Loss::Constraint(_) => {
            "move that rule from the schema into a type with `#[serde(try_from)]`".to_owned()
        }
        Loss::Rounding => format!("put {meant} first"),
        Loss::ListAsStruct if !takes_anything => {
            format!("make {reader} a variant with fields of its own, somewhere after {meant}")
        }
        Loss::ListAsStruct | Loss::ObjectAsName => format!("let {meant} hold a narrower type"),
    };
    let effect = format!("{cause}, and {reader} could {effect}");
    Some(Misreading { effect, cure })
}

fn name_of(checker: &Checker, variant: Id) -> String {
    let name = checker[variant].variant_name.as_ref();
    name.map_or("a tagged variant".to_owned(), ticked)
}
