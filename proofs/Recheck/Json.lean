/-! A JSON reader with limits. Lean's own has none on depth, and lets an object repeat a key. -/

namespace Recheck

inductive Json
  | null | bool (b : Bool) | int (n : Int) | text (s : String)
  /-- A number with a decimal point or an exponent. Nothing needs its value. -/
  | decimal
  | list (items : List Json) | object (entries : List (String × Json))
  deriving Inhabited, BEq

def maxDepth : Nat := 1000
def maxDigits : Nat := 4300

namespace Json

/-- The state is the offset of the next byte. -/
abbrev Parser := ReaderT ByteArray (EStateM String Nat)

@[inline] def peek : Parser Char := fun bytes i => .ok (if h : i < bytes.size then Char.ofUInt8 bytes[i] else '\x00') i

@[inline] def skip : Parser Unit := modify (· + 1)

def refuse {α} (why : String) : Parser α := fun bytes i =>
  .error (if i < bytes.size then s!"{why} at byte {i}" else "the JSON ends too soon") i

@[inline] def skipWhile (test : Char → Bool) : Parser Unit := do
  while test (← peek) do skip

def skipSpace : Parser Unit := skipWhile Char.isWhitespace

def expect (word : String) : Parser Unit := do
  for c in word.toList do
    if (← peek) ≠ c then refuse s!"not JSON: expected {word}"
    skip

def digits : Parser Nat := do
  let start ← get
  let mut n := 0
  while (← peek).isDigit do
    if (← get) - start ≥ maxDigits then refuse s!"a number has more than {maxDigits} digits"
    n := n * 10 + ((← peek).toNat - '0'.toNat)
    skip
  if (← get) = start then refuse "not JSON: expected a value"
  return n

def number (decimals : Bool) : Parser Json := do
  let negative := (← peek) = '-'
  if negative then skip
  let n ← if (← peek) = '0' then skip *> pure 0 else digits
  if (← peek) matches '.' | 'e' | 'E' then
    unless decimals do refuse "a number has a decimal point or an exponent"
    skipWhile fun c => c.isDigit || c matches '.' | 'e' | 'E' | '+' | '-'
    return .decimal
  return .int (if negative then -n else n)

def codeUnit : Parser Nat := do
  let mut n := 0
  for _ in [0:4] do
    let some digit := "0123456789abcdef".toList.idxOf? (← peek).toLower | refuse "not JSON: a bad escape"
    n := n * 16 + digit
    skip
  return n

/-- What follows a backslash. -/
def escape : Parser Char := do
  let c ← peek
  skip
  if c ≠ 'u' then
    let some meant := ("\"\\/bfnrt".toList.zip "\"\\/\x08\x0c\n\r\t".toList).lookup c | refuse "not JSON: a bad escape"
    return meant
  let first ← codeUnit
  if first < 0xd800 ∨ 0xe000 ≤ first then return .ofNat first
  let second ← if (← peek) = '\\' then expect "\\u" *> codeUnit else pure 0
  unless first < 0xdc00 ∧ 0xdc00 ≤ second ∧ second < 0xe000 do refuse "half of a surrogate pair"
  return .ofNat (0x10000 + (first - 0xd800) * 0x400 + (second - 0xdc00))

def plainText : Parser String := do
  let start ← get
  skipWhile fun c => c ≠ '"' && c ≠ '\\' && ' ' ≤ c
  let some s := String.fromUTF8? ((← read).extract start (← get)) | refuse "not UTF-8"
  return s

def string : Parser String := do
  if (← peek) ≠ '"' then refuse "not JSON: expected a string"
  skip
  let mut s ← plainText
  while (← peek) = '\\' do
    skip
    s := s.push (← escape) ++ (← plainText)
  if (← peek) ≠ '"' then refuse "not JSON: a control character in a string"
  skip
  return s

/-- The items between an opening bracket and `close`. -/
@[specialize] def items {α} (close : Char) (item : Parser α) : Parser (List α) := do
  skip *> skipSpace
  let mut found := []
  while (← peek) ≠ close do
    unless found.isEmpty do
      if (← peek) ≠ ',' then refuse s!"not JSON: expected , or {close}"
      skip *> skipSpace
    found := (← item) :: found
    skipSpace
  skip
  return found.reverse

def value (decimals : Bool) : Nat → Parser Json
  | 0 => refuse s!"nested more than {maxDepth} deep"
  | depth + 1 => do
    match ← peek with
    | '"' => return .text (← string)
    | '[' => return .list (← items ']' (value decimals depth))
    | '{' =>
      let entries ← items '}' do
        let key ← string
        skipSpace *> expect ":" *> skipSpace
        return (key, ← value decimals depth)
      if ((entries.map (·.1)).mergeSort (· ≤ ·)).eraseReps.length < entries.length then refuse "an object repeats a key"
      return .object entries
    | 't' => expect "true" *> pure (.bool true)
    | 'f' => expect "false" *> pure (.bool false)
    | 'n' => expect "null" *> pure .null
    | _ => number decimals

def parse (bytes : ByteArray) (decimals := false) : Except String Json :=
  let whole : Parser Json := do
    let json ← skipSpace *> value decimals maxDepth <* skipSpace
    if (← get) < bytes.size then refuse "not JSON: more follows the end"
    return json
  match whole bytes 0 with
  | .ok json _ => .ok json
  | .error why _ => .error why

end Json

end Recheck
