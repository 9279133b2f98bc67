/// The number, if the text is exactly so many ASCII digits.
@inline(__always)
static func digitsNumber(_ text: String, width: Int) -> Int64? {
    guard text.utf8.count == width else { return nil }
    var number: Int64 = 0
    for byte in text.utf8 {
        let digit = byte &- UInt8(ascii: "0")
        guard digit <= 9 else { return nil }
        number = number &* 10 &+ Int64(digit)
    }
    return number
}

@inline(__always)
static func digitsNumber(_ text: String) -> Int64 {
    digitsNumber(text, width: text.utf8.count)!
}

@inline(__always)
static func areDigits(_ text: String, _ width: Int, _ low: Int64, _ high: Int64) -> Bool {
    guard let number = digitsNumber(text, width: width) else { return false }
    return number >= low && number <= high
}

static func padded(_ number: Int64, _ width: Int) -> String {
    let digits = String(number)
    return String(repeating: "0", count: Swift.max(width - digits.utf8.count, 0)) + digits
}

static func present<Item>(_ optionals: [Item?]) -> [Item] {
    optionals.compactMap { $0 }
}

/// Hides a constant from the compiler, which would warn of a test that always goes one way.
static func opaque<Value>(_ value: Value) -> Value {
    value
}

/// Reads a long table, which is kept as text since swiftc takes minutes over an array literal.
static func parseIntegers(_ text: String) -> [Int64] {
    text.utf8.split { $0 <= UInt8(ascii: " ") }.map { Int64(String(decoding: $0, as: UTF8.self))! }
}

@inline(__always)
static func countAtMost(_ rising: [Int64], _ value: Int64) -> Int64 {
    var (low, size) = (0, rising.count)
    while size > 1 {
        let half = size / 2
        low = rising[low &+ half] <= value ? low &+ half : low
        size &-= half
    }
    return Int64(rising[low] <= value ? low &+ 1 : low)
}

/// Numbers texts from 1, in a hash table of their bytes. A search allocates nothing.
final class TextIndex: Sendable {
    private let bytes: [UInt8]
    /// Where each text ends in `bytes`, after a 0.
    private let ends: [Int]
    /// A text's number is in the first free slot from its hash on. Over half are 0.
    private let slots: [Int32]
    /// Those that occur, from the longest.
    private let lengths: [Int]

    init(_ texts: [ArraySlice<UInt8>]) {
        var size = 2
        while size <= 2 * texts.count {
            size *= 2
        }
        var slots = [Int32](repeating: 0, count: size)
        var ends = [0]
        for text in texts {
            var at = text.withUnsafeBufferPointer(Self.hash)
            while slots[at & (size - 1)] != 0 {
                at += 1
            }
            slots[at & (size - 1)] = Int32(ends.count)
            ends.append(ends[ends.count - 1] + text.count)
        }
        (self.slots, self.ends) = (slots, ends)
        bytes = Array(texts.joined())
        lengths = Set(texts.map(\.count)).sorted(by: >)
    }

    /// 0 if it is not among them.
    func number(of text: String) -> Int64 {
        var text = text
        return text.withUTF8(search)
    }

    /// That of the longest with which the text starts, or 0.
    func number(starting text: String) -> Int64 {
        var text = text
        return text.withUTF8 { all in
            for length in lengths where length <= all.count {
                let number = search(UnsafeBufferPointer(rebasing: all[..<length]))
                if number != 0 { return number }
            }
            return 0
        }
    }

    private func search(_ text: UnsafeBufferPointer<UInt8>) -> Int64 {
        var at = Self.hash(text)
        while true {
            let number = Int(slots[at & (slots.count - 1)])
            if number == 0 || isText(number, text) { return Int64(number) }
            at += 1
        }
    }

    private func isText(_ number: Int, _ text: UnsafeBufferPointer<UInt8>) -> Bool {
        let start = ends[number - 1]
        return ends[number] - start == text.count && text.indices.allSatisfy { bytes[start + $0] == text[$0] }
    }

    /// FNV-1a, less two bits so that it fits any Int.
    private static func hash(_ text: UnsafeBufferPointer<UInt8>) -> Int {
        var hash: UInt32 = 0x811C_9DC5
        for byte in text {
            hash = (hash ^ UInt32(byte)) &* 0x0100_0193
        }
        return Int(hash & 0x3FFF_FFFF)
    }
}

/// `ending` names the rule, and closes the line.
static func record(
    tag: String, given: [(String, String)], observed: [(String, String)], trace: [Fired],
    ending: String
) -> String {
    var rows: [String] = []
    for fired in trace {
        var row = [("table", quoted(fired.table)), ("row", String(fired.row))]
        if !fired.label.isEmpty {
            row.append(("label", quoted(fired.label)))
        }
        rows.append(object(row))
    }
    var line = [("in", object(given)), ("observed", object(observed)), ("trace", array(rows))]
    if !tag.isEmpty {
        line.insert(("tag", quoted(tag)), at: 0)
    }
    return String(object(line).dropLast()) + ending
}

static func object(_ members: [(String, String)]) -> String {
    let written = members.map { name, value in "\(quoted(name)):\(value)" }
    return "{\(written.joined(separator: ","))}"
}

static func array(_ items: [String]) -> String {
    "[\(items.joined(separator: ","))]"
}

static func json(_ number: Int64?) -> String {
    number?.description ?? "null"
}

static func json(_ truth: Bool?) -> String {
    truth?.description ?? "null"
}

static func json(_ text: String?) -> String {
    text.map(quoted) ?? "null"
}

static func json(days: Int64?) -> String {
    json(days.map(dateText))
}

static func json(minutes: Int64?) -> String {
    json(minutes.map(timeText))
}

/// Escapes only what JSON demands, so that every target writes the same bytes.
static func quoted(_ text: String) -> String {
    var written = "\""
    for scalar in text.unicodeScalars {
        if scalar.value < 0x20 {
            written += scalar.value < 0x10 ? "\\u000" : "\\u00"
            written += String(scalar.value, radix: 16)
        } else {
            written += scalar == "\"" || scalar == "\\" ? "\\" : ""
            written.unicodeScalars.append(scalar)
        }
    }
    return written + "\""
}
