//! English text as a list of words, so that case, punctuation and layout make no difference.

const OBLIGATIONS: &[&str] = &[
    "must",
    "should",
    "required",
    "needs to",
    "has to",
    "did you mean",
    "please",
    "need to",
    "you can",
    "make sure",
    "be sure",
];
const IMPERATIVES: &[&str] = &[
    "add", "ask", "call", "change", "choose", "correct", "give", "include", "leave", "omit",
    "pass", "pick", "provide", "remove", "rename", "replace", "retry", "send", "set", "specify",
    "supply", "try", "use",
];
/// Verbs that also open a bare report, as in "Search failed" or "List not found".
const VERBS_OR_NOUNS: &[&str] = &[
    "book", "check", "confirm", "consider", "create", "delete", "drop", "ensure", "enter", "fetch",
    "find", "get", "list", "look", "lower", "narrow", "read", "reduce", "refresh", "run", "search",
    "see", "select", "shorten", "split", "start", "tell", "verify", "wait",
];
/// After one of those verbs, these show that it is a noun.
const AFTER_A_NOUN: &[&str] = &[
    "failed", "error", "not", "is", "was", "has", "does", "timed",
];

/// After these, a verb tells what happened or what to avoid: "failed to run", "do not call".
const BEFORE_NO_ORDER: &[&str] = &[
    "failed to",
    "unable to",
    "waiting to",
    "while",
    "when",
    "error",
    "failed",
    "reached",
    "exceeded",
    "not",
    "cannot",
    "can't",
    "couldn't",
    "don't",
    "never",
    "no",
    "dry",
    "the",
    "a",
];

pub(super) struct Prose {
    lowered: String,
    /// From [`spaced`].
    words: String,
}

/// The words in lower case, with one space before and after each, so that a search finds only whole
/// words.
///
/// `maxResults` and `max_results` are both ` max results `.
fn spaced(text: &str) -> String {
    let mut words = String::from(" ");
    let mut previous = ' ';
    for c in text.chars().chain([' ']) {
        let is_boundary = !c.is_alphanumeric() || (previous.is_lowercase() && c.is_uppercase());
        if is_boundary && !words.ends_with(' ') {
            words.push(' ');
        }
        if c.is_alphanumeric() {
            words.extend(c.to_lowercase());
        }
        previous = c;
    }
    words
}

impl Prose {
    pub(super) fn new(text: &str) -> Self {
        Self {
            lowered: text.to_lowercase(),
            words: spaced(text),
        }
    }

    pub(super) fn has(&self, phrase: &str) -> bool {
        let words = spaced(phrase);
        // Whole words cannot be looked for in a phrase of punctuation alone, or in a script that
        // has no spaces.
        if words == " " || !phrase.is_ascii() {
            self.lowered.contains(&phrase.to_lowercase())
        } else {
            self.words.contains(&words)
        }
    }

    pub(super) fn first_of(&self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.has(phrase))
    }

    pub(super) fn starts_with(&self, phrase: &str) -> bool {
        self.words.starts_with(&spaced(phrase))
    }

    pub(super) fn ends_with(&self, phrase: &str) -> bool {
        self.words.ends_with(&spaced(phrase))
    }

    /// Whether it mentions the argument `key`. For `user_ids`, "UserIDs" will do, and so will "a
    /// user id".
    pub(super) fn names(&self, key: &str) -> bool {
        if key == "a" {
            return self.has(key) && self.uses_a_as_a_name();
        }
        let joined = spaced(key).replace(' ', "");
        let mut tokens = self.lowered.split(|c: char| !c.is_alphanumeric());
        let singular = key.strip_suffix('s').filter(|singular| singular.len() > 2);
        self.has(key)
            || (!joined.is_empty() && tokens.any(|token| token == joined))
            || singular.is_some_and(|singular| self.has(singular))
    }

    /// An argument may be called `a`, but so is the English article, and "send a number" does not
    /// name the argument.
    ///
    /// The article has a plain space on each side. So `a` is taken as a name where it has not, as
    /// in "a: too large" or in quotes, and in " a must", where no article could stand.
    fn uses_a_as_a_name(&self) -> bool {
        let as_a_word = self.words.matches(" a ").count();
        let between_spaces = self.lowered.matches(" a ").count();
        as_a_word > between_spaces || self.lowered.contains(" a must")
    }

    /// Whether it tells the reader what to do, or what a value has to be.
    pub(super) fn gives_instruction(&self) -> bool {
        // A quote ends a clause, as in JSON, but not where it opens what is to be run.
        let text = self.lowered.replace("run \"", "run ");
        let mut clauses = text.split(['.', ',', ';', ':', '\n', '(', '—', '!', '?', '"']);
        self.first_of(OBLIGATIONS).is_some() || clauses.any(starts_with_imperative)
    }
}

fn starts_with_imperative(clause: &str) -> bool {
    let mut words = clause
        .split_whitespace()
        .skip_while(|word| matches!(*word, "then" | "first" | "or" | "so" | "-"));
    let Some(verb) = words.next() else {
        return false;
    };
    if IMPERATIVES.contains(&verb) {
        return true;
    }
    VERBS_OR_NOUNS.contains(&verb)
        && words
            .next()
            .is_some_and(|next| !AFTER_A_NOUN.contains(&next))
        && !clause.contains("not found")
}

/// Whether a verb that comes after these words may be an order.
pub(super) fn may_precede_order(before: &str) -> bool {
    let before = before.trim_end();
    let prose = Prose::new(before);
    // Punctuation starts a new clause.
    !before.ends_with(char::is_alphanumeric)
        || !BEFORE_NO_ORDER.iter().any(|it| prose.ends_with(it))
}

/// The text with a space in place of each of these parts, whatever their case.
pub(super) fn without(text: &str, parts: &[&str]) -> String {
    let mut rest = text.to_owned();
    for part in parts.iter().filter(|part| !part.is_empty()) {
        // ASCII case keeps every byte where it is.
        let lowered = rest.to_ascii_lowercase();
        let mut kept = Vec::new();
        let mut from = 0;
        for (at, _) in lowered.match_indices(&part.to_ascii_lowercase()) {
            kept.push(&rest[from..at]);
            from = at + part.len();
        }
        kept.push(&rest[from..]);
        rest = kept.join(" ");
    }
    rest
}
