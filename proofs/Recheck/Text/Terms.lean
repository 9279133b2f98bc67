import Recheck.Decode.Terms
import Recheck.Text.Tokens

/-! Types, literals, ranges, cells and expressions, from a rule's tokens. -/

namespace Recheck.Text

open Rulec

def unexpected {α} (wanted : String) : Check α := fail "text" s!"expected {wanted}"

/-! ### Units -/

/-- The size of each unit of a dimension, in one of them. -/
def unitSizes : List (String × List (String × Rat)) := [
  ("mass", [("g", 1), ("mg", 0.001), ("kg", 1000), ("t", 1000000), ("oz", 28.349523125), ("lb", 453.59237)]),
  ("length", [("cm", 1), ("mm", 0.1), ("m", 100), ("km", 100000), ("in", 2.54), ("ft", 30.48),
    ("yd", 91.44), ("mi", 160934.4)]),
  ("area", [("m2", 1), ("mm2", 0.000001), ("cm2", 0.0001), ("a", 100), ("ha", 10000),
    ("km2", 1000000), ("坪", 400 / 121),
    ("in2", 0.00064516), ("ft2", 0.09290304), ("yd2", 0.83612736), ("mi2", 2589988.110336), ("ac", 4046.8564224)]),
  ("volume", [("L", 1), ("mm3", 0.000001), ("cm3", 0.001), ("mL", 0.001), ("m3", 1000), ("kL", 1000)]),
  ("duration", [("s", 1), ("ms", 0.001), ("min", 60), ("h", 3600), ("d", 86400), ("w", 604800)]),
  ("temperature", [("℃", 1), ("℉", 5 / 9)]),
  ("sound", [("dB", 1)])]

structure UnitOf where
  kind : Kind
  /-- Units convert if this is the same: their dimension or currency. -/
  family : String
  size : Rat := 1
  zero : Rat := 0

def unitOf : String → Check UnitOf
  | "" => .ok { kind := .number, family := "number" }
  | "%" | "％" => .ok { kind := .rate, family := "rate", size := 0.01 }
  | "円" | "JPY" => .ok { kind := .measure "money" "円", family := "JPY" }
  | "銭" => .ok { kind := .measure "money" "銭", family := "JPY", size := 0.01 }
  | unit =>
    let (code, suffix) := unit.toList.span Char.isUpper
    if code.length = 3 ∧ (suffix = [] ∨ suffix = ['c']) then
      .ok { kind := .measure "money" unit, family := .ofList code, size := if suffix = [] then 1 else 0.01 }
    else need (unitSizes.findSome? fun (family, units) => (units.lookup unit).map fun size =>
      { kind := .measure family unit, family, size, zero := if unit = "℉" then 32 else 0 })
        "text" s!"there is no unit {unit}"

/-- A number or date, in the unit of `kind`. -/
def readAmount (kind : Kind) : Token → Check Rat
  | .date days => if kind = .date then .ok days else unexpected "no date"
  | .number q _ unit => do
    if kind matches .number && unit.isEmpty then return q
    let source ← unitOf unit
    let target ← match kind with
      | .measure _ unit => unitOf unit
      | .number => unitOf ""
      | .rate => pure { kind, family := "rate" }
      | _ => unexpected "no number"
    ensure (source.family = target.family) "text" s!"{unit} is not a unit of its column"
    return (q - source.zero) * source.size / target.size + target.zero
  | _ => unexpected "a number or a date"

/-! ### Types and ranges -/

def prefectures : List (String × String) :=
  let names := "北海道 青森県 岩手県 宮城県 秋田県 山形県 福島県 茨城県 栃木県 群馬県 埼玉県 千葉県 東京都 神奈川県 新潟県 富山県 \
    石川県 福井県 山梨県 長野県 岐阜県 静岡県 愛知県 三重県 滋賀県 京都府 大阪府 兵庫県 奈良県 和歌山県 鳥取県 島根県 \
    岡山県 広島県 山口県 徳島県 香川県 愛媛県 高知県 福岡県 佐賀県 長崎県 熊本県 大分県 宮崎県 鹿児島県 沖縄県"
  let ascii := "Hokkaido Aomori Iwate Miyagi Akita Yamagata Fukushima Ibaraki Tochigi Gunma Saitama Chiba Tokyo \
    Kanagawa Niigata Toyama Ishikawa Fukui Yamanashi Nagano Gifu Shizuoka Aichi Mie Shiga Kyoto Osaka Hyogo Nara \
    Wakayama Tottori Shimane Okayama Hiroshima Yamaguchi Tokushima Kagawa Ehime Kochi Fukuoka Saga Nagasaki \
    Kumamoto Oita Miyazaki Kagoshima Okinawa"
  (names.splitOn " ").zip (ascii.splitOn " ")

