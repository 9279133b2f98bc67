import Recheck.Decode.Basic

/-! A rule's text as tokens, in sections. -/

namespace Recheck.Text

inductive Token
  | word (s : String) | symbol (s : String) | string (s : String) | date (days : Int)
  | number (q : Rat) (decimals : Nat) (unit : String)
  deriving BEq, Inhabited

def variants : List (Char × String) :=
  [('→', "->"), ('・', ","), ('、', ","), ('，', ","), ('≦', "<="), ('≧', ">="), ('＜', "<"), ('＞', ">"),
    ('×', "*"), ('÷', "/"), ('−', "-"), ('＋', "+"), ('？', "?")]

def isSpace (c : Char) : Bool :=
  c matches ' ' | '\t' | '\r' | '\x0b' | '\x0c' | '\x85' | '\xa0' | '\u1680' | '\u2028' |
    '\u2029' | '\u202f' | '\u205f' | '\u3000'
    || ('\u2000' ≤ c && c ≤ '\u200a')

def isDelimiter (c : Char) : Bool :=
  isSpace c || c matches '#' | '"' | '<' | '>' | '=' | '+' | '-' | '*' | '/' | '|' | ',' |
    ':' | '(' | ')' | '[' | ']' | '?' | '@' | '.'
    || ('\x7f' < c && c ≠ '＋' && c ≠ '？' && (variants.lookup c).isSome)

def narrow (c : Char) : Char := if '０' ≤ c ∧ c ≤ '９' then .ofNat (c.toNat - 0xfee0) else c

def isDigit (c : Char) : Bool := (narrow c).isDigit

def startsWord (c : Char) : Bool := !isDelimiter c && !isDigit c && c ≠ '＋' && c ≠ '？'

def digitRun (chars : List Char) : List Char × List Char :=
  let (run, rest) := chars.span fun c => isDigit c || c = '_'
  ((run.filter isDigit).map narrow, rest)

def number (sign : Int) (chars : List Char) : Token × List Char :=
  let (whole, rest) := digitRun chars
  let (fraction, rest) := match rest with
    | '.' :: more => if more.head?.any isDigit then digitRun more else ([], rest)
    | _ => ([], rest)
  let (zeros, rest) := match rest with
    | '万' :: more => (4, more)
    | '億' :: more => (8, more)
    | '兆' :: more => (12, more)
    | _ => (0, rest)
  let (unit, rest) := rest.span fun c =>
    (narrow c).isAlphanum || c matches '円' | '銭' | '坪' | '℃' | '℉' | '%' | '％'
  match natOf (whole ++ fraction) with
  | some n =>
    let digits : Int := sign * n * 10 ^ zeros
    let q : Rat := if fraction.isEmpty then digits else mkRat digits (10 ^ fraction.length)
    (.number q fraction.length (.ofList (unit.map narrow)), rest)
  | none => (.symbol "a number that is too long", rest)

/-- A word, with those that a `:` joins to it. -/
def word (found : String) : List Char → Token × List Char
  | ':' :: c :: rest =>
    if found = "sha256" || (found ≠ "not" && startsWord c) then word (found.push ':' |>.push c) rest
    else (.word found, ':' :: c :: rest)
  | c :: rest => if isDelimiter c then (.word found, c :: rest) else word (found.push c) rest
  | [] => (.word found, [])

def token (c : Char) (rest : List Char) : Token × List Char :=
  if isDigit c then
    match dateOf ((c :: rest.take 9).map narrow) with
    | some days => (.date days, rest.drop 9)
    | none => number 1 (c :: rest)
  else if c matches '-' | '−' && rest.head?.any isDigit then number (-1) rest
  else if startsWord c then word c.toString rest
  else match c, rest with
    | '"', _ => let (text, rest) := rest.span (· ≠ '"'); (.string (.ofList text), rest.tail)
    | '|', _ => (.symbol "|", rest)
    | '-', '>' :: rest => (.symbol "->", rest)
    | '<', '=' :: rest => (.symbol "<=", rest)
    | '>', '=' :: rest => (.symbol ">=", rest)
    | _, _ => (.symbol ((variants.lookup c).getD c.toString), rest)

/-- The tokens of a line, up to its comment or citation. A citation with other things in it stays, and so
fails to be read. -/
def tokenize (line : String) : List Token := Id.run do
  let mut found := []
  let mut chars := line.toList
  repeat
    let c :: rest := chars.dropWhile isSpace | break
    if c = '#' then break
    let (next, rest) := token c rest
    found := next :: found
    chars := rest
  let (before, citation) := found.reverse.span (· != .symbol "@")
  return if citation.tail.all fun t => t == .symbol "," || !(t matches .symbol _) then before else found.reverse

structure Line where
  number : Nat
  tokens : List Token

structure Section where
  line : Nat
  keyword : String
  /-- The rest of its first line. -/
  head : List Token
  body : List Line

def keywords : List String :=
  ["rule", "description", "import", "source", "shape", "enum", "group", "inputs", "elements",
    "outputs", "constraint", "derive",
    "define", "result", "table", "clause", "apply", "count", "sum", "fold", "machine",
      "scenario", "sequence", "examples"]

/-- A keyword that is followed by a symbol is a name or a label. -/
def Line.keyword? (line : Line) : Option String :=
  match line.tokens with
  | .word _ :: .symbol _ :: _ => none
  | .word w :: _ => keywords.find? (· = w)
  | _ => none

def sections (lines : List String) : Rulec.Check (List Section) := do
  let lines := (lines.zipIdx.map fun (text, i) => Line.mk (i + 1) (tokenize text)).filter (!·.tokens.isEmpty)
  (lines.splitBy fun _ next => next.keyword?.isNone).mapM fun group => do
    let first := group.headD ⟨0, []⟩
    let keyword ← Rulec.need first.keyword? "text" s!"line {first.number} starts no section"
    return ⟨first.number, keyword, first.tokens.tail, group.tail⟩

def splitAt (separator : Token) (tokens : List Token) : List (List Token) :=
  tokens.reverse.foldl (init := [[]]) fun parts token => match token == separator, parts with
    | false, part :: later => (token :: part) :: later
    | _, _ => [] :: parts

end Recheck.Text
