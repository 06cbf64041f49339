//! A schema, compiled.

use std::collections::HashSet;
use std::ops::{Index, Range, RangeInclusive};
use std::sync::OnceLock;

use super::format::Format;
use super::member_index::MemberIndex;
use super::pattern::Matcher;
use super::{Number, Types};
use crate::json::Json;

/// Every schema in one document. Schemas that are spelt alike share a node.
#[derive(Debug)]
pub(crate) struct Checker {
    pub(crate) nodes: Vec<Node>,
    pub(crate) root: Id,
    /// The schema `true`, which is what applies where nothing is said.
    pub(crate) anything: Id,
    /// Whether any pattern may give up on a text.
    pub(super) has_look_around: bool,
}

/// A node's index in its checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub(super) usize);

impl Index<Id> for Checker {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

/// One schema. Its keywords are grouped by the type of value that they are about, and a group is
/// `None` if the schema has none of its keywords.
#[derive(Debug, Default)]
pub(crate) struct Node {
    /// What `type` allows.
    pub(crate) types: Types,
    /// What can pass once members, references and unions are counted too.
    pub(crate) allowed_types: Types,
    pub(crate) members: Option<Vec<Json>>,
    /// Filled in when a value is first looked for among many members.
    pub(super) member_index: OnceLock<MemberIndex>,
    pub(crate) number: Option<Box<Numeric>>,
    pub(crate) text: Option<Box<Text>>,
    pub(crate) list: Option<Box<List>>,
    pub(crate) object: Option<Box<Object>>,
    pub(crate) logic: Option<Box<Logic>>,
    pub(crate) description: Option<String>,
    pub(crate) secret: bool,
    pub(crate) null_clears: bool,
    /// The Rust type that it was derived from, if that has a name.
    pub(crate) type_name: Option<String>,
    /// The untagged variant that it was derived from.
    pub(crate) variant_name: Option<String>,
    /// What it allows, in words. Filled in when a failure first needs them.
    pub(super) words: OnceLock<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Numeric {
    pub(crate) min: Option<NumberBound>,
    pub(crate) max: Option<NumberBound>,
    pub(crate) multiple_of: Option<Number>,
    /// Integers that are sure to pass, for a quick check of the usual number.
    pub(super) sure_integers: Range<i64>,
    /// What the Rust type can hold.
    pub(crate) width: Option<Width>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NumberBound {
    pub(crate) at: Number,
    pub(crate) exclusive: bool,
}

impl NumberBound {
    pub(crate) fn inclusive(at: Number) -> Self {
        Self {
            at,
            exclusive: false,
        }
    }
}

/// The range of a Rust number type.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Width {
    Integer { min: i128, max: i128 },
    F32,
}

impl Width {
    /// The formats that schemars gives Rust's numbers. A JSON value holds no more than 64 bits.
    pub(crate) fn named(format: &str) -> Option<Self> {
        let (min, max): (i128, i128) = match format {
            "float" => return Some(Self::F32),
            "int8" => (i8::MIN.into(), i8::MAX.into()),
            "int16" => (i16::MIN.into(), i16::MAX.into()),
            "int32" => (i32::MIN.into(), i32::MAX.into()),
            "int64" => (i64::MIN.into(), i64::MAX.into()),
            "int128" => (i64::MIN.into(), u64::MAX.into()),
            "int" => (isize::MIN as i128, isize::MAX as i128),
            "uint8" => (0, u8::MAX.into()),
            "uint16" => (0, u16::MAX.into()),
            "uint32" => (0, u32::MAX.into()),
            "uint64" | "uint128" => (0, u64::MAX.into()),
            "uint" => (0, usize::MAX as i128),
            _ => return None,
        };
        Some(Self::Integer { min, max })
    }
}

#[derive(Debug)]
pub(crate) struct Text {
    pub(crate) length: RangeInclusive<usize>,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) format: Option<Format>,
}

#[derive(Debug)]
pub(crate) struct Pattern {
    pub(super) matcher: Matcher,
    pub(crate) source: String,
    pub(super) expected: Option<String>,
}

#[derive(Debug)]
pub(crate) struct List {
    pub(crate) length: RangeInclusive<usize>,
    pub(crate) prefix: Vec<Id>,
    pub(super) items: Option<Id>,
    pub(crate) unique: bool,
    pub(crate) contains: Option<Contains>,
}

/// A schema that a number of a list's items must pass.
#[derive(Debug)]
pub(crate) struct Contains {
    pub(super) node: Id,
    pub(super) times: RangeInclusive<usize>,
}

impl List {
    pub(crate) fn item(&self, index: usize) -> Option<Id> {
        self.prefix.get(index).copied().or(self.items)
    }
}

#[derive(Debug)]
pub(crate) struct Object {
    pub(crate) size: RangeInclusive<usize>,
    /// Sorted by name.
    pub(super) properties: Vec<Property>,
    /// Indices into `properties`, in the order of declaration.
    pub(super) order: Vec<usize>,
    pub(crate) required: Vec<String>,
    pub(crate) patterns: Vec<(Pattern, Id)>,
    pub(crate) additional: Option<Id>,
    pub(crate) unevaluated: Option<Id>,
    pub(crate) names: Option<Id>,
    pub(crate) dependent_required: Vec<(String, Vec<String>)>,
    pub(crate) dependent_schemas: Vec<(String, Id)>,
    pub(super) has_aliases: bool,
    /// It is closed only in the schema: serde itself would ignore its unknown keys.
    pub(crate) serde_ignores_keys: bool,
}

#[derive(Debug)]
pub(crate) struct Property {
    pub(crate) name: String,
    pub(crate) node: Id,
    pub(crate) required: bool,
    pub(crate) aliases: Vec<String>,
}

impl Object {
    pub(crate) fn property(&self, name: &str) -> Option<&Property> {
        // Most names differ in length, which makes a short scan cheaper than a search.
        if self.properties.len() <= 16 {
            return self
                .properties
                .iter()
                .find(|property| property.name == name);
        }
        self.properties
            .binary_search_by(|property| property.name.as_str().cmp(name))
            .ok()
            .map(|at| &self.properties[at])
    }

