//! A host's name, told from the field, package or file that is spelt like one.

use std::ops::Range;

use crate::redact::leaks::line::{Vocabulary, has_gutter, with_port, words_after, words_before};

/// The first part of a field or of a package.
static CODE_ROOTS: Vocabulary = Vocabulary::new(
    "self this cls super threading _thread werkzeug asgiref com org net io java javax jdk sun \
     android androidx kotlin kotlinx scala akka system microsoft",
);
/// The first part of a file that overrides another, as `settings.local` does.
static FILE_STEMS: Vocabulary =
    Vocabulary::new("env settings config rc dockerfile makefile gemfile docker-compose");
/// These introduce a name in a program or a file.
static CODE_NOUNS: Vocabulary = Vocabulary::new(
    "column field property attribute member method function variable package module namespace \
     class type symbol import table relation schema file directory key option setting named let \
     const var return",
);
/// These are said of a machine.
static NETWORK_WORDS: Vocabulary = Vocabulary::new(
    "host hosts hostname server endpoint address addr url dns lookup resolve resolving \
     getaddrinfo enotfound econnrefused etimedout eai_again nxdomain connect connecting \
     connected connection dial tcp udp reach reached unreachable reachable route refused \
     timeout timed offline down ping ssh curl proxy gateway upstream peer broker node replica \
     port certificate tls handshake returned responded responding unavailable http https",
);
/// These lead to a place.
static PREPOSITIONS: Vocabulary = Vocabulary::new("to at from on by via");
/// What machines are often called.
static MACHINES: Vocabulary = Vocabulary::new(
    "db database postgres pg mysql mongo redis cache kafka rabbitmq queue api vault ldap smtp \
     mail nas printer registry metadata git gitlab jenkins grafana",
);

pub(super) fn is_host(line: &str, word: Range<usize>) -> bool {
    let (before, name, after) = (&line[..word.start], &line[word.clone()], &line[word.end..]);
    let first_part = name.split('.').next().unwrap_or_default();
    let has_port = with_port(line, word.end) > word.end;
    if before.ends_with('@') || before.ends_with("\\\\") {
        return true;
    }
    let is_in_path = before.ends_with(['/', '\\']);
    if has_port && !is_in_path {
        return true;
    }
    let previous: Vec<_> = words_before(line, word.start).take(4).collect();
    let last = previous.first().copied().unwrap_or_default();
    let is_code = CODE_ROOTS.has(first_part)
        || CODE_NOUNS.has(last)
        || after.starts_with(['(', '['])
        || (has_gutter(line) && !before.ends_with(['"', '\'']));
    if is_code && !NETWORK_WORDS.has(last) {
        return false;
    }
    // Only `local` and `internal` are common words in code.
    if !name.ends_with(".local") && !name.ends_with(".internal") {
        return true;
    }
    let is_about_network = previous.iter().any(|word| is_network_word(word))
        || words_after(line, word.end).take(4).any(is_network_word);
    if is_in_path || FILE_STEMS.has(first_part) {
        return is_about_network && !FILE_STEMS.has(first_part);
    }
    is_about_network
        || after.starts_with('/')
        || (PREPOSITIONS.has(last) && !previous.contains(&"assign"))
        || MACHINES.has(first_part)
        || name.contains(|c: char| c == '-' || c.is_ascii_digit())
        || (name.matches('.').count() > 1 && !name.contains(|c: char| c == '_' || c.is_uppercase()))
}

/// Also takes a name that ends in one, as `DB_HOST` does.
fn is_network_word(word: &str) -> bool {
    NETWORK_WORDS.has(word)
        || word
            .rsplit(['_', '.'])
            .next()
            .is_some_and(|end| NETWORK_WORDS.has(end))
}
