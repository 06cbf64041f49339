//! A number that is read with or without a decimal point, which some JSON tools give every number.

use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::schema::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Whole<T = u64>(pub(super) T);

impl Whole {
    pub(super) fn milliseconds(duration: Duration) -> Self {
        Self(u64::try_from(duration.as_millis()).unwrap_or(u64::MAX))
    }
}

impl<'de, T: TryFrom<i128>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let whole = Number::of(&Deserialize::deserialize(deserializer)?).exact_integer();
        match whole.map(T::try_from) {
            Some(Ok(fitting)) => Ok(Self(fitting)),
            _ => Err(Error::custom("expected a whole number")),
        }
    }
}
