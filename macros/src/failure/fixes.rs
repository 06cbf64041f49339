//! A variant's fixes, checked: each gives the model a step, and one of them always applies.

use syn::Expr;

use super::parse::{FixAttribute, Variant};
use super::texts::{self, Piece, normalised};
use crate::errors::Errors;
use crate::grammar::says_nothing;

const WRITE_A_STEP: &str =
    "say what the model should do next, as in \"find another flight with [`search_flights`]\"";

pub struct Fix<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub when: Option<Expr>,
    pub is_otherwise: bool,
}

/// The variant's fixes, less those that have mistakes. It must have one.
pub fn check<'a>(
    variant: &'a Variant<'a>,
    message: Option<&[Piece]>,
    errors: &mut Errors,
) -> Vec<Fix<'a>> {
    report_if_none_is_certain(variant, errors);
    let mut fixes: Vec<Fix> = Vec::new();
    for written in &variant.fixes {
        let when = written.keys.when.value(errors);
        let is_otherwise = written.keys.otherwise.is_on(errors);
        let Some(literal) = &written.text.literal else {
            continue;
        };
        let Some(pieces) = texts::pieces(variant, literal, errors) else {
            continue;
        };
        if let Some(flaw) = flaw(&literal.value(), &pieces, message) {
            errors.add(literal, flaw, WRITE_A_STEP);
        } else if is_vague(&pieces) {
            let help = format!(
                "{WRITE_A_STEP}\n\
                 help: if waiting is the step, write \"keep the same arguments\", \
                 and add `#[failure(retry_after = \"5s\")]`\n\
                 help: if there is no step, say what to tell the user, \
                 and add `#[failure(then = stop)]`"
            );
            errors.add(literal, "the fix gives the model no step to take", help);
        } else if fixes
            .iter()
            .any(|other| is_same_fix(&other.pieces, &pieces))
        {
            let help = "keep one of them; if each has a `when`, join the conditions with `||`";
            errors.add(literal, "this fix is given twice", help);
        } else {
            fixes.push(Fix {
                pieces,
                when,
                is_otherwise,
            });
        }
    }
    // A fix that has a mistake is not here to be compared.
    if fixes.len() == variant.fixes.len() && !variant.keys.written.has_unread_entries {
        report_pointless_otherwise(variant, &fixes, errors);
    }
    fixes
}

/// `fixes` has one for each that the variant has written.
fn report_pointless_otherwise(variant: &Variant, fixes: &[Fix], errors: &mut Errors) {
    let Some(at) = fixes.iter().position(|fix| fix.is_otherwise) else {
        return;
    };
    let attr = variant.fixes[at].text.attr;
    let is_always_shown = |(fix, written): (&Fix, &FixAttribute)| {
        let has_only_words = matches!(fix.pieces[..], [Piece::Words(_)]);
        has_only_words && !fix.is_otherwise && !written.keys.when.is_given()
    };
    if fixes.iter().all(|fix| fix.is_otherwise) {
        let what = "`otherwise` is for when no other fix is left, and there is no other";
        errors.add(
            attr,
            what,
            "remove `otherwise`, or add the fix that it stands in for",
        );
    } else if fixes.iter().zip(&variant.fixes).any(is_always_shown) {
        let what = "this fix is never shown, since another has no `when`, link or placeholder";
        errors.add(
            attr,
            what,
            "remove `otherwise` to offer both, or give the other a `when`",
        );
    }
}

/// Signs count here: "a value > {n}" is not "a value < {n}".
fn is_same_fix(one: &[Piece], other: &[Piece]) -> bool {
    let signs = |pieces: &[Piece]| {
        let mut signs = String::new();
        for piece in pieces {
            if let Piece::Words(words) = piece {
                signs.extend(
                    words
                        .chars()
                        .filter(|c| !c.is_alphanumeric() && !" .!".contains(*c)),
                );
            }
        }
        signs
    };
    normalised(one) == normalised(other) && signs(one) == signs(other)
}

