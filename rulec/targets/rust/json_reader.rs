use super::rulec_types::{Date, Time};

const MAX_DEPTH: u32 = 500;

pub enum Json {
    Null,
    Bool(bool),
    Integer(i64),
    String(String),
    Array(Vec<Json>),
    Object(Vec<(Json, Json)>),
    /// No rule takes it: missing, a fraction, an integer past 64 bits, text with a lone surrogate.
    Other,
}

/// A line that is not JSON comes as `Other`.
pub fn parse(line: &[u8]) -> Json {
    let Ok(text) = std::str::from_utf8(line) else { return Json::Other };
    let mut parser = Parser { text: text.strip_prefix('\u{feff}').unwrap_or(text), at: 0 };
    match parser.value(0) {
        Some(json) if parser.after_space().is_none() => json,
        _ => Json::Other,
    }
}

impl Json {
    /// Of equal keys the last counts.
    fn find(&self, key: &str) -> Option<&Json> {
        let Json::Object(entries) = self else { return None };
        let mut found = None;
        for (name, value) in entries {
            if name.string() == Some(key) {
                found = Some(value);
            }
        }
        found
    }

    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    pub fn get(&self, key: &str) -> &Json {
        self.find(key).unwrap_or(&Json::Other)
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Json::Object(_))
    }

    pub fn boolean(&self) -> Option<bool> {
        if let Json::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Json::Integer(value) = self { Some(*value) } else { None }
    }

    pub fn string(&self) -> Option<&str> {
        if let Json::String(value) = self { Some(value) } else { None }
    }

    pub fn objects(&self) -> Option<&[Json]> {
        match self {
            Json::Array(items) if items.iter().all(Json::is_object) => Some(items),
            _ => None,
        }
    }

    pub fn optional<'a, T>(&'a self, read: fn(&'a Json) -> Option<T>) -> Option<Option<T>> {
        if let Json::Null = self { Some(None) } else { read(self).map(Some) }
    }

    /// Days since 1970-01-01.
    pub fn date(&self) -> Option<i64> {
        Date::parse(self.string()?).ok().map(Date::days)
    }

    /// Minutes since midnight.
    pub fn time(&self) -> Option<i64> {
        Time::parse(self.string()?).ok().map(Time::minutes)
    }
}

fn hexadecimal(bytes: &[u8]) -> Option<u16> {
    let mut number = 0;
    for &byte in bytes {
        number = 16 * number + char::from(byte).to_digit(16)? as u16;
    }
    Some(number)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl Parser<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn after_space(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\t' | b'\n' | b'\r') = self.peek() {
            self.at += 1;
        }
        self.peek()
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn token(&mut self, word: &str) -> bool {
        self.after_space();
        self.eat(word)
    }

    fn value(&mut self, depth: u32) -> Option<Json> {
        match self.after_space()? {
            _ if depth > MAX_DEPTH => None,
            b'{' => self.object(depth + 1),
            b'[' => self.array(depth + 1),
            b'"' => self.string(),
            _ if self.eat("null") => Some(Json::Null),
            _ if self.eat("true") => Some(Json::Bool(true)),
            _ if self.eat("false") => Some(Json::Bool(false)),
            _ => self.number(),
        }
    }

    fn object(&mut self, depth: u32) -> Option<Json> {
        self.at += 1;
        let mut entries = Vec::new();
        while !self.token("}") {
            (entries.is_empty() || self.token(",")).then_some(())?;
            let key = self.string()?;
            self.token(":").then_some(())?;
            entries.push((key, self.value(depth)?));
        }
        Some(Json::Object(entries))
    }

    fn array(&mut self, depth: u32) -> Option<Json> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.token("]") {
            (items.is_empty() || self.token(",")).then_some(())?;
            items.push(self.value(depth)?);
        }
        Some(Json::Array(items))
    }

    fn number(&mut self) -> Option<Json> {
        let start = self.at;
        self.eat("-");
        if !self.eat("0") {
            self.skip_digits()?;
        }
        if self.eat(".") {
            self.skip_digits()?;
        }
        if self.eat("e") || self.eat("E") {
            let _ = self.eat("+") || self.eat("-");
            self.skip_digits()?;
        }
        Some(self.text[start..self.at].parse().map_or(Json::Other, Json::Integer))
    }

    fn skip_digits(&mut self) -> Option<()> {
        let start = self.at;
        while let Some(b'0'..=b'9') = self.peek() {
            self.at += 1;
        }
        (self.at > start).then_some(())
    }

    fn string(&mut self) -> Option<Json> {
        self.token("\"").then_some(())?;
        let mut units: Vec<u16> = Vec::new(); // UTF-16, since that is what \u escapes spell
        while !self.eat("\"") {
            let character = self.text[self.at..].chars().next().filter(|&c| c >= ' ')?;
            self.at += character.len_utf8();
            if character == '\\' {
                units.push(self.escape()?);
            } else {
                units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
            }
        }
        Some(String::from_utf16(&units).map_or(Json::Other, Json::String))
    }

    fn escape(&mut self) -> Option<u16> {
        let letter = self.peek()?;
        self.at += 1;
        Some(match letter {
            b'"' | b'\\' | b'/' => u16::from(letter),
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'f' => 12,
            b'r' => 13,
            b'u' => {
                self.at += 4;
                hexadecimal(self.text.as_bytes().get(self.at - 4..self.at)?)?
            }
            _ => return None,
        })
    }
}
