//! What one type's `Deserialize` may do with the values that pass another type's schema.
//!
//! `sent` is the schema that a value passed, and `reader` is the type that serde then tries.

use super::constraints;
use super::form::{Form, forms, keys_of_both};
use crate::schema::{Checker, Id, Types, Width};

/// From the best to the worst, so that `max` gives the verdict on several sets of values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reading<'c> {
    /// It refuses them all.
    Never,
    /// Any that it takes would also pass its own schema.
    Faithful,
    Lossy {
        loss: Loss,
        /// The innermost field that is affected, unless it is the value as a whole.
        field: Option<&'c str>,
    },
}

/// Of two losses, the later here is the one that is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    /// serde reads `{"Name": null}` as the unit variant `Name`.
    ObjectAsName,
    ListAsStruct,
    Rounding,
    /// The reader's schema has this keyword, which serde does not enforce.
    Constraint(&'static str),
    Key,
}

/// Whether serde tries the reader before the variant that the value is meant for. If not, the
/// reader may still get it, since any `Deserialize` may refuse a value that passed its schema.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    ReaderFirst,
    ReaderLast,
}

pub(super) fn of_variants(checker: &Checker, meant: Id, reader: Id, order: Order) -> Reading<'_> {
    let mut comparison = Comparison {
        checker,
        order,
        open: Vec::new(),
    };
    let mut sent = forms(checker, meant);
    if order == Order::ReaderLast {
        // An enum does not refuse a name that it lists.
        sent.retain(|form| form.node.members.is_none());
    }
    comparison.every_pair(&sent, &forms(checker, reader))
}

fn lossy(loss: Loss) -> Reading<'static> {
    Reading::Lossy { loss, field: None }
}

struct Comparison<'c> {
    checker: &'c Checker,
    order: Order,
    /// The pairs that are being compared. A recursive type meets one of them again.
    open: Vec<(Id, Id)>,
}

