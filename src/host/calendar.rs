//! Dates and times in UTC.

use std::time::UNIX_EPOCH;

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

/// In seconds since 1970.
pub fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// `Mmm dd yyyy` for a time in seconds since 1970.
pub fn date(seconds: u64) -> String {
    let days = seconds / SECONDS_PER_DAY;
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    const DAYS_IN_400_YEARS: u64 = 146_097;
    let mut year = 1970 + days / DAYS_IN_400_YEARS * 400;
    let mut day = days % DAYS_IN_400_YEARS;
    loop {
        let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let lengths = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        for (month, length) in MONTHS.into_iter().zip(lengths) {
            if day < length {
                return format!("{month} {:2} {year}", day + 1);
            }
            day -= length;
        }
        year += 1;
    }
}

/// `hh:mm:ss`
pub fn time(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}

/// `Www Mmm dd hh:mm:ss yyyy`
pub fn timestamp(seconds: u64) -> String {
    let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(seconds / SECONDS_PER_DAY % 7) as usize];
    let date = date(seconds);
    let (day, year) = date.split_at("Mmm dd".len());
    format!("{weekday} {day} {}{year}", time(seconds))
}