fn report_if_none_is_certain(variant: &Variant, errors: &mut Errors) {
    // An entry that could not be read may be the very thing that seems to be missing.
    if variant.keys.written.has_unread_entries || variant.fix_is_misplaced {
        return;
    }
    let name = variant.ident;
    if variant.fixes.is_empty() {
        let help = "add `#[fix = \"…\"]` above it, with the step that gets past this failure\n\
                    help: or, for a server fault that the model cannot act on, add `#[failure(internal)]`";
        errors.add(
            name,
            format!("`{name}` does not tell the model what to do next"),
            help,
        );
    } else if variant.fixes.iter().all(|fix| fix.keys.when.is_given()) {
        let what = format!("`{name}` may have no fix, since each of its fixes has a `when`");
        let help = "add a `#[fix = \"…\"]` with no `when`, for when no condition holds";
        errors.add(name, what, help);
    }
}

/// Why this fix would give the model no step to take.
fn flaw(written: &str, fix: &[Piece], message: Option<&[Piece]>) -> Option<&'static str> {
    let has_words = fix.iter().any(|piece| match piece {
        Piece::Words(words) => words.contains(char::is_alphanumeric),
        Piece::Field(_) => false,
        Piece::Link(_) => true,
    });
    let text = normalised(fix);
    if written.trim().is_empty() {
        Some("the fix is blank")
    } else if !has_words {
        Some("the fix is only a placeholder")
    } else if ["todo", "tbd", "fixme"].contains(&text.as_str()) || written.starts_with("TODO:") {
        Some("the fix is still to be written")
    } else if message.is_some_and(|message| normalised(message) == text) {
        Some("the fix only repeats the message")
    } else {
        None
    }
}

/// A field or a link says something, even a link to a tool that is called `retry`.
fn is_vague(fix: &[Piece]) -> bool {
    matches!(fix, [Piece::Words(words)] if says_nothing(words))
}

#[cfg(test)]
mod tests {
    use quote::quote;

    /// How many errors the derive gives for a failure with this fix.
    fn errors_for(fix: &str) -> usize {
        let item = quote!(#[fix = #fix] struct Busy { wait: u8 });
        let expansion = crate::failure::derive(item).to_string();
        expansion.matches("compile_error").count()
    }

    #[test]
    fn a_fix_that_says_nothing_is_one_error() {
        for fix in [
            "try again",
            "TRY AGAIN!",
            "Please try again later.",
            "try again, please",
            "Try\n    again…",
            "just re-try",
            "retry the request",
            "wait",
            "Wait a moment, then try again.",
            "try again in a few moments",
            "check your input and try again",
            "Something went wrong. If the problem persists, contact support.",
            "n/a",
            "N.A.",
            "(none)",
            "fix the problem",
            "see above",
            "try again after a while",
            "Wait and try the request again.",
            "retry the operation",
            "An unexpected error occurred. Please try again.",
            "Internal server error",
            "Try again. If the issue persists, contact your system administrator.",
            "correct the input and try again",
            "provide valid input",
            "see the error message",
            "there is no fix",
            "no fix available",
        ] {
            assert_eq!(errors_for(fix), 1, "{fix}");
        }
    }

    #[test]
    fn a_fix_that_says_something_compiles() {
        for fix in [
            "try again with fewer seats",
            "try again in 5 minutes",
            "try again in {wait}",
            "try again tomorrow",
            "wait for the administrator",
            "book fewer seats, then try again",
            "keep the same arguments",
            "ask the user to contact support",
            "do nothing",
            "try none",
            "check `input`",
            "fix \"error\"",
            "[`retry`]",
            "retry in India",
            "check in",
            "check in later",
            "check it in, then try again",
            "try a later time",
            "wait for the call",
            "try again in a few minutes",
            "try again after midnight",
            "tell the user to try again later",
            "use something else as the name",
            "see the error in the build's log",
            "座席を減らす",
        ] {
            assert_eq!(errors_for(fix), 0, "{fix}");
        }
    }
}