impl<'c> Comparison<'c> {
    fn schemas(&mut self, sent: Id, reader: Id) -> Reading<'c> {
        if sent == reader || self.open.contains(&(sent, reader)) {
            return Reading::Faithful;
        }
        self.open.push((sent, reader));
        let reading = self.every_pair(&forms(self.checker, sent), &forms(self.checker, reader));
        self.open.pop();
        reading
    }

    fn every_pair(&mut self, sent: &[Form<'c>], readers: &[Form<'c>]) -> Reading<'c> {
        let mut worst = Reading::Never;
        for sent in sent {
            for reader in readers {
                worst = worst.max(self.forms(sent, reader));
            }
        }
        worst
    }

    fn forms(&mut self, sent: &Form<'c>, reader: &Form<'c>) -> Reading<'c> {
        let by_shape = match (sent.types, reader.types) {
            (Types::OBJECT, Types::OBJECT) => self.objects(sent, reader),
            (Types::ARRAY, Types::ARRAY) => self.lists(sent, reader),
            (Types::ARRAY, Types::OBJECT) => return self.list_as_struct(sent, reader),
            (Types::OBJECT, Types::STRING) => return self.object_as_name(sent, reader),
            _ => self.scalars(sent, reader),
        };
        if by_shape != Reading::Never
            && let Some(keyword) = constraints::unchecked(self.checker, sent, reader)
        {
            return by_shape.max(lossy(Loss::Constraint(keyword)));
        }
        by_shape
    }

    fn scalars(&self, sent: &Form, reader: &Form) -> Reading<'c> {
        if !sent.types.has_any(reader.types) {
            return Reading::Never;
        }
        if let (Some(sent), Some(taken)) = (&sent.node.members, &reader.node.members)
            && !sent.iter().any(|member| taken.contains(member))
        {
            return Reading::Never;
        }
        if self.order == Order::ReaderFirst && rounds(sent, reader) {
            return lossy(Loss::Rounding);
        }
        Reading::Faithful
    }

    fn objects(&mut self, sent: &Form<'c>, reader: &Form<'c>) -> Reading<'c> {
        let mut worst = Reading::Faithful;
        for key in keys_of_both(sent, reader) {
            let mut reading = self.values(sent, reader, key);
            if reading == Reading::Never && (sent.requires(key) || reader.requires(key)) {
                return Reading::Never;
            }
            if let Reading::Lossy { field, .. } = &mut reading {
                *field = field.or(key);
            }
            worst = worst.max(reading);
        }
        worst
    }

    fn values(&mut self, sent: &Form<'c>, reader: &Form<'c>, key: Option<&str>) -> Reading<'c> {
        let mut worst = Reading::Never;
        for sent_value in sent.values(key) {
            if reader.ignores(key) {
                return lossy(Loss::Key);
            }
            for read_value in reader.values(key) {
                // serde takes a number for a tag as the position of a variant.
                let (sent, read) = (&self.checker[sent_value], &self.checker[read_value]);
                if read.is_constant()
                    && read.types == Types::STRING
                    && sent.allowed_types.has_any(Types::INTEGER)
                {
                    worst = worst.max(lossy(Loss::Constraint("const")));
                }
                worst = worst.max(self.schemas(sent_value, read_value));
            }
        }
        worst
    }

    fn lists(&mut self, sent: &Form<'c>, reader: &Form<'c>) -> Reading<'c> {
        let (mut fewest, most) = sent.length();
        // serde enforces the length of a tuple, and of no other list.
        let tuple_length = reader.positions();
        if tuple_length > 0 {
            if !(fewest..=most).contains(&tuple_length) {
                return Reading::Never;
            }
            fewest = tuple_length;
        }
        let mut worst = Reading::Faithful;
        for index in 0..sent.positions().max(tuple_length).max(1) {
            let reading = self.schemas(sent.item(index), reader.item(index));
            if reading == Reading::Never && index < fewest {
                return Reading::Never;
            }
            worst = worst.max(reading);
        }
        worst
    }

    /// A schema does not show the order of a struct's fields, so any item may go to any field.
    fn list_as_struct(&mut self, sent: &Form<'c>, reader: &Form<'c>) -> Reading<'c> {
        // A struct with `#[schemars(inline)]` looks like a struct variant, so that is trusted only
        // where the list's own variant has its turn first.
        let is_reader_first = self.order == Order::ReaderFirst;
        if !reader.is_struct() || (reader.is_struct_variant() && !is_reader_first) {
            return Reading::Never;
        }
        let (fewest, most) = sent.length();
        let required = reader.required();
        if most < required.len() || fewest > reader.keys().count() {
            return Reading::Never;
        }
        // A plain list does not refuse to be empty.
        let may_get_empty_list = fewest == 0 && (is_reader_first || sent.is_named);
        if may_get_empty_list && required.is_empty() {
            return lossy(Loss::ListAsStruct);
        }
        let items = sent.items();
        if required.iter().all(|key| self.fits(&items, reader, key))
            && reader.keys().any(|key| self.fits(&items[..1], reader, key))
        {
            return lossy(Loss::ListAsStruct);
        }
        Reading::Never
    }

    /// Whether the reader's field may take any of these items.
    fn fits(&mut self, items: &[Id], reader: &Form<'c>, key: &str) -> bool {
        for field in reader.values(Some(key)) {
            for item in items {
                if self.schemas(*item, field) != Reading::Never {
                    return true;
                }
            }
        }
        false
    }

    fn object_as_name(&self, sent: &Form, reader: &Form) -> Reading<'c> {
        let members = reader.node.members.iter().flatten();
        for name in members.filter_map(|member| member.as_str()) {
            let values = sent.values(Some(name));
            let may_be_null = |id: &Id| self.checker[*id].allowed_types.has_any(Types::NULL);
            if sent.required().iter().all(|key| key == name) && values.iter().any(may_be_null) {
                return lossy(Loss::ObjectAsName);
            }
        }
        Reading::Never
    }
}

/// Whether the reader is a float, and too narrow for some of the integers that are sent.
fn rounds(sent: &Form, reader: &Form) -> bool {
    let is_float = reader.node.types.without(Types::NULL) == Types::NUMBER;
    if !is_float || sent.types != Types::INTEGER {
        return false;
    }
    let exact_bits = match constraints::width(reader) {
        Some(Width::F32) => f32::MANTISSA_DIGITS,
        _ => f64::MANTISSA_DIGITS,
    };
    match constraints::width(sent) {
        Some(Width::Integer { max, .. }) => max > 1 << exact_bits,
        _ => true,
    }
}