/-- A name, and what follows it and its alias. -/
def splitName : List Token → Check (String × List Token)
  | .word x :: .symbol "(" :: _ :: .symbol ")" :: rest | .word x :: rest | .string x :: rest => .ok (x, rest)
  | _ => unexpected "a name"

def splitBase (enums : Enums) : List Token → Check (Ty × List Token)
  | .word "rate" :: .symbol "[" :: .word "step" :: step :: .symbol "]" :: rest =>
    return ({ kind := .rate, step := ← readAmount .rate step }, rest)
  | .word _ :: .symbol "[" :: .word unit :: .symbol "]" :: rest => return ({ kind := (← unitOf unit).kind }, rest)
  | .word _ :: .symbol "[" :: .word unit :: .symbol "," :: .word tax :: .symbol "]" :: rest =>
    return ({ kind := (← unitOf unit).kind, tax }, rest)
  | .word "money" :: rest => .ok ({ kind := .measure "money" "円" }, rest)
  | .word x :: rest =>
    return ({ kind := ← need (plainKinds.lookup x <|> (enums.lookup x).map (.enum x)) "text" s!"there is no type {x}" },
      rest)
  | _ => unexpected "a type"

/-- `name : type`, and what follows. -/
def splitTyped (enums : Enums) (tokens : List Token) : Check (String × Ty × List Token) := do
  let (name, .symbol ":" :: rest) ← splitName tokens | unexpected "a colon"
  match ← splitBase enums rest with
  | (type, .symbol "?" :: rest) => return (name, { type with optional := true }, rest)
  | (type, rest) => return (name, type, rest)

def readLimits (kind : Kind) : List Token → Check (List (Cmp × Rat))
  | [] => .ok []
  | .symbol op :: limit :: rest =>
    return (← need (orders.lookup op) "text" "expected a comparison", ← readAmount kind limit) ::
      (← readLimits kind rest)
  | _ => unexpected "a comparison"

/-- The least and greatest multiples of `step` between `low` and `high` that pass the limits. -/
def narrowRange (step low high : Rat) (limits : List (Cmp × Rat)) : Rat × Rat :=
  let (a, b) := limits.foldl (init := ((low / step).ceil, (high / step).floor)) fun (a, b) (op, q) => match op with
    | .gt => (max a ((q / step).floor + 1), b)
    | .ge => (max a (q / step).ceil, b)
    | .lt => (a, min b ((q / step).ceil - 1))
    | _ => (a, min b (q / step).floor)
  (a * step, b * step)

/-! ### Cells -/

structure Names where
  enums : Enums
  groups : List (String × List String)
  /-- The certificate's. Each is compared with the text where it is declared. -/
  types : List (String × Ty)

def Names.type (names : Names) (x : String) : Check Ty :=
  need (names.types.lookup x) "text" s!"the certificate has no {x}"

def enumValue (kind : Kind) (word : String) : Option Value :=
  match kind with
  | .enum name values =>
    let spellings := match name with
      | "都道府県" | "jp_prefecture" => word :: (prefectures.filter fun (a, b) => a = word || b = word).flatMap
        fun (a, b) => [a, b]
      | _ => [word]
    (spellings.find? (· ∈ values)).map .text
  | _ => none

def readLiteral (kind : Kind) : Token → Check Value
  | .word "none" => .ok .absent
  | .word "true" => .ok (.bool true)
  | .word "false" => .ok (.bool false)
  | .word w => need (enumValue kind w) "text" s!"{w} is not a value of its column"
  | .string s => .ok (.text s)
  | token => .num <$> readAmount kind token

def commaSeparated (tokens : List Token) : Check (List Token) :=
  (splitAt (.symbol ",") tokens).mapM fun | [token] => .ok token | _ => unexpected "a list with commas"

def readWords (tokens : List Token) : Check (List String) := do
  (← commaSeparated tokens).mapM fun | .word w => .ok w | _ => unexpected "a word"

