//! A catalogue shows a field's value as `{name}`, but no caller ever sees that name. So renaming a
//! field in Rust is no change.

use crate::catalog::record::FailureRecord;

/// The old record, with each field that has only been renamed under its new name.
pub(super) fn with_new_field_names(old: &FailureRecord, new: &FailureRecord) -> FailureRecord {
    // A file of toolfix 0.1.0 lists no fields, so there the placeholders must stand for them.
    let (old_names, new_names) = if old.words.fields.is_empty() || new.words.fields.is_empty() {
        (placeholders(old), placeholders(new))
    } else {
        (field_names(old), field_names(new))
    };
    let (mut lost, mut gained) = (old_names.clone(), new_names.clone());
    lost.retain(|name| !new_names.contains(name));
    gained.retain(|name| !old_names.contains(name));
    let mut record = old.clone();
    if lost.len() == gained.len() {
        for (from, to) in lost.into_iter().zip(gained) {
            rename(&mut record, from, to);
        }
    }
    record
}

fn field_names(failure: &FailureRecord) -> Vec<&str> {
    let fields = failure.words.fields.iter();
    fields.map(|field| field.name.as_str()).collect()
}

fn placeholders(FailureRecord { words, fitting }: &FailureRecord) -> Vec<&str> {
    let others = [&fitting.param, &words.fix, &fitting.closing_step];
    names_in_braces(others.into_iter().flatten().chain([&words.message]))
}

/// In their order, and each once.
pub(super) fn names_in_braces<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for text in texts {
        for after_brace in text.split('{').skip(1) {
            if let Some((name, _)) = after_brace.split_once('}')
                && name.chars().all(is_in_name)
                && !names.contains(&name)
            {
                names.push(name);
            }
        }
    }
    names
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn rename(FailureRecord { words, fitting }: &mut FailureRecord, from: &str, to: &str) {
    let (old_placeholder, new_placeholder) = (format!("{{{from}}}"), format!("{{{to}}}"));
    let optional = [
        &mut fitting.param,
        &mut words.fix,
        &mut fitting.closing_step,
    ];
    for text in optional
        .into_iter()
        .flatten()
        .chain([&mut words.message])
        .chain(&mut words.alternatives)
    {
        *text = text.replace(&old_placeholder, &new_placeholder);
    }
    for condition in &mut words.conditions {
        let mut renamed = String::new();
        for piece in condition.split_inclusive(|c| !is_in_name(c)) {
            let word = piece.trim_end_matches(|c| !is_in_name(c));
            renamed += if word == from { to } else { word };
            renamed += &piece[word.len()..];
        }
        *condition = renamed;
    }
    for field in words.fields.iter_mut().filter(|field| field.name == from) {
        to.clone_into(&mut field.name);
    }
}
