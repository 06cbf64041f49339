//! Which of a gateway's tools another server's name stands for.
//!
//! Say that `add` and `purge` are offered as `shop_add` and `shop_purge`. A failure of `shop_add`
//! still speaks of `purge`. That must mean `shop_purge`, and never another server's `crm_purge`.

use std::collections::BTreeMap;

/// For each dynamic tool, by its name on the wire, the name that it was made with.
#[derive(Clone, Debug, Default)]
pub(super) struct Renames(BTreeMap<String, String>);

impl Renames {
    pub(super) fn add(&mut self, name: &str, made_as: &str) {
        self.0.insert(name.to_owned(), made_as.to_owned());
    }

    /// What was put before and after the tool's first name, if that is how it was renamed.
    fn affixes<'n>(&self, name: &'n str) -> Option<(&'n str, &'n str)> {
        let made_as = self.0.get(name).filter(|made_as| *made_as != name)?;
        match name.strip_suffix(made_as) {
            Some(prefix) => Some((prefix, "")),
            None => Some(("", name.strip_prefix(made_as)?)),
        }
    }

    fn find(&self, name: &str) -> Option<&str> {
        Some(self.0.get_key_value(name)?.0)
    }

    /// The tools that were made with this name.
    pub(super) fn made_as(&self, word: &str) -> impl Iterator<Item = &str> {
        let matching = self.0.iter().filter(move |(_, made_as)| *made_as == word);
        matching.map(|(name, _)| name.as_str())
    }

    /// The tool that was renamed from `word` in the same way as the tool `from`.
    pub(super) fn renamed_alike(&self, word: &str, from: &str) -> Option<&str> {
        let (prefix, suffix) = self.affixes(from)?;
        self.find(&[prefix, word, suffix].concat())
    }

    /// Whether other tools were renamed in the same way, as those of one server are.
    pub(super) fn is_of_a_group(&self, name: &str) -> bool {
        let affixes = self.affixes(name);
        let mut others = self.0.keys().filter(|other| *other != name);
        affixes.is_some() && others.any(|other| self.affixes(other) == affixes)
    }

    /// The only tool that was made as `word`, unless a name shows that it and `from` are of
    /// different servers.
    pub(super) fn renamed_alone(&self, word: &str, from: &str) -> Option<&str> {
        let [name] = Vec::from_iter(self.made_as(word))[..] else {
            return None;
        };
        let are_both_marked = self.affixes(name).is_some() && self.affixes(from).is_some();
        if are_both_marked || self.is_of_a_group(name) || self.is_of_a_group(from) {
            return None;
        }
        Some(name)
    }

    /// For tools that were made with their prefix already on: `word` behind the start of `from`.
    pub(super) fn with_the_same_prefix(&self, word: &str, from: &str) -> Option<&str> {
        self.find(from)?;
        let mut separators = from.rmatch_indices(['_', '-', '.']);
        separators.find_map(|(at, _)| self.find(&[&from[..=at], word].concat()))
    }
}
