//! A schema as the list of plain shapes that it allows, with its references and unions followed.

use crate::schema::{Checker, Id, List, Node, Object, Types};

/// Each JSON type. Integers and fractions count as one.
const JSON_TYPES: [Types; 6] = [
    Types::NULL,
    Types::BOOLEAN,
    Types::NUMBER,
    Types::STRING,
    Types::ARRAY,
    Types::OBJECT,
];

/// One JSON type of one branch of a schema.
#[derive(Clone, Copy)]
pub(super) struct Form<'c> {
    checker: &'c Checker,
    pub(super) id: Id,
    pub(super) node: &'c Node,
    pub(super) types: Types,
    /// It belongs to a type with a name, whose own `Deserialize` may refuse more than the schema.
    pub(super) is_named: bool,
    /// It has rules besides those of `node`, as under `allOf`. They are not looked into.
    pub(super) has_other_rules: bool,
}

/// The variants, in the order in which serde tries them, if the node is an untagged enum.
pub(super) fn untagged_variants(checker: &Checker, id: Id) -> Option<&[Id]> {
    let union = checker[id].unions().iter().find(|union| !union.exclusive)?;
    let mut variants = union.branches.iter();
    let is_enum = variants.any(|variant| checker[*variant].variant_name.is_some());
    is_enum.then_some(&union.branches)
}

pub(super) fn forms(checker: &Checker, id: Id) -> Vec<Form<'_>> {
    let whole = Form {
        checker,
        id,
        node: &checker[id],
        types: Types::ANY,
        is_named: false,
        has_other_rules: false,
    };
    let mut forms = Vec::new();
    add_forms(whole, id, &mut forms);
    forms
}

fn add_forms<'c>(outer: Form<'c>, id: Id, forms: &mut Vec<Form<'c>>) {
    let node = &outer.checker[id];
    let mut form = Form {
        id,
        node,
        types: outer.types & node.allowed_types,
        is_named: outer.is_named || node.type_name.is_some(),
        ..outer
    };
    if let Some(alternatives) = alternatives(node) {
        form.has_other_rules |= node.members.is_some()
            || node.number.is_some()
            || node.text.is_some()
            || node.list.is_some()
            || node.object.is_some();
        for alternative in alternatives {
            add_forms(form, *alternative, forms);
        }
        return;
    }
    form.has_other_rules |= node.logic.is_some();
    for json_type in JSON_TYPES {
        let types = form.types & json_type;
        if types != Types::NONE {
            forms.push(Form { types, ..form });
        }
    }
}

/// The schemas that the node stands for, if its logic is only one reference or one union.
fn alternatives(node: &Node) -> Option<&[Id]> {
    let logic = node.logic.as_deref()?;
    if !logic.all_of.is_empty() || logic.not.is_some() || logic.condition.is_some() {
        return None;
    }
    match (&logic.reference, logic.unions.as_slice()) {
        (Some(target), []) => Some(std::slice::from_ref(target)),
        (None, [union]) => Some(&union.branches),
        _ => None,
    }
}

impl<'c> Form<'c> {
    pub(super) fn list(&self) -> Option<&'c List> {
        self.node.list.as_deref()
    }

    /// The fewest and the most items of a list.
    pub(super) fn length(&self) -> (usize, usize) {
        match self.list() {
            Some(list) => (*list.length.start(), *list.length.end()),
            None => (0, usize::MAX),
        }
    }

    /// How many items have a schema of their own. Only a tuple has any.
    pub(super) fn positions(&self) -> usize {
        self.list().map_or(0, |list| list.prefix.len())
    }

    pub(super) fn item(&self, index: usize) -> Id {
        let item = self.list().and_then(|list| list.item(index));
        item.unwrap_or(self.checker.anything)
    }

    /// The schemas that an item may have, wherever it is in the list.
    pub(super) fn items(&self) -> Vec<Id> {
        (0..self.positions().max(1))
            .map(|index| self.item(index))
            .collect()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'c str> + use<'c> {
        let properties = self.node.object.iter().flat_map(|object| object.declared());
        properties.map(|property| property.name.as_str())
    }

    pub(super) fn required(&self) -> &'c [String] {
        let object = self.node.object.as_deref();
        object.map_or(&[], |object| &object.required)
    }

    pub(super) fn requires(&self, key: Option<&str>) -> bool {
        let mut required = self.required().iter();
        required.any(|name| Some(name.as_str()) == key)
    }

    /// The schemas that the value of this key may have. `None` stands for any key that is not
    /// declared. There are none if the key is refused.
    pub(super) fn values(&self, key: Option<&str>) -> Vec<Id> {
        let Some(object) = self.node.object.as_deref() else {
            return vec![self.checker.anything];
        };
        if let Some(property) = key.and_then(|key| object.property(key)) {
            return vec![property.node];
        }
        let mut values: Vec<Id> = object.for_other_keys().collect();
        if object.additional.is_none() && object.unevaluated.is_none() {
            values.push(self.checker.anything);
        }
        values.retain(|id| self.checker[*id].allowed_types != Types::NONE);
        values
    }

    /// Whether serde passes over this key, as a struct does with one that is none of its fields.
    pub(super) fn ignores(&self, key: Option<&str>) -> bool {
        let object = self.node.object.as_deref();
        // A variant that has only its tag does so even under `deny_unknown_fields`.
        let is_tag_alone = |object: &Object| {
            let mut properties = object.declared();
            properties.all(|it| it.required && self.checker[it.node].is_constant())
                && self.keys().count() == 1
        };
        let is_lax_struct = object.is_some_and(|it| it.serde_ignores_keys || is_tag_alone(it));
        self.node.is_bare_object() || (is_lax_struct && self.values(key).is_empty())
    }

    /// Whether it may be a struct that serde also reads from a list, field by field.
    pub(super) fn is_struct(&self) -> bool {
        self.types == Types::OBJECT && (self.ignores(None) || self.values(None).is_empty())
    }

    /// Whether its fields seem to be written in an untagged variant, which takes no list.
    pub(super) fn is_struct_variant(&self) -> bool {
        self.node.variant_name.is_some() && self.node.type_name.is_none()
    }
}

/// Each key that either form declares, and then `None` for all others.
pub(super) fn keys_of_both<'c>(a: &Form<'c>, b: &Form<'c>) -> Vec<Option<&'c str>> {
    let mut keys = Vec::new();
    for key in a.keys().chain(b.keys()) {
        if !keys.contains(&Some(key)) {
            keys.push(Some(key));
        }
    }
    keys.push(None);
    keys
}
