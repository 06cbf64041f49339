//! Numbers compared exactly, whether they were written as integers or not.

use std::cmp::Ordering;
use std::fmt;

use serde_json::Value;

use crate::json::Json;

/// Past this, a float no longer tells neighbouring integers apart.
pub(crate) const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    #[inline]
    pub(crate) fn of(number: &serde_json::Number) -> Self {
        // With serde_json's `arbitrary_precision` a number may have any size. It is still read as
        // it would be without: past 64 bits it is a float.
        if let Some(unsigned) = number.as_u64() {
            Self::Integer(unsigned.into())
        } else if let Some(signed) = number.as_i64() {
            Self::Integer(signed.into())
        } else {
            Self::Float(number.as_f64().unwrap_or(f64::INFINITY))
        }
    }

    pub(crate) fn of_json(json: &Json) -> Option<Self> {
        match json {
            Json::Number(number) => Some(Self::of(number)),
            _ => None,
        }
    }

    pub(crate) fn of_value(value: &Value) -> Option<Self> {
        value.as_number().map(Self::of)
    }

    /// JSON carries no integer beyond 64 bits, so a bound beyond them becomes a float.
    pub(crate) fn to_value(self) -> Value {
        match self {
            Self::Integer(integer) => match (u64::try_from(integer), i64::try_from(integer)) {
                (Ok(unsigned), _) => unsigned.into(),
                (_, Ok(signed)) => signed.into(),
                _ => (integer as f64).into(),
            },
            Self::Float(float) => float.into(),
        }
    }

    /// The integer that this is, if it cannot have been rounded.
    pub(crate) fn exact_integer(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => (float.fract() == 0.0 && float.abs() <= MAX_SAFE_INTEGER as f64)
                .then_some(float as i128),
        }
    }

    pub(crate) fn is_whole(self) -> bool {
        !matches!(self, Self::Float(float) if float.fract() != 0.0)
    }

    pub(crate) fn is_safe_integer(self) -> bool {
        matches!(self, Self::Integer(integer) if integer.abs() <= MAX_SAFE_INTEGER)
    }

    /// Whether JavaScript could have written this for another integer. It writes the shortest
    /// digits that give the nearest double, and pads them with zeros.
    #[inline]
    pub(crate) fn may_be_rounded(self) -> bool {
        match self {
            Self::Integer(integer) => {
                integer.abs() > MAX_SAFE_INTEGER && is_spelt_as_a_double(integer)
            }
            Self::Float(float) => float.abs() > MAX_SAFE_INTEGER as f64,
        }
    }

    #[inline]
    pub(crate) const fn compare(self, other: Self) -> Ordering {
        macro_rules! order {
            ($a:expr, $b:expr) => {
                if $a < $b {
                    Ordering::Less
                } else if $a > $b {
                    Ordering::Greater
                } else {
                    Ordering::Equal
                }
            };
        }
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => order!(a, b),
            (Self::Float(a), Self::Float(b)) => order!(a, b),
            // Rounding keeps order, so only a tie needs the exact comparison.
            (Self::Integer(a), Self::Float(b)) => {
                order!((a as f64), b).then(order!(a, (b as i128)))
            }
            (Self::Float(_), Self::Integer(_)) => other.compare(self).reverse(),
        }
    }

    #[inline]
    pub const fn is_below(self, other: Self, strictly: bool) -> bool {
        if strictly {
            self.compare(other).is_lt()
        } else {
            self.compare(other).is_le()
        }
    }

    /// Decided in decimal, so that 19.99 is a multiple of 0.01 as its author meant.
    ///
    /// Each number is read as digits and a power of ten: 1999e-2 and 1e-2. The one with the larger
    /// exponent is scaled to the other's, and then the digits must divide. When that one is `self`,
    /// only the remainder is kept at each step, so that 1e308 does not overflow.
    pub(crate) fn is_multiple_of(self, step: Self) -> bool {
        let (Some((digits, exponent)), Some((step, step_exponent))) =
            (self.decimal(), step.decimal())
        else {
            return false;
        };
        if exponent >= step_exponent {
            return (step_exponent..exponent).fold(digits % step, |rest, _| rest * 10 % step) == 0;
        }
        let scaled = 10_u128
            .checked_pow(step_exponent.abs_diff(exponent))
            .and_then(|scale| scale.checked_mul(step));
        digits == 0 || scaled.is_some_and(|step| digits % step == 0)
    }

    /// The magnitude as digits times a power of ten.
    fn decimal(self) -> Option<(u128, i32)> {
        match self {
            Self::Integer(integer) => Some((integer.unsigned_abs(), 0)),
            Self::Float(float) => {
                let text = format!("{:e}", float.abs());
                let (mantissa, exponent) = text.split_once('e')?;
                let places = mantissa
                    .split_once('.')
                    .map_or(0, |(_, places)| places.len());
                Some((
                    mantissa.replace('.', "").parse().ok()?,
                    exponent.parse::<i32>().ok()? - places as i32,
                ))
            }
        }
    }
}

#[cold]
fn is_spelt_as_a_double(integer: i128) -> bool {
    (integer as f64).to_string() == integer.to_string()
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.exact_integer(), self) {
            (Some(integer), _) => integer.fmt(f),
            (None, _) => self.to_value().fmt(f),
        }
    }
}
