/// A day of the Gregorian calendar, in no time zone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(i64);

const NO_DATE: RuleError = refused("a date must be a day from 0001-01-01 to 9999-12-31");

impl Date {
    /// Refuses a day that the calendar does not have. January is month 1.
    pub fn new(year: i32, month: u32, day: u32) -> Result<Self, RuleError> {
        // A year counts from March here, so that a leap day is its last.
        let years = i64::from(year) - i64::from(month < 3);
        let march = 365 * years + years / 4 - years / 100 + years / 400 - 719_468;
        let months = (i64::from(month) + 9) % 12;
        let date = Self::from_days(march + (153 * months + 2) / 5 + i64::from(day) - 1)?;
        if calendar(date.0) != (i128::from(year), month, day) {
            return Err(NO_DATE);
        }
        Ok(date)
    }

    /// Reads `2031-04-01`, and no other spelling.
    pub fn parse(text: &str) -> Result<Self, RuleError> {
        let [year, month, day] = fields(text, '-', [4, 2, 2]).ok_or(NO_DATE)?;
        Self::new(year as i32, month, day)
    }

    /// The day so many days after 1970-01-01.
    pub fn from_days(days: i64) -> Result<Self, RuleError> {
        match days {
            -719_162..=2_932_896 => Ok(Self(days)),
            _ => Err(NO_DATE),
        }
    }

    /// Days since 1970-01-01.
    pub const fn days(self) -> i64 {
        self.0
    }

    /// From 1 to 9999.
    pub fn year(self) -> i32 {
        calendar(self.0).0 as i32
    }

    /// From 1 to 12.
    pub fn month(self) -> u32 {
        calendar(self.0).1
    }

    /// From 1 to 31.
    pub fn day(self) -> u32 {
        calendar(self.0).2
    }
}

/// The year, month and day. It counts in 400-year cycles from 0000-03-01.
fn calendar(days: i64) -> (i128, u32, u32) {
    let days = i128::from(days) + 719_468;
    let (cycle, day) = (days.div_euclid(146_097), days.rem_euclid(146_097) as u32);
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let year = 400 * cycle + i128::from(year + month / 10);
    (year, (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1)
}

impl Display for Date {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(json_date(self.0).trim_matches('"'))
    }
}

impl fmt::Debug for Date {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Date({self})")
    }
}

impl FromStr for Date {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        Self::parse(text)
    }
}

/// A time of day to the minute, in no time zone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

const NO_TIME: RuleError = refused("a time must be a minute from 00:00 to 24:00");

impl Time {
    /// 24:00, which comes after every other time.
    pub const END_OF_DAY: Self = Self(1440);

    /// Refuses a time that no clock shows, but for 24:00.
    pub fn new(hour: u32, minute: u32) -> Result<Self, RuleError> {
        if minute > 59 {
            return Err(NO_TIME);
        }
        Self::from_minutes(60 * i64::from(hour) + i64::from(minute))
    }

    /// Reads `09:30`, and no other spelling.
    pub fn parse(text: &str) -> Result<Self, RuleError> {
        let [hour, minute] = fields(text, ':', [2, 2]).ok_or(NO_TIME)?;
        Self::new(hour, minute)
    }

    /// The time so many minutes after midnight.
    pub fn from_minutes(minutes: i64) -> Result<Self, RuleError> {
        match minutes {
            0..=1440 => Ok(Self(minutes)),
            _ => Err(NO_TIME),
        }
    }

    /// Minutes since midnight.
    pub const fn minutes(self) -> i64 {
        self.0
    }

    /// From 0 to 24.
    pub const fn hour(self) -> u32 {
        self.0 as u32 / 60
    }

    /// From 0 to 59.
    pub const fn minute(self) -> u32 {
        self.0 as u32 % 60
    }
}

impl Display for Time {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(json_time(self.0).trim_matches('"'))
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Time({self})")
    }
}

impl FromStr for Time {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        Self::parse(text)
    }
}

/// The numbers between the separators, if each has exactly so many digits.
fn fields<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[u32; N]> {
    let (mut parts, mut numbers) = (text.split(separator), [0; N]);
    for (number, width) in numbers.iter_mut().zip(widths) {
        let part = parts.next().filter(|part| part.len() == width)?;
        for character in part.chars() {
            *number = 10 * *number + character.to_digit(10)?;
        }
    }
    parts.next().is_none().then_some(numbers)
}
