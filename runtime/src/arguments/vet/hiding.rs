//! An untagged variant whose every value goes to an earlier one.

use super::constraints::{is_parsed, width};
use super::form::{Form, forms, keys_of_both};
use crate::schema::{Checker, Id, Types, Width};

pub(super) fn is_hidden(checker: &Checker, variant: Id, earlier: &[Id]) -> bool {
    let mut coverage = Coverage {
        checker,
        open: Vec::new(),
    };
    checker[variant].allowed_types != Types::NONE && coverage.take_all(earlier, variant)
}

struct Coverage<'c> {
    checker: &'c Checker,
    /// The schemas whose values are being placed. A recursive type meets one of them again.
    open: Vec<(Vec<Id>, Id)>,
}

impl Coverage<'_> {
    /// Whether each value that passes `sent` is taken by one of the readers.
    fn take_all(&mut self, readers: &[Id], sent: Id) -> bool {
        let pair = (readers.to_vec(), sent);
        if readers.contains(&sent) || self.open.contains(&pair) {
            return true;
        }
        self.open.push(pair);
        let checker = self.checker;
        let readers: Vec<Form> = readers.iter().flat_map(|id| forms(checker, *id)).collect();
        let is_taken = forms(checker, sent)
            .iter()
            .all(|sent| readers.iter().any(|reader| self.takes_all(reader, sent)));
        self.open.pop();
        is_taken
    }

    fn takes_all(&mut self, reader: &Form, sent: &Form) -> bool {
        if sent.types.without(reader.types) != Types::NONE || reader.has_other_rules {
            return false;
        }
        if let Some(taken) = &reader.node.members {
            let members = sent.node.members.as_ref();
            return members.is_some_and(|members| members.iter().all(|it| taken.contains(it)));
        }
        match sent.types {
            Types::NULL => true,
            Types::OBJECT => self.takes_objects(reader, sent),
            // A named scalar or list is often there to refuse some values, by `try_from`.
            _ if reader.is_named => false,
            Types::ARRAY => self.takes_lists(reader, sent),
            Types::STRING => {
                let format = reader.node.text.as_ref().and_then(|text| text.format);
                !format.is_some_and(is_parsed)
            }
            _ => is_wide_enough(reader, sent),
        }
    }

    fn takes_objects(&mut self, reader: &Form, sent: &Form) -> bool {
        for key in keys_of_both(reader, sent) {
            if reader.requires(key) && !sent.requires(key) {
                return false;
            }
            let readers = reader.values(key);
            if !sent
                .values(key)
                .iter()
                .all(|id| self.take_all(&readers, *id))
            {
                return false;
            }
        }
        true
    }

    fn takes_lists(&mut self, reader: &Form, sent: &Form) -> bool {
        if reader.positions() > 0 && reader.length() != sent.length() {
            return false;
        }
        let positions = reader.positions().max(sent.positions()).max(1);
        (0..positions).all(|index| self.take_all(&[reader.item(index)], sent.item(index)))
    }
}

fn is_wide_enough(reader: &Form, sent: &Form) -> bool {
    match (width(reader), width(sent)) {
        (Some(Width::Integer { min, max }), Some(Width::Integer { min: low, max: top })) => {
            min <= low && top <= max
        }
        (Some(Width::Integer { .. }), _) => false,
        _ => true,
    }
}
