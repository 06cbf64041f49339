//! The problems of an object: its tag, then its declared keys in order, then the keys that the
//! caller added.

use super::Explainer;
use super::keys::{SentObject, UnknownKeys};
use crate::arguments::branch::Undecided;
use crate::arguments::path::Step;
use crate::arguments::resolve::Resolved;
use crate::json::{Fields, Json};

impl<'v> Explainer<'v> {
    pub(super) fn fields(&mut self, resolved: &Resolved<'v>, fields: &'v Fields) {
        for undecided in &resolved.undecided {
            if let Undecided::Tag { key, tags } = undecided {
                self.at(Step::Declared(key), |this| {
                    this.wrong_tag(tags, fields.get(key))
                });
            }
        }

        let object = SentObject {
            resolved,
            fields,
            names: resolved.names(),
            key_rules: resolved.objects().filter_map(|rules| rules.names).collect(),
        };
        let values: Vec<Option<&Json>> = object.names.iter().map(|name| fields.get(name)).collect();
        let has_undeclared_keys = values.iter().flatten().count() < fields.len();
        let mut unknown_keys = if has_undeclared_keys {
            UnknownKeys::of(&object)
        } else {
            UnknownKeys::default()
        };

        for (&name, value) in object.names.iter().zip(values) {
            match value {
                Some(_) if self.problems.has_enough() => return,
                Some(value) => self.declared_field(&object, name, value),
                // The unknown key that stands for it is the problem.
                None if unknown_keys.supply(name) => {}
                None => self.absent_field(&object, name),
            }
        }
        self.undeclared_dependencies(&object);
        if has_undeclared_keys || !object.key_rules.is_empty() {
            self.other_keys(&object, &mut unknown_keys);
        }
    }

    fn declared_field(&mut self, object: &SentObject<'_, 'v>, name: &'v str, value: &'v Json) {
        // A key that breaks the rules is reported by `other_keys`, and then its value does not
        // matter.
        if object.breaks_key_rules(self.checker, name) {
            return;
        }
        let ids = object.resolved.field(name).ids;
        let may_mean_absent = self.may_mean_none(&ids, value)
            && !object.resolved.requires(name)
            && !ids.iter().any(|id| self.checker[*id].null_clears);
        self.at(Step::Declared(name), |this| {
            if may_mean_absent && !this.validator.passes_all(&ids, value) {
                this.empty_value(&ids, name, value);
            } else {
                this.explain(&ids, value);
            }
        });
    }

    fn absent_field(&mut self, object: &SentObject<'_, 'v>, name: &'v str) {
        let is_required = object.resolved.requires(name);
        let needed_by = if is_required {
            None
        } else {
            object.needed_by(name)
        };
        if is_required || needed_by.is_some() {
            let field = object.resolved.field(name);
            self.at(Step::Declared(name), |this| {
                this.missing(&field.ids, needed_by)
            });
        }
    }

    /// Reports the absent keys that `dependentRequired` asks for, and that no schema declares.
    fn undeclared_dependencies(&mut self, object: &SentObject<'_, 'v>) {
        for rules in object.resolved.objects() {
            for (key, needed) in &rules.dependent_required {
                if !object.fields.contains_key(key) {
                    continue;
                }
                for name in needed {
                    if !object.fields.contains_key(name) && !object.names.contains(&name.as_str()) {
                        self.at(Step::Declared(name), |this| this.missing(&[], Some(key)));
                    }
                }
            }
        }
    }

    /// Reports the keys that break `propertyNames`, the unknown keys, and the wrong values of a
    /// map.
    fn other_keys(&mut self, object: &SentObject<'_, 'v>, unknown_keys: &mut UnknownKeys<'v>) {
        for (key, value) in object.fields {
            if self.problems.has_enough() {
                return;
            }
            if object.breaks_key_rules(self.checker, key) {
                self.at(Step::Sent(key), |this| this.wrong_key(object));
            } else if !object.names.contains(&key) {
                let field = object.resolved.field(key);
                if field.is_unknown {
                    self.at(Step::Sent(key), |this| {
                        this.unknown_key(object, key, unknown_keys)
                    });
                } else {
                    self.at(Step::Sent(key), |this| this.explain(&field.ids, value));
                }
            }
        }
    }
}
