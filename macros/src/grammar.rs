//! The rules that compile time and run time must apply alike. The runtime compiles this file too.

pub(crate) const TOOL_NAME_RULE: &str = "use 1 to 128 ASCII letters, digits, `_`, `-` and `.`";
pub(crate) const HEADER_NAME_RULE: &str = "use ASCII letters, digits and `-`";

pub(crate) fn is_tool_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && name
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"_-.".contains(&b))
}

/// Whether Anthropic's API takes this as the name of an argument.
pub(crate) fn is_portable_argument_name(name: &str) -> bool {
    name.len() <= 64 && is_tool_name(name)
}

/// Whether this is an HTTP field name (RFC 9110, section 5.1).
pub(crate) fn is_header_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&b))
}

/// Stock phrases, which give a model no step. The audit reports them wherever they stand.
pub(crate) const VAGUE_PHRASES: &[&str] = &[
    "try again later",
    "retry later",
    "try later",
    "contact support",
    "contact us",
    "contact the administrator",
    "contact your administrator",
    "invalid input",
    "check your input",
    "check the input",
    "something went wrong",
    "an error occurred",
    "unknown error",
];

/// These are at home in a good fix, such as "try again with fewer seats", but do not make one.
///
/// To refuse a good fix is worse than to let a poor one by, so no run of them may be a step. That
/// is why "in" never stands alone: "check in" is one.
const FILLER: &[&str] = &[
    "try again, try it again, try once more, try the request again, call again, call it again",
    "retry, re try, again, wait, later, soon, shortly, a moment, a few moments, a bit, a while",
    "some time, for a while, in a moment, in a few moments, in a bit, in a while, in some time",
    "fix, correct, check, see above, see the error message, provide valid input, it, this",
    "the error, the problem, the issue, the request, the call, the operation, the input",
    "your input, your request, the arguments, your arguments, contact your system administrator",
    "error, internal error, internal server error, an unexpected error occurred, failed, unknown",
    "none, nothing, no fix, no fix available, there is no fix, n a, na, not applicable",
    "if the problem persists, if the issue persists, if the error persists, if this persists",
    "please, sorry, just, simply, and, or, then, after",
];

/// Whether the text is made only of vague phrases and filler, whatever its case and punctuation.
pub(crate) fn says_nothing(text: &str) -> bool {
    // A word in quotes is a name or a value, so it keeps them: "check `input`" says something.
    let is_gap = |c: char| !c.is_alphanumeric() && c != '`' && c != '"';
    let mut words = String::new();
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        words += &word.to_lowercase();
        words.push(' ');
    }
    let mut phrases = VAGUE_PHRASES.to_vec();
    phrases.extend(FILLER.iter().flat_map(|row| row.split(", ")));

    let mut rest = words.as_str();
    while let Some(after_longest) = phrases
        .iter()
        .filter_map(|phrase| rest.strip_prefix(phrase)?.strip_prefix(' '))
        .min_by_key(|after| after.len())
    {
        rest = after_longest;
    }
    rest.is_empty() && !words.is_empty()
}

/// Compiles an ECMA-262 pattern, the dialect of JSON Schema. The error is a reason in words.
pub(crate) fn compile_pattern(pattern: &str) -> Result<regex::Regex, String> {
    let mut translated = String::new();
    for token in tokenise(pattern)? {
        translated += &token.in_regex_syntax()?;
    }
    regex::Regex::new(&translated).map_err(|error| {
        // The lines before the last quote the translation, which the author never wrote.
        let report = error.to_string();
        report
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ")
            .to_owned()
    })
}

/// One piece of a pattern.
pub(crate) struct Token<'a> {
    pub(crate) kind: TokenKind<'a>,
    pub(crate) source: &'a str,
}

pub(crate) enum TokenKind<'a> {
    Atom(Atom<'a>),
    Class {
        negated: bool,
        members: Vec<Member<'a>>,
    },
    /// `(`, `(?:` or `(?<name>`.
    Group,
    /// `(?=`, `(?!`, `(?<=` or `(?<!`.
    LookAround,
    /// `)`.
    Close,
    /// `|`, `^` or `$`.
    Operator,
    /// `.`.
    Dot,
    /// `\b` or `\B`.
    WordBoundary,
    Quantifier,
    /// `\1` or `\k<name>`.
    BackReference,
}

/// What stands between a class's brackets.
pub(crate) enum Member<'a> {
    One(Atom<'a>),
    /// Two atoms with a `-` between them. That is a range in `a-z`, but stands for itself in
    /// `\d-z`.
    Joined(Atom<'a>, Atom<'a>),
}

/// What matches one character, inside a class or outside.
pub(crate) struct Atom<'a> {
    pub(crate) kind: AtomKind,
    pub(crate) source: &'a str,
}

