//! Arbitrary-precision rational numbers: `0.1 + 0.2` equals `0.3`, and integers do not overflow.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Pow, ToPrimitive};

/// The maximum magnitude of a decimal exponent. The memory that a number needs is proportional to it.
const MAX_EXPONENT: u64 = 10_000;

/// A Terraform number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number(NumberRepr);

/// An integer in the range of `i64` is always `Small`, so equal numbers have equal representations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum NumberRepr {
    Small(i64),
    Large(Arc<BigRational>),
}

impl Number {
    /// Parses the decimal number `text`. Returns `None` if it is invalid or its exponent exceeds the limit.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(integer) = text.parse::<i64>() {
            return Some(integer.into());
        }
        // `BigDecimal` accepts digit separators and a sign after the decimal point, but Terraform does not.
        if text.contains('_') || text.contains(".-") || text.contains(".+") {
            return None;
        }
        let (significand, scale) = text.parse::<BigDecimal>().ok()?.into_bigint_and_exponent();
        if scale.unsigned_abs() > MAX_EXPONENT {
            return None;
        }
        Some((BigRational::from(significand) * BigRational::from(BigInt::from(10)).pow(-scale)).into())
    }

    /// Converts `float` through its shortest decimal representation, so that `0.1` is exactly one tenth. Returns
    /// `None` if `float` is not finite.
    pub fn from_f64(float: f64) -> Option<Self> {
        Self::parse(&float.to_string())
    }

    /// Returns the number if it is an integer in the range of `i64`.
    pub fn to_i64(&self) -> Option<i64> {
        if let NumberRepr::Small(integer) = self.0 { Some(integer) } else { None }
    }

    /// Returns the nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.to_ratio().to_f64().unwrap_or(f64::NAN)
    }

    /// Returns the number as an exact fraction.
    pub fn to_ratio(&self) -> BigRational {
        match &self.0 {
            NumberRepr::Small(integer) => BigInt::from(*integer).into(),
            NumberRepr::Large(ratio) => BigRational::clone(ratio),
        }
    }

    /// Returns the number as a decimal, which is rounded if its expansion does not terminate.
    pub fn to_decimal(&self) -> BigDecimal {
        let (numerator, denominator) = self.to_ratio().into_raw();
        (BigDecimal::from(numerator) / BigDecimal::from(denominator)).normalized()
    }

    /// Returns the size in bytes that the number counts as toward the limit on evaluation work.
    pub(super) fn estimate_cost_bytes(&self) -> usize {
        match &self.0 {
            NumberRepr::Small(_) => 0,
            // The time of arithmetic is quadratic in the number of digits, so the cost is too.
            NumberRepr::Large(ratio) => ((ratio.numer().bits() + ratio.denom().bits()) as usize / 16).saturating_pow(2),
        }
    }

    /// Returns `self + other`.
    pub fn add(&self, other: &Self) -> Self {
        self.apply_operator(other, i64::checked_add, |left, right| left + right)
    }

    /// Returns `self - other`.
    pub fn sub(&self, other: &Self) -> Self {
        self.apply_operator(other, i64::checked_sub, |left, right| left - right)
    }

    /// Returns `self * other`.
    pub fn mul(&self, other: &Self) -> Self {
        self.apply_operator(other, i64::checked_mul, |left, right| left * right)
    }

    /// Returns `self / divisor`, or `None` if `divisor` is zero.
    pub fn checked_div(&self, divisor: &Self) -> Option<Self> {
        if divisor.to_i64() == Some(0) {
            return None;
        }
        let divide_exactly =
            |left: i64, right: i64| if left.checked_rem(right)? == 0 { left.checked_div(right) } else { None };
        Some(self.apply_operator(divisor, divide_exactly, |left, right| left / right))
    }

    /// Returns `self % divisor`, which has the sign of `self`. Returns `self` if `divisor` is zero.
    pub fn rem(&self, divisor: &Self) -> Self {
        if divisor.to_i64() == Some(0) {
            return self.clone();
        }
        self.apply_operator(divisor, i64::checked_rem, |left, right| left % right)
    }

    /// Applies `integer_operator` if the operands and the result are `i64`s, and otherwise `rational_operator`.
    fn apply_operator(
        &self,
        other: &Self,
        integer_operator: impl Fn(i64, i64) -> Option<i64>,
        rational_operator: impl Fn(BigRational, BigRational) -> BigRational,
    ) -> Self {
        if let (Some(left), Some(right)) = (self.to_i64(), other.to_i64())
            && let Some(result) = integer_operator(left, right)
        {
            return result.into();
        }
        rational_operator(self.to_ratio(), other.to_ratio()).into()
    }
}

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self(NumberRepr::Small(integer))
    }
}

impl From<BigRational> for Number {
    fn from(ratio: BigRational) -> Self {
        match ratio.numer().to_i64() {
            Some(integer) if ratio.is_integer() => Self(NumberRepr::Small(integer)),
            _ => Self(NumberRepr::Large(Arc::new(ratio))),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.to_i64(), other.to_i64()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.to_ratio().cmp(&other.to_ratio()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            NumberRepr::Small(integer) => integer.fmt(formatter),
            NumberRepr::Large(_) => self.to_decimal().write_plain_string(formatter),
        }
    }
}