    pub(crate) fn declared(&self) -> impl Iterator<Item = &Property> {
        self.order.iter().map(|at| &self.properties[*at])
    }

    pub(crate) fn aliased(&self, alias: &str) -> Option<&Property> {
        if !self.has_aliases {
            return None;
        }
        self.properties
            .iter()
            .find(|property| property.aliases.iter().any(|known| known == alias))
    }

    /// The schemas that `properties` and `patternProperties` give a key.
    pub(crate) fn named(&self, key: &str) -> impl Iterator<Item = Id> {
        let matching = self
            .patterns
            .iter()
            .filter(move |(pattern, _)| pattern.matcher.is_match(key));
        self.property(key)
            .map(|property| property.node)
            .into_iter()
            .chain(matching.map(|(_, node)| *node))
    }

    /// The schemas for the values of keys that it does not declare.
    pub(crate) fn for_other_keys(&self) -> impl Iterator<Item = Id> {
        let matching = self.patterns.iter().map(|(_, node)| *node);
        matching.chain(self.additional).chain(self.unevaluated)
    }

    /// Whether it takes keys that it does not declare.
    pub(crate) fn is_open(&self, checker: &Checker) -> bool {
        !self.patterns.is_empty()
            || self
                .additional
                .is_none_or(|id| checker[id].allowed_types != Types::NONE)
    }

    pub(crate) fn key_patterns(&self) -> impl Iterator<Item = &str> {
        self.patterns
            .iter()
            .map(|(pattern, _)| pattern.source.as_str())
    }
}

/// The keywords that apply other schemas to the same value.
#[derive(Debug, Default)]
pub(crate) struct Logic {
    pub(crate) reference: Option<Id>,
    pub(crate) all_of: Vec<Id>,
    pub(crate) unions: Vec<Union>,
    pub(crate) not: Option<Id>,
    pub(crate) condition: Option<Condition>,
}

#[derive(Debug)]
pub(crate) struct Union {
    pub(crate) branches: Vec<Id>,
    /// `oneOf`, not `anyOf`.
    pub(crate) exclusive: bool,
}

#[derive(Debug)]
pub(crate) struct Condition {
    pub(crate) test: Id,
    pub(crate) then: Option<Id>,
    pub(crate) otherwise: Option<Id>,
}

impl Node {
    /// The schemas that always apply along with this one.
    pub(crate) fn conjuncts(&self) -> impl Iterator<Item = Id> {
        self.logic
            .iter()
            .flat_map(|logic| logic.reference.iter().chain(&logic.all_of))
            .copied()
    }

