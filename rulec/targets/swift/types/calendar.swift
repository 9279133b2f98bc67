/// A day of the Gregorian calendar, in no time zone.
public struct CalendarDate: Hashable, Swift.Comparable, Sendable, CustomStringConvertible {
    /// Since 1970-01-01.
    public let days: Int64

    static let refusal = RuleError.input(
        what: "a date must be a day from 0001-01-01 to 9999-12-31", value: nil)

    public init(days: Int64) throws {
        guard days >= -719_162, days <= 2_932_896 else { throw Self.refusal }
        self.days = days
    }

    /// Refuses a day that the calendar does not have. January is month 1.
    public init(year: Int, month: Int, day: Int) throws {
        guard [year, month, day].allSatisfy({ $0 >= 1 && $0 <= 9999 }) else { throw Self.refusal }
        // A year counts from March here, so that a leap day is its last.
        let years: Int = month < 3 ? year - 1 : year
        let leapDays: Int = years / 4 - years / 100 + years / 400
        let months: Int = (month + 9) % 12
        let inYear: Int = (153 * months + 2) / 5 + day
        try self.init(days: Int64(365 * years + leapDays + inYear) - 719_469)
        guard calendar(days) == (year, month, day) else { throw Self.refusal }
    }

    /// Reads `2031-04-01`, and no other spelling.
    public static func parse(_ text: String) throws -> Self {
        guard let numbers = fields(text, separator: "-", widths: [4, 2, 2]) else { throw refusal }
        return try Self(year: numbers[0], month: numbers[1], day: numbers[2])
    }

    public var year: Int { calendar(days).year }
    public var month: Int { calendar(days).month }
    public var day: Int { calendar(days).day }
    public var description: String { dateText(days) }

    public static func < (lhs: Self, rhs: Self) -> Bool {
        lhs.days < rhs.days
    }
}

/// A time of day to the minute, in no time zone.
public struct TimeOfDay: Hashable, Swift.Comparable, Sendable, CustomStringConvertible {
    /// Since midnight.
    public let minutes: Int64

    /// 24:00, which comes after every other time.
    public static let endOfDay = try! TimeOfDay(minutes: 1440)

    static let refusal = RuleError.input(
        what: "a time must be a minute from 00:00 to 24:00", value: nil)

    public init(minutes: Int64) throws {
        guard minutes >= 0, minutes <= 1440 else { throw Self.refusal }
        self.minutes = minutes
    }

    /// Refuses a time that no clock shows, but for 24:00.
    public init(hour: Int, minute: Int) throws {
        guard hour >= 0, hour <= 24, minute >= 0, minute <= 59 else { throw Self.refusal }
        try self.init(minutes: Int64(60 * hour + minute))
    }

    /// Reads `09:30`, and no other spelling.
    public static func parse(_ text: String) throws -> Self {
        guard let numbers = fields(text, separator: ":", widths: [2, 2]) else { throw refusal }
        return try Self(hour: numbers[0], minute: numbers[1])
    }

    public var hour: Int { Int(minutes / 60) }
    public var minute: Int { Int(minutes % 60) }
    public var description: String { timeText(minutes) }

    public static func < (lhs: Self, rhs: Self) -> Bool {
        lhs.minutes < rhs.minutes
    }
}

/// It counts from 0000-03-01.
static func calendar(_ days: Int64) -> (year: Int, month: Int, day: Int) {
    let quarters: Int = 4 * Int(days + 719_468) + 3
    let (century, inCentury) = quarters.quotientAndRemainder(dividingBy: 146_097)
    let (year, inYear) = (inCentury | 3).quotientAndRemainder(dividingBy: 1461)
    let (month, inMonth) = (inYear / 4 * 5 + 2).quotientAndRemainder(dividingBy: 153)
    let fullYear: Int = century * 100 + year + month / 10
    let calendarMonth: Int = (month + 2) % 12 + 1
    return (fullYear, calendarMonth, inMonth / 5 + 1)
}

static func dateText(_ days: Int64) -> String {
    let (year, month, day) = calendar(days)
    return "\(padded(Int64(year), 4))-\(padded(Int64(month), 2))-\(padded(Int64(day), 2))"
}

static func timeText(_ minutes: Int64) -> String {
    "\(padded(minutes / 60, 2)):\(padded(minutes % 60, 2))"
}

/// The numbers between the separators, if each has exactly so many digits.
static func fields(_ text: String, separator: Character, widths: [Int]) -> [Int]? {
    let parts = text.split(separator: separator, omittingEmptySubsequences: false)
    let numbers = zip(parts, widths).compactMap { digitsNumber(String($0), width: $1) }
    return parts.count == widths.count && numbers.count == widths.count ? numbers.map { Int($0) } : nil
}
