//! A string that matches a simple pattern: the first branch of each choice, and the fewest repeats.

use super::sample::LONGEST;
use crate::grammar::compile_pattern;

const LONGEST_PATTERN: usize = 500;

/// Open repeats are stretched if the shortest match has fewer than `length` characters.
pub(super) fn matching(pattern: &str, length: usize) -> Option<String> {
    let regex = compile_pattern(pattern).ok().filter(|_| pattern.len() <= LONGEST_PATTERN)?;
    let attempt = |stretch| Reader { rest: pattern, stretch }.choice();
    [0, length].into_iter().filter_map(attempt).find(|text| text.chars().count() >= length && regex.is_match(text))
}

struct Reader<'a> {
    rest: &'a str,
    stretch: usize,
}

impl Reader<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn choice(&mut self) -> Option<String> {
        let mut text = String::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let atom = self.atom()?;
            let repeats = self.repeats()?;
            text += &atom.repeat(Some(repeats).filter(|it| it.saturating_mul(atom.len()) <= LONGEST)?);
        }
        if self.eat("|") {
            self.choice()?;
        }
        Some(text)
    }

    fn atom(&mut self) -> Option<String> {
        let start = self.rest;
        match self.next()? {
            '^' | '$' => return Some(String::new()),
            '(' => {
                self.eat("?:");
                return self.choice().filter(|_| self.eat(")"));
            }
            '[' => {
                while !self.eat("]") {
                    self.eat("\\");
                    self.next()?;
                }
            }
            '\\' => drop(self.next()?),
            '.' => {}
            literal => return Some(literal.into()),
        }
        let class = compile_pattern(&start[..start.len() - self.rest.len()]).ok()?;
        "xX1".chars().chain(' '..='~').map(String::from).find(|candidate| class.is_match(candidate))
    }

    fn repeats(&mut self) -> Option<usize> {
        let (least, most) = if self.eat("{") {
            let (counts, rest) = self.rest.split_once('}')?;
            self.rest = rest;
            let (least, most) = counts.split_once(',').unwrap_or((counts, counts));
            (least.parse().ok()?, most.parse().unwrap_or(usize::MAX))
        } else if self.eat("+") {
            (1, usize::MAX)
        } else if self.eat("*") {
            (0, usize::MAX)
        } else {
            return Some(usize::from(!self.eat("?")));
        };
        self.eat("?");
        Some(self.stretch.min(most).max(least))
    }
}