    pub(crate) fn unions(&self) -> &[Union] {
        self.logic.as_ref().map_or(&[], |logic| &logic.unions)
    }

    /// Whether it allows one value only, as the tag of a variant does.
    pub(crate) fn is_constant(&self) -> bool {
        self.members.as_ref().is_some_and(|it| it.len() == 1)
    }

    /// Whether it says only that the value is an object. So does a struct with no fields.
    pub(crate) fn is_bare_object(&self) -> bool {
        self.types.without(Types::NULL) == Types::OBJECT
            && self.object.is_none()
            && self.logic.is_none()
    }

    /// The schemas for the same value, and those for its items and fields.
    pub(crate) fn parts(&self) -> Vec<Id> {
        let mut parts: Vec<Id> = self.conjuncts().collect();
        for union in self.unions() {
            parts.extend(&union.branches);
        }
        if let Some(list) = &self.list {
            parts.extend(list.prefix.iter().chain(&list.items));
        }
        if let Some(object) = &self.object {
            parts.extend(object.declared().map(|property| property.node));
            parts.extend(object.for_other_keys());
        }
        parts
    }
}

#[derive(Clone, Copy)]
enum Follow {
    Conjuncts,
    ConjunctsAndBranches,
}

impl Checker {
    /// These nodes and all that always apply with them, each once.
    pub(crate) fn with_conjuncts(&self, ids: &[Id]) -> Vec<Id> {
        self.reach(ids, Follow::Conjuncts)
    }

    /// These nodes and all that may apply with them, through any branch of any union.
    pub(crate) fn with_branches(&self, ids: &[Id]) -> Vec<Id> {
        self.reach(ids, Follow::ConjunctsAndBranches)
    }

    /// A breadth-first search, in which `all` is both the queue and the result.
    fn reach(&self, ids: &[Id], follow: Follow) -> Vec<Id> {
        let mut all = ids.to_vec();
        let mut at = 0;
        while let Some(&id) = all.get(at) {
            let unions = match follow {
                Follow::Conjuncts => &[],
                Follow::ConjunctsAndBranches => self[id].unions(),
            };
            let branches = unions.iter().flat_map(|union| &union.branches);
            for other in self[id].conjuncts().chain(branches.copied()) {
                if !all.contains(&other) {
                    all.push(other);
                }
            }
            at += 1;
        }
        all
    }

    /// This node and its parts at any depth, each once.
    pub(crate) fn with_parts_of(&self, id: Id) -> Vec<Id> {
        let mut all = vec![id];
        let mut seen = HashSet::from([id]);
        let mut at = 0;
        while let Some(&id) = all.get(at) {
            all.extend(
                self[id]
                    .parts()
                    .into_iter()
                    .filter(|part| seen.insert(*part)),
            );
            at += 1;
        }
        all
    }

    /// The strings that an `enum` or a `const` of these nodes names and that `wanted` takes, each
    /// once.
    pub(crate) fn string_members(&self, ids: &[Id], wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        let members = self
            .with_branches(ids)
            .into_iter()
            .filter_map(|id| self[id].members.as_ref())
            .flatten();
        let mut members: Vec<_> = members
            .filter_map(Json::as_str)
            .filter(|member| wanted(member))
            .collect();
        members.sort_unstable();
        members.dedup();
        members
    }

    /// The first property of this name that the node, or any branch of it, declares.
    pub(crate) fn property(&self, node: Id, name: &str) -> Option<&Property> {
        self.with_branches(&[node])
            .into_iter()
            .find_map(|id| self[id].object.as_ref()?.property(name))
    }

    pub(crate) fn allowed_types(&self, ids: &[Id]) -> Types {
        ids.iter()
            .fold(Types::ANY, |types, id| types & self[*id].allowed_types)
    }
}