def readMembers (names : Names) (kind : Kind) (tokens : List Token) : Check (List Value) := do
  (← commaSeparated tokens).flatMapM fun
    | .word w => match enumValue kind w, names.groups.lookup w with
      | none, some members => members.mapM (readLiteral kind <| .word ·)
      | _, _ => return [← readLiteral kind (.word w)]
    | token => return [← readLiteral kind token]

/-- `none` for `-`. -/
def readCell (names : Names) (kind : Kind) : List Token → Check (Option Cell)
  | [.symbol "-"] => .ok none
  | .word "not" :: .symbol ":" :: rest | .word "not" :: rest => return some (.noneOf (← readMembers names kind rest))
  | .word "starts_with" :: .symbol ":" :: rest | .word "starts_with" :: rest => do
    let starts ← (← commaSeparated rest).mapM fun | .string s => .ok s.toList | _ => unexpected "a string"
    return some (.startsWith starts)
  | tokens@(.symbol _ :: _) => return some (.bounds (← readLimits kind tokens))
  | tokens => return some (.oneOf (← readMembers names kind tokens))

def sameMembers {α} [BEq α] (a b : List α) : Bool := a == b || (a.all b.contains && b.all a.contains)

def sameCell : Cell → Cell → Bool
  | .oneOf a, .oneOf b | .noneOf a, .noneOf b => sameMembers a b
  | .bounds a, .bounds b => sameMembers a b
  | .startsWith a, .startsWith b => sameMembers a b
  | _, _ => false

/-! ### Expressions. `word` says what a bare word means. -/

def literalExpr : Token → Check Expr
  | .number q decimals unit => do
    let { kind, size, .. } ← unitOf unit
    return if kind = .rate then .literal (.num (q * size)) { kind } (100 * 10 ^ decimals)
      else .literal (.num q) { kind } 1
  | .date days => .ok (.literal (.num days) { kind := .date } 1)
  | .string s => .ok (.literal (.text s) { kind := .string } 1)
  | _ => unexpected "an expression"

def callExpr : String → List Expr → Check Expr
  | "allocate", [.name t, .name c, .name s] => .ok (.allocate t c s)
  | f, [a, b] => (combine f a b).mapError ({ · with check := "text" })
  | f, _ => unexpected s!"other arguments of {f}"

def binding (op : String) : Nat :=
  if op ∈ ["*", "/"] then 3 else if op ∈ ["+", "-"] then 2 else if (comparisons.lookup op).isSome then 1 else 0

/-- An expression whose operators bind tighter than `level`, and what follows it. -/
def splitExpr (word : String → Expr) : (depth level : Nat) → List Token → Check (Expr × List Token)
  | 0, _, _ => unexpected "a shallower expression"
  | depth + 1, level, tokens => do
    let bracketed (tokens : List Token) : Check (List Expr × List Token) := do
      let mut items := []
      let mut rest := Token.symbol "," :: tokens
      while rest.head? == some (.symbol ",") do
        let (item, more) ← splitExpr word depth 0 rest.tail
        (items, rest) := (items ++ [item], more)
      ensure (rest.head? == some (.symbol ")")) "text" "expected a closing bracket"
      return (items, rest.tail)
    let mut (left, rest) ← match tokens with
      | .symbol "(" :: rest => do
        let ([inner], rest) ← bracketed rest | unexpected "one expression"
        pure (inner, rest)
      | .word f :: .symbol "(" :: rest => do
        let (arguments, rest) ← bracketed rest
        pure (← callExpr f arguments, rest)
      | .word "true" :: rest => pure (.literal (.bool true) { kind := .bool } 1, rest)
      | .word "false" :: rest => pure (.literal (.bool false) { kind := .bool } 1, rest)
      | .word w :: rest => pure (word w, rest)
      | token :: rest => do pure (← literalExpr token, rest)
      | [] => unexpected "an expression"
    repeat
      let .symbol op :: more := rest | break
      if binding op ≤ level then break
      let (right, more) ← splitExpr word depth (binding op) more
      (left, rest) := (← callExpr op [left, right], more)
    return (left, rest)

def readExpr (tokens : List Token) (word : String → Expr := .name) : Check Expr := do
  let (e, []) ← splitExpr word maxDepth 0 tokens | unexpected "the end of an expression"
  return e

end Recheck.Text