#[derive(Clone, Copy)]
pub(crate) enum AtomKind {
    /// Not a `char`, since a pattern may name half of a surrogate pair.
    CodePoint(u32),
    /// `\d`, `\w` or `\s`, with its members in the regex crate's syntax. A capital letter negates
    /// it.
    Shorthand(&'static str),
    /// `\p{…}` or `\P{…}`.
    Property,
}

const ANY: &str = r"\x{0}-\x{10FFFF}";
const DIGIT: &str = "0-9";
const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r\x{2028}\x{2029}\x{FEFF}\p{Zs}";

impl Token<'_> {
    /// The same text may mean something else to the regex crate.
    ///
    /// `\d` is ASCII in ECMA-262 and Unicode in the regex crate, so it is spelt out. Every literal
    /// character becomes its code, so that none can be special: `^a\d+` gives `^\x{61}[0-9]+`.
    pub(crate) fn in_regex_syntax(&self) -> Result<String, String> {
        Ok(match &self.kind {
            TokenKind::Atom(atom) => atom.in_regex_syntax()?,
            // `[]` matches nothing, and `[^]` everything.
            TokenKind::Class { negated, members } if members.is_empty() => {
                format!("[{}{ANY}]", if *negated { "" } else { "^" })
            }
            TokenKind::Class { negated, members } => {
                let mut class = String::from(if *negated { "[^" } else { "[" });
                for member in members {
                    class += &member.in_regex_syntax()?;
                }
                class + "]"
            }
            TokenKind::Group => "(?:".into(),
            TokenKind::Close | TokenKind::Operator | TokenKind::Quantifier => self.source.into(),
            TokenKind::Dot => r"[^\n\r\x{2028}\x{2029}]".into(),
            TokenKind::WordBoundary => format!("(?-u:{})", self.source),
            TokenKind::LookAround => return Err("look-around is not supported".into()),
            TokenKind::BackReference => return Err("back-references are not supported".into()),
        })
    }
}

impl Member<'_> {
    /// The first and the last code point, if this is a range.
    pub(crate) fn range(&self) -> Option<(u32, u32)> {
        let Self::Joined(first, last) = self else {
            return None;
        };
        match (first.kind, last.kind) {
            (AtomKind::CodePoint(first), AtomKind::CodePoint(last)) => Some((first, last)),
            _ => None,
        }
    }

    fn in_regex_syntax(&self) -> Result<String, String> {
        match self {
            Self::One(atom) => atom.in_regex_syntax(),
            Self::Joined(first, last) => {
                let dash = if self.range().is_some() { "-" } else { r"\-" };
                Ok(first.in_regex_syntax()? + dash + &last.in_regex_syntax()?)
            }
        }
    }
}

impl Atom<'_> {
    fn in_regex_syntax(&self) -> Result<String, String> {
        match self.kind {
            AtomKind::CodePoint(code) if char::from_u32(code).is_none() => Err(no_code('u')),
            AtomKind::CodePoint(code) => Ok(format!(r"\x{{{code:X}}}")),
            AtomKind::Shorthand(members) if self.source.ends_with(char::is_uppercase) => {
                Ok(format!("[^{members}]"))
            }
            AtomKind::Shorthand(members) => Ok(format!("[{members}]")),
            AtomKind::Property => Ok(self.source.into()),
        }
    }
}

fn no_code(escape: char) -> String {
    format!(r"`\{escape}` is not followed by a character's code")
}

/// Splits an ECMA-262 pattern. It also takes the loose spellings that JavaScript allows only
/// without its flag `u`, such as `\-` or a lone brace.
pub(crate) fn tokenise(pattern: &str) -> Result<Vec<Token<'_>>, String> {
    let mut reader = Reader { rest: pattern };
    let mut tokens = Vec::new();
    let mut repeatable = false;
    while !reader.rest.is_empty() {
        let start = reader.rest;
        let kind = reader.token()?;
        let source = reader.read_since(start);
        repeatable = match kind {
            TokenKind::Quantifier if !repeatable => {
                return Err(format!("`{source}` has nothing to repeat"));
            }
            TokenKind::Quantifier
            | TokenKind::Group
            | TokenKind::LookAround
            | TokenKind::Operator => false,
            _ => true,
        };
        tokens.push(Token { kind, source });
    }
    Ok(tokens)
}

