//! The words for a union that is too long to spell out. Once the model has named a variant, it is
//! told what that one needs.

use super::{Description, OR, fitting, member};
use crate::schema::{Id, Object, Types, distinct};
use crate::text::escape_to_one_line;
use crate::text::words::{count, first_few, ticked};

impl<'a> Description<'a> {
    /// `alternatives` has the words for each branch.
    pub(super) fn long_union(&self, branches: &[Id], alternatives: &[String]) -> String {
        let mut variants = Vec::new();
        let mut others = Vec::new();
        self.sort_branches(branches, &mut variants, &mut others);
        let Some(objects) = self.by_tag(&variants).or_else(|| by_key(&variants)) else {
            return first_alternatives(alternatives);
        };
        let mut words = vec![objects];
        words.extend(distinct(others.iter().map(|id| self.inner(&[*id]).words())));
        first_alternatives(&words)
    }

    /// `variants` gets the rules of each branch that is an object.
    fn sort_branches(
        &self,
        branches: &[Id],
        variants: &mut Vec<Vec<&'a Object>>,
        others: &mut Vec<Id>,
    ) {
        for &branch in branches {
            let types = self.checker[branch].allowed_types.without(Types::NULL);
            if types == Types::OBJECT {
                let nodes = self.inner(&[branch]);
                variants.push(
                    nodes
                        .nodes()
                        .filter_map(|it| it.object.as_deref())
                        .collect(),
                );
            } else if types != Types::NONE {
                others.push(branch);
            }
        }
    }

    /// For variants that each set one key to a word of their own.
    fn by_tag(&self, variants: &[Vec<&Object>]) -> Option<String> {
        let tags_of = |variant: &[&Object], key: &str| {
            let property = variant.iter().find_map(|rules| rules.property(key))?;
            self.checker[property.node].members.as_ref()
        };
        let mut keys = variants.first()?.iter().flat_map(|rules| &rules.required);
        keys.find_map(|key| {
            let tags = variants.iter().map(|variant| tags_of(variant, key));
            let tags = tags.collect::<Option<Vec<_>>>()?;
            if tags.iter().all(|own| *own == tags[0]) {
                return None;
            }
            let tags = listed(distinct(tags.into_iter().flatten().map(member)));
            let key = escape_to_one_line(key);
            Some(format!(
                "an object with `{key}` set to one of {tags}, and the keys that go with that"
            ))
        })
    }
}

/// For variants that are each an object of one key, which is their name.
fn by_key(variants: &[Vec<&Object>]) -> Option<String> {
    let mut keys = Vec::new();
    for variant in variants {
        let [key] = distinct(variant.iter().flat_map(|rules| &rules.required))[..] else {
            return None;
        };
        keys.push(ticked(escape_to_one_line(key)));
    }
    (keys.len() > 1).then(|| format!("an object with one of the keys {}", listed(distinct(keys))))
}

fn listed(words: Vec<String>) -> String {
    first_few(&words, fitting(words.iter(), ", "))
}

/// As many as fit whole, and a count of the rest.
fn first_alternatives(alternatives: &[String]) -> String {
    let (shown, rest) = alternatives.split_at(fitting(alternatives.iter(), OR));
    match rest.len() {
        0 => shown.join(OR),
        more => format!(
            "{}, or {} in the schema",
            shown.join(OR),
            count(more, "more form")
        ),
    }
}
