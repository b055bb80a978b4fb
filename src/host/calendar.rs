//! Dates and times in UTC.

use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

/// In seconds since 1970.
pub fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// The time that a source's macros give: `SOURCE_DATE_EPOCH`, or else when it was first asked for.
pub fn build_time() -> Result<u64, &'static str> {
    static START: LazyLock<u64> = LazyLock::new(now);
    match std::env::var("SOURCE_DATE_EPOCH") {
        Ok(text) => text.parse().map_err(|_| "SOURCE_DATE_EPOCH is not a number of seconds"),
        Err(_) => Ok(*START),
    }
}

/// The month and the day count from 1.
pub struct Date {
    pub year: u64,
    pub month: usize,
    pub day: u64,
}

impl Date {
    /// For a time in seconds since 1970.
    pub fn at(seconds: u64) -> Self {
        const DAYS_IN_400_YEARS: u64 = 146_097;
        let days = seconds / SECONDS_PER_DAY;
        let mut year = 1970 + days / DAYS_IN_400_YEARS * 400;
        let mut day = days % DAYS_IN_400_YEARS;
        loop {
            let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
            let lengths = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
            for (month, length) in (1..).zip(lengths) {
                if day < length {
                    return Self { year, month, day: day + 1 };
                }
                day -= length;
            }
            year += 1;
        }
    }
}

/// `Mmm dd yyyy`
pub fn date(seconds: u64) -> String {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let Date { year, month, day } = Date::at(seconds);
    format!("{} {day:2} {year}", MONTHS[month - 1])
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
