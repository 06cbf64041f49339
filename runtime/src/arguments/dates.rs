//! Dates in other layouts, where they can be read in only one way, and those in the right layout
//! that no calendar has.

use crate::schema::format::Format;
use crate::schema::format::time::is_day;
use crate::text::near::only;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(PartialEq)]
struct Date {
    year: u32,
    month: u32,
    day: u32,
}

/// The date as `YYYY-MM-DD`. `03/04/2027` has two readings, and gives none.
pub(super) fn only_reading(text: &str) -> Option<String> {
    let text = text.trim().to_lowercase();
    let parts: Vec<_> = text
        .split([' ', ',', '.', '/', '-'])
        .filter(|part| !part.is_empty())
        .collect();
    let Date { year, month, day } = match *parts.as_slice() {
        [digits] if digits.len() == 8 && digits.is_ascii() => {
            read(&digits[..4], &digits[4..6], &digits[6..])?
        }
        [first, second, third] => {
            let orders = [
                read(first, second, third), // 2027-03-24
                read(third, first, second), // March 24, 2027
                read(third, second, first), // 24 March 2027
            ];
            let mut readings: Vec<Date> = orders.into_iter().flatten().collect();
            // `03/03/2027` is the same day in either order.
            readings.dedup();
            only(readings.into_iter())?
        }
        _ => return None,
    };
    Some(format!("{year:04}-{month:02}-{day:02}"))
}

/// Why a date or a time that is laid out as it should be does not exist, as a sentence.
pub(super) fn why_there_is_none(format: Format, text: &str) -> Option<String> {
    let time = match format {
        Format::Time | Format::LocalTime => text,
        Format::Date | Format::DateTime | Format::LocalDateTime => {
            let [year, month, day] = three_numbers(text.get(..10)?, '-', 4)?;
            if !is_day(year, month, 1) {
                return Some("There is no such day: months go from 01 to 12.".to_owned());
            }
            if !is_day(year, month, day) {
                let last = (28..=31).rfind(|day| is_day(year, month, *day))?;
                return Some(format!(
                    "There is no such day: that month goes from 01 to {last}."
                ));
            }
            text.get(11..).filter(|_| format != Format::Date)?
        }
        _ => return None,
    };
    let [hour, minute, second] = three_numbers(time.get(..8)?, ':', 2)?;
    // Second 60 may be a leap second, in a text that fails for another reason.
    if hour > 23 || minute > 59 || second > 60 {
        return Some("There is no such time: a day goes from 00:00:00 to 23:59:59.".to_owned());
    }
    let offset = time[8..].rsplit_once(['+', '-'])?.1.split_once(':')?;
    let is_real = read_number(offset.0, 2)? <= 23 && read_number(offset.1, 2)? <= 59;
    (!is_real).then(|| "There is no such zone: an offset is under 24 hours.".to_owned())
}

/// Those of `2027-02-30` or `25:00:00`.
fn three_numbers(text: &str, separator: char, first_digits: usize) -> Option<[u32; 3]> {
    let mut parts = text.split(separator);
    let mut next = |digits| read_number(parts.next()?, digits);
    Some([next(first_digits)?, next(2)?, next(2)?])
}

/// The date with these parts, if the calendar has it.
fn read(year: &str, month: &str, day: &str) -> Option<Date> {
    if year.len() != 4 {
        return None;
    }
    let year = read_number(year, 4)?;
    let month = read_month(month)?;
    let day = read_day(day)?;
    is_day(year, month, day).then_some(Date { year, month, day })
}

/// `3`, `03`, `mar` or `march`.
fn read_month(part: &str) -> Option<u32> {
    for (number, name) in (1..).zip(MONTHS) {
        if part.len() >= 3 && name.starts_with(part) {
            return Some(number);
        }
    }
    read_number(part, 2)
}

/// `3`, `03` or `3rd`.
fn read_day(part: &str) -> Option<u32> {
    let without_suffix = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|suffix| part.strip_suffix(suffix));
    read_number(without_suffix.unwrap_or(part), 2)
}

fn read_number(part: &str, max_digits: usize) -> Option<u32> {
    if part.len() > max_digits || !part.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    part.parse().ok()
}
