/// Where a rule reports the rows that fire.
pub(crate) trait Trace {
    fn push(&mut self, row: Fired);
}

impl Trace for Vec<Fired> {
    fn push(&mut self, row: Fired) {
        Vec::push(self, row);
    }
}

/// Keeps nothing, so the compiler leaves out all that only a trace needs.
pub(crate) struct Untraced;

impl Trace for Untraced {
    #[inline]
    fn push(&mut self, _: Fired) {}
}

#[inline]
pub(crate) const fn fired(table: &'static str, row: u32, label: &'static str) -> Fired {
    Fired { table, row, label }
}

#[inline]
pub(crate) fn check_range(
    value: i64,
    low: i64,
    high: i64,
    what: &'static str,
) -> Result<(), RuleError> {
    if value < low || value > high {
        let value = Some(value);
        return Err(RuleError::Input { what, value });
    }
    Ok(())
}

/// Whether the text is so many ASCII digits, of a number in the range.
#[inline]
pub(crate) fn are_digits(text: &str, width: usize, low: i64, high: i64) -> bool {
    let is_well_formed = text.len() == width && text.bytes().all(|byte| byte.is_ascii_digit());
    is_well_formed && (low..=high).contains(&digits_number(text))
}

#[inline]
pub(crate) fn digits_number(text: &str) -> i64 {
    let digits = text.bytes().map(|byte| i64::from(byte - b'0'));
    digits.fold(0, |number, digit| 10 * number + digit)
}

#[inline]
pub(crate) fn count_at_most(rising: &[i64], value: i64) -> i64 {
    rising.partition_point(|&item| item <= value) as i64
}

/// The text's number, from 1. `slots` is a hash table of those numbers, by FNV-1a, with 0 for none.
#[inline]
pub(crate) fn number_of(texts: &[&str], slots: &[u32], text: &[u8]) -> Option<i64> {
    let mix = |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let mut at = text.iter().fold(0x811c_9dc5, mix) as usize;
    loop {
        at %= slots.len();
        if texts[slots[at].checked_sub(1)? as usize].as_bytes() == text {
            return Some(i64::from(slots[at]));
        }
        at += 1;
    }
}

pub(crate) fn present<T, const N: usize>(optionals: [Option<T>; N]) -> Vec<T> {
    optionals.into_iter().flatten().collect()
}

/// All but the end of a record, which names the rule.
pub(crate) fn json_record(tag: &str, given: String, observed: String, trace: &[Fired]) -> String {
    let rows = json_array(trace, |fired| {
        let entries = [
            ("table", json_string(fired.table)),
            ("row", fired.row.to_string()),
            ("label", json_string(fired.label)),
        ];
        json_object(&entries[..3 - usize::from(fired.label.is_empty())])
    });
    let entries = [
        ("tag", json_string(tag)),
        ("in", given),
        ("observed", observed),
        ("trace", rows),
    ];
    let mut json = json_object(&entries[usize::from(tag.is_empty())..]);
    json.pop();
    json
}

pub(crate) fn json_object(entries: &[(&str, String)]) -> String {
    let mut json = String::from('{');
    for (key, value) in entries {
        json += if json.len() > 1 { "," } else { "" };
        json += &format!("{}:{value}", json_string(key));
    }
    json + "}"
}

pub(crate) fn json_array<T>(items: &[T], item_json: fn(&T) -> String) -> String {
    let mut json = String::from('[');
    for item in items {
        json += if json.len() > 1 { "," } else { "" };
        json += &item_json(item);
    }
    json + "]"
}

/// Escapes only what JSON demands, so that every target writes the same bytes.
pub(crate) fn json_string(text: &str) -> String {
    let mut json = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => {
                json.push('\\');
                json.push(character);
            }
            '\0'..='\x1f' => json += &format!("\\u{:04x}", u32::from(character)),
            _ => json.push(character),
        }
    }
    json + "\""
}

pub(crate) fn json_optional(json: Option<String>) -> String {
    json.unwrap_or_else(|| String::from("null"))
}

pub(crate) fn json_date(days: i64) -> String {
    let (year, month, day) = calendar(days);
    format!("\"{year:04}-{month:02}-{day:02}\"")
}

pub(crate) fn json_time(minutes: i64) -> String {
    format!("\"{:02}:{:02}\"", minutes / 60, minutes % 60)
}
