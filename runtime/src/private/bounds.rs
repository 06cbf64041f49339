//! The bounds of `range` and `length`, as numbers that the compiler can compare.

use crate::schema::Number;

/// The length of a string as JSON Schema counts it.
pub const fn characters(text: &str) -> usize {
    let (mut at, mut count) = (0, 0);
    while at < text.len() {
        count += text.is_char_boundary(at) as usize;
        at += 1;
    }
    count
}

#[diagnostic::on_unimplemented(
    message = "a bound must be a number, and this is a `{Self}`",
    label = "this is not an integer or a float",
    note = "for a rule on another type, write `check = function`"
)]
pub trait NumericBound {
    fn number(self) -> Number;
}

/// A bound that is a constant. A trait's method cannot be `const`, so each type has its own.
#[derive(Debug)]
pub struct Constant<T>(pub T);

/// Gives every other type a `number` too, so that the error is `Bound`'s and not a missing method.
pub trait NotANumber<T> {
    fn number(self) -> Number
    where
        T: NumericBound;
}

impl<T> NotANumber<T> for Constant<T> {
    fn number(self) -> Number
    where
        T: NumericBound,
    {
        self.0.number()
    }
}

macro_rules! constants {
    ($($ty:ty),* => |$value:ident| $number:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl NumericBound for $ty {
            fn number(self) -> Number {
                Constant(self).number()
            }
        }

        impl Constant<$ty> {
            #[allow(clippy::unnecessary_cast, reason = "one of the types is the target")]
            pub const fn number(self) -> Number {
                let $value = self.0;
                $number
            }
        }
    )*};
}

constants!(u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, isize => |value| Number::Integer(value as i128));
constants!(u128 => |value| Number::Integer(if value > i128::MAX as u128 { i128::MAX } else { value as i128 }));
constants!(f64 => |value| Number::Float(value));
constants!(f32 => |value| Number::Float(shortest_decimal(value)));

/// The float that the author wrote: `0.1_f32` widens to 0.10000000149…, which would refuse a
/// caller's 0.1.
const fn shortest_decimal(single: f32) -> f64 {
    let (wide, mut scale) = (single as f64, 1.0);
    while scale < 1e22 {
        let rounded = round(wide * scale) / scale;
        if rounded as f32 == single {
            return rounded;
        }
        scale *= 10.0;
    }
    wide
}

/// `f64::round`, which is not `const` in the oldest Rust that we support.
const fn round(value: f64) -> f64 {
    // From 2^52 on, every float is whole.
    if value.abs() >= (1_u64 << 52) as f64 {
        return value;
    }
    (value + 0.5_f64.copysign(value)) as i64 as f64
}
