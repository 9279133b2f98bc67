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

/-- Short lists are quicker to compare in pairs than to sort. -/
def distinct (names : List String) : Bool :=
  if names.length < 16 then names.Nodup else (names.mergeSort (· ≤ ·)).eraseReps.length = names.length

namespace Json

/-- The state is the offset of the next byte. -/
abbrev Parser := ReaderT ByteArray (EStateM String Nat)

@[inline] def peek : Parser Char := fun bytes i => .ok (if h : i < bytes.size then Char.ofUInt8 bytes[i] else '\x00') i

@[inline] def skip : Parser Unit := modify (· + 1)

def refuse {α} (why : String) : Parser α := fun bytes i =>
  .error (if i < bytes.size then s!"{why} at byte {i}" else "the JSON ends too soon") i

/-- The offset of the first byte from `i` that fails the test. -/
@[specialize] def scan (test : Char → Bool) (bytes : @& ByteArray) (i : Nat) : Nat :=
  if h : i < bytes.size then if test (.ofUInt8 bytes[i]) then scan test bytes (i + 1) else i else i

@[inline] def skipWhile (test : Char → Bool) : Parser Unit := fun bytes i => .ok () (scan test bytes i)

@[inline] def skipSpace : Parser Unit := skipWhile Char.isWhitespace

def expect (word : String) : Parser Unit := do
  for c in word.toList do
    if (← peek) ≠ c then refuse s!"not JSON: expected {word}"
    skip

@[inline] def digits : Parser Nat := do
  let start ← get
  skipWhile Char.isDigit
  let stop ← get
  if stop = start then refuse "not JSON: expected a value"
  else if maxDigits < stop - start then refuse s!"a number has more than {maxDigits} digits"
  else return (← read).foldl (fun n byte => n * 10 + (byte.toNat - '0'.toNat)) 0 start stop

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

@[inline] def plainText : Parser String := do
  let start ← get
  skipWhile fun c => c ≠ '"' && c ≠ '\\' && ' ' ≤ c
  let some s := String.fromUTF8? ((← read).extract start (← get)) | refuse "not UTF-8"
  return s

def string : Parser String := do
  if (← peek) ≠ '"' then refuse "not JSON: expected a string"
  skip
  let mut s ← plainText
  if (← peek) = '"' then return ← skip *> pure s
  while (← peek) = '\\' do
    skip
    s := s.push (← escape) ++ (← plainText)
  if (← peek) ≠ '"' then refuse "not JSON: a control character in a string"
  skip
  return s

/-- The items from an opening bracket or a comma to `close`. There are fewer than `limit`. -/
@[specialize] def itemsFrom {α} (close : Char) (item : Parser α) (found : List α) : (limit : Nat) → Parser (List α)
  | 0 => refuse "not JSON"
  | limit + 1 => do
    skip
    skipSpace
    if found.isEmpty && (← peek) = close then skip; return []
    let found := (← item) :: found
    skipSpace
    if (← peek) = ',' then itemsFrom close item found limit
    else if (← peek) = close then skip; return found.reverse
    else refuse s!"not JSON: expected , or {close}"

@[inline] def items {α} (close : Char) (item : Parser α) : Parser (List α) := do itemsFrom close item [] (← read).size

def value (decimals : Bool) : Nat → Parser Json
  | 0 => refuse s!"nested more than {maxDepth} deep"
  | depth + 1 => do
    match ← peek with
    | '"' => return .text (← string)
    | '[' => return .list (← items ']' (value decimals depth))
    | '{' =>
      let entries ← items '}' do
        let key ← string
        skipSpace
        if (← peek) ≠ ':' then refuse "not JSON: expected :"
        skip
        skipSpace
        return (key, ← value decimals depth)
      unless distinct (entries.map (·.1)) do refuse "an object repeats a key"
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