struct Reader<'a> {
    /// What is still to be read.
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn eat_any(&mut self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.eat(prefix))
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn until(&mut self, close: char) -> Result<&'a str, String> {
        let (inside, rest) = self
            .rest
            .split_once(close)
            .ok_or(format!("a `{close}` is missing"))?;
        self.rest = rest;
        Ok(inside)
    }

    /// `start` is what `rest` was earlier.
    fn read_since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    fn token(&mut self) -> Result<TokenKind<'a>, String> {
        Ok(if self.eat_any(&["*", "+", "?"]) || self.eat_counts() {
            self.eat("?");
            TokenKind::Quantifier
        } else if self.eat_any(&["(?=", "(?!", "(?<=", "(?<!"]) {
            TokenKind::LookAround
        } else if self.eat("(") {
            self.group()?
        } else if self.eat(")") {
            TokenKind::Close
        } else if self.eat_any(&["|", "^", "$"]) {
            TokenKind::Operator
        } else if self.eat(".") {
            TokenKind::Dot
        } else if self.eat("[") {
            self.class()?
        } else if self.eat_any(&[r"\b", r"\B"]) {
            TokenKind::WordBoundary
        } else if self.eat_back_reference()? {
            TokenKind::BackReference
        } else {
            TokenKind::Atom(self.atom()?)
        })
    }

    /// Reads `{2}`, `{2,}` or `{2,5}`.
    fn eat_counts(&mut self) -> bool {
        let inside = self.rest.strip_prefix('{');
        let Some((counts, rest)) = inside.and_then(|inside| inside.split_once('}')) else {
            return false;
        };
        let (min, max) = counts.split_once(',').unwrap_or((counts, ""));
        if min.is_empty() || !min.bytes().chain(max.bytes()).all(|b| b.is_ascii_digit()) {
            return false;
        }
        self.rest = rest;
        true
    }

    fn eat_back_reference(&mut self) -> Result<bool, String> {
        if self.eat(r"\k<") {
            self.until('>')?;
            return Ok(true);
        }
        if !matches!(self.rest.as_bytes(), [b'\\', b'1'..=b'9', ..]) {
            return Ok(false);
        }
        self.rest = self.rest[1..].trim_start_matches(|c: char| c.is_ascii_digit());
        Ok(true)
    }

    fn group(&mut self) -> Result<TokenKind<'a>, String> {
        if self.eat("?<") {
            self.until('>')?;
        } else if !self.eat("?:") && self.rest.starts_with('?') {
            return Err("ECMA-262 has no inline flags, and names a group as `(?<name>…)`".into());
        }
        Ok(TokenKind::Group)
    }

    fn class(&mut self) -> Result<TokenKind<'a>, String> {
        let negated = self.eat("^");
        let mut members = Vec::new();
        while !self.eat("]") {
            let first = self.atom()?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                members.push(Member::One(first));
            } else {
                members.push(Member::Joined(first, self.atom()?));
            }
        }
        Ok(TokenKind::Class { negated, members })
    }

    fn atom(&mut self) -> Result<Atom<'a>, String> {
        let start = self.rest;
        // Only a class asks for an atom at the end of the pattern.
        let kind = match self.next().ok_or("a `]` is missing")? {
            '\\' => self.escape()?,
            c => AtomKind::CodePoint(c.into()),
        };
        let source = self.read_since(start);
        Ok(Atom { kind, source })
    }

    fn escape(&mut self) -> Result<AtomKind, String> {
        let c = self.next().ok_or("it ends in a backslash")?;
        let code = match c {
            'd' | 'D' => return Ok(AtomKind::Shorthand(DIGIT)),
            'w' | 'W' => return Ok(AtomKind::Shorthand(WORD)),
            's' | 'S' => return Ok(AtomKind::Shorthand(SPACE)),
            'p' | 'P' if self.eat("{") => {
                self.until('}')?;
                return Ok(AtomKind::Property);
            }
            '0' => 0x0,
            // Outside a class, `\b` was read as a word boundary.
            'b' => 0x8,
            't' => 0x9,
            'n' => 0xA,
            'v' => 0xB,
            'f' => 0xC,
            'r' => 0xD,
            'c' => {
                let letter = self.next().filter(char::is_ascii_alphabetic);
                u32::from(letter.ok_or(r"`\c` needs a letter")?) % 32
            }
            'x' => self.hex(2).ok_or(no_code(c))?,
            'u' => self.code_point().ok_or(no_code(c))?,
            '1'..='9' | 'k' => return Err("back-references are not supported".into()),
            _ if c.is_ascii_alphabetic() => return Err(format!(r"ECMA-262 has no escape `\{c}`")),
            _ => c.into(),
        };
        Ok(AtomKind::CodePoint(code))
    }

    /// Reads what follows `\u`: `{1F600}`, `00E9`, or the surrogate pair `D83D\uDE00`.
    fn code_point(&mut self) -> Option<u32> {
        if self.eat("{") {
            let code = u32::from_str_radix(self.until('}').ok()?, 16).ok()?;
            return (code <= char::MAX.into()).then_some(code);
        }
        let unit = self.hex(4)?;
        let after_unit = self.rest;
        if (0xD800..0xDC00).contains(&unit)
            && self.eat(r"\u")
            && let Some(low @ 0xDC00..0xE000) = self.hex(4)
        {
            return Some(0x10000 + (unit - 0xD800) * 0x400 + (low - 0xDC00));
        }
        self.rest = after_unit;
        Some(unit)
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let (code, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        u32::from_str_radix(code, 16).ok()
    }
}
