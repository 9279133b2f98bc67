import Recheck.Decode.Basic
import Rulec.Check.Certificate

/-! Reads types, values, expressions, cells, trees and calls from their JSON. -/

namespace Recheck

open Rulec Json

abbrev Enums := List (String × List String)

def plainKinds : List (String × Kind) :=
  [("bool", .bool), ("string", .string), ("date", .date), ("time", .time), ("number", .number), ("rate", .rate)]

def dimensions : List String :=
  ["money", "quantity", "mass", "length", "area", "volume", "duration", "temperature", "sound"]

def orders : List (String × Cmp) := [("<", .lt), ("<=", .le), (">", .gt), (">=", .ge)]

def comparisons : List (String × Cmp) := ("=", .eq) :: orders

def operators : List (String × Op) := [("+", .add), ("-", .sub), ("*", .mul), ("min", .min), ("max", .max)]

def modes : List (String × Mode) :=
  [("down", .down), ("up", .up), ("half_up", .halfUp), ("half_down", .halfDown), ("half_even", .halfEven)]

def readName (json : Json) : Check String := do
  let name ← json.asText
  ensure (name ≠ "" ∧ !name.toList.any (· matches '#' | '@' | '<')) "names" s!"{name} cannot be a name"
  return name

def readKind (enums : Enums) (json : Json) : Check Kind := do
  let kind ← json.read "kind" asText
  if kind = "enum" then
    let name ← json.read "enum" asText
    return .enum name (← need (enums.lookup name) "types" s!"there is no enum {name}")
  if kind = "digits" then
    let width ← json.read "width" asNat
    ensure (1 ≤ width ∧ width ≤ 18) "types" "there are from 1 to 18 digits"
    return .digits width
  if kind ∈ dimensions then return .measure kind (← json.read "unit" asText)
  json.read "kind" (asOneOf plainKinds)

def readType (enums : Enums) (json : Json) : Check Ty := do
  let kind ← readKind enums json
  let tax ← json.read? "tax" (asOneOf (["incl_tax", "excl_tax"].map fun flag => (flag, flag)))
  let step ← json.read? "step" asRat
  ensure (step.all fun q => kind.numeric && 0 < q) "types" "only a numeric type has a step, and it is positive"
  ensure (tax.isNone ∨ kind matches .measure "money" _) "types" "only money has a tax flag"
  return { kind, tax, step, optional := (← json.read? "optional" asBool).getD false }

def readValue : Json → Check Value
  | .list [.text "number", q] => .num <$> q.asRat
  | .list [.text "bool", .bool b] => .ok (.bool b)
  | .list [.text "text", .text s] => .ok (.text s)
  | .list [.text "none"] => .ok .absent
  | _ => malformed "a value"

/-- Gives `build` the value, type and scale of a grid. -/
def withGrid (build : Rat → Ty → Nat → Expr) : Expr → Check Expr
  | .literal (.num grid) type scale => .ok (build grid type scale)
  | _ => fail "types" "a grid is not a literal"

/-- `a op b`, where `op` is written as in a rule. -/
def combine (op : String) (a b : Expr) : Check Expr :=
  match operators.lookup op, comparisons.lookup op, modes.lookup op with
  | some op, _, _ => .ok (.arith op a b)
  | _, some op, _ => .ok (.compare op a b)
  | _, _, some mode => withGrid (.round mode a) b
  | _, _, _ => do
    ensure (op = "/") "unreadable" s!"there is no operation {op}"
    let .literal (.num c) type _ := b | fail "types" "a divisor is not a literal"
    ensure (c.den = 1 ∧ 0 < c) "types" "a divisor is not a positive whole number"
    return .divide a c.num.toNat type

def readOperandName : Json → Check String
  | .list [.text "name", .text x] => .ok x
  | _ => malformed "a name as the operand"

def readLiteral (enums : Enums) (value type scale : Json) : Check Expr := do
  let (value, type, scale) := (← readValue value, ← readType enums type, ← scale.asNat)
  ensure (type.kind.numeric ∨ !type.kind.ordered ∨ scale = 1) "types" "a date, a time or digits have a scale"
  return .literal value type scale

/-- A remap's values are of the type `image`. `scope` has the declared types, which give a rank its enum. -/
def readExpr (enums : Enums) (scope : Scope) (image : Ty) : Json → Check Expr
  | .list [.text op, a] =>
    if op = "name" then .name <$> a.asText
    else if op = "isqrt" then .root <$> readExpr enums scope image a
    else if op = "rank" then do
      let a ← readExpr enums scope image a
      return .rank a (match (a.type scope).kind with | .enum _ values => values | _ => [])
    else malformed "an expression"
  | .list [.text op, a, b] => do
    if op = "remap" then
      let pairs ← b.asList (asPair asText asText)
      ensure (distinct (pairs.map (·.1))) "types" "a remap has a value twice"
      return .remap (← readOperandName a) (pairs.map fun (a, b) => (.text a, .text b)) image
    if op = "mod" then return .remainder (← readExpr enums scope image a) (← b.asInt).toNat
    if op = "default" then
      let fallback ← readExpr enums scope image b
      ensure (fallback matches .literal ..) "types" "a default is not a literal"
      return .orElse (← readOperandName a) fallback
    combine op (← readExpr enums scope image a) (← readExpr enums scope image b)
  | .list [.text op, a, b, c] => do
    if op = "literal" then return ← readLiteral enums a b c
    if op = "allocate" then return .allocate (← readOperandName a) (← readOperandName b) (← readOperandName c)
    if op = "convert" then return .convert (← readExpr enums scope image a) (← b.asRat) (← readType enums c)
    ensure (op = "if") "unreadable" s!"there is no operation {op}"
    return .branch (← readExpr enums scope image a) (← readExpr enums scope image b) (← readExpr enums scope image c)
  | .list [.text op, mode, a, b, grid] => do
    ensure (op = "quotient") "unreadable" s!"there is no operation {op}"
    withGrid (.quotient (← mode.asOneOf modes) (← readExpr enums scope image a) (← readExpr enums scope image b))
      (← readExpr enums scope image grid)
  | _ => malformed "an expression"

/-- `none` for a cell that accepts anything. -/
def readCell : Json → Check (Option Cell)
  | .list [.text "any"] => .ok none
  | .list [.text "in", values] => return some (.oneOf (← values.asList readValue))
  | .list [.text "not", values] => return some (.noneOf (← values.asList readValue))
  | .list [.text "bounds", limits] => return some (.bounds (← limits.asList (asPair (asOneOf orders) asRat)))
  | .list [.text "starts_with", starts] => return some (.startsWith ((← starts.asList asText).map (·.toList)))
  | _ => malformed "a cell"

def readOutCell : Json → Check OutCell
  | .list [.text "name", .text x] => .ok (.name x)
  | json => .value <$> readValue json

def readSet (json : Json) : Check IntSet := do
  let runs ← json.asList (asPair asInt asInt)
  ensure (runs.all (fun run => run.1 ≤ run.2) ∧ (runs.zip runs.tail).all fun (a, b) => a.2 < b.1)
    "unreadable" "expected sorted runs"
  return ⟨runs⟩

def readForm (json : Json) : Check Form :=
  return { terms := ((← json.asObject asInt).filter (·.2 ≠ 0)).map fun (x, c) => (x, (c : Rat)) }

def readWeights : Json → Check (List (Nat × Rat)) := asList (asPair asNat fun json => return ((← json.asInt) : Rat))

def readNode : Json → Check Node
  | .list [.text "split", .text x, set] => .split x <$> readSet set
  | .list [.text "cut", form, .int bound] => return .cut (← readForm form) bound
  | .list [.text "cases", .text x, listed] => .cases x <$> listed.asList asNat
  | .list [.text "product", .text x, .int side] => do
    ensure (side = 0 ∨ side = 1) "product" "a product has sides 0 and 1"
    return .product x (side = 1)
  | .list [.text "quotient", .text x, .int count] => .ok (.quotient x count)
  | .list [.text "root", .text x, .int count] => do
    ensure (0 ≤ count) "tree" "a root is never negative"
    return .root x count.toNat
  | .list [.text "signs", .text x, .int s, .int p, .int t, .int q] => .ok (.signs x ⟨s, p⟩ ⟨t, q⟩)
  | .list [.text "empty", .text x] => .ok (.empty x)
  | .list [.text "absurd", given, path] => return .absurd (← readWeights given) (← readWeights path)
  | .list [.text "earlier", .text x, row] => .earlier x <$> row.asNat
  | .list [.text "covered", row] => return .covered (← row.asNat) []
  | .list [.text "undecided", row, pairs] =>
    return .covered (← row.asNat) ((← pairs.asList (asPair asNat asNat)).map fun (a, b) => (min a b, max a b))
  | _ => malformed "a node of a tree"

def readTree : Json → Check Tree := asList readNode

/-! ### Calls -/

/-- What a call must hold. -/
structure Signature where
  inputs : List Decl
  lists : List (String × List Decl)

/-- Whether the value is of the input's type and in its range is for `Rule.admits` to say. -/
def readWire (d : Decl) : Json → Option Value
  | .null => some .absent
  | .bool b => some (.bool b)
  | .int n => if d.type.kind.numeric then some (.num (n * d.step)) else none
  | .text s => match d.type.kind with
    | .date => (dateOf s.toList).map fun (n : Int) => .num n
    | .time => (timeOf s.toList).map fun (n : Nat) => .num n
    | .digits width => if s.length = width then (natOf s.toList).map fun (n : Nat) => .num n else none
    | _ => some (.text s)
  | _ => none

def readRecord (decls : List Decl) (json : Json) : Check (List (String × Value)) := do
  ensure (json matches .object _) "call" "a call or an element is not an object"
  decls.mapM fun d =>
    return (d.name, ← need ((json.find? d.name).bind (readWire d)) "call" s!"a call has no value of {d.name}")

def Signature.readCall (s : Signature) (json : Json) : Check Call := do
  let inputs ← readRecord s.inputs json
  let lists ← s.lists.mapM fun (name, fields) => do
    let some (.list items) := json.find? name | fail "call" s!"a call has no list {name}"
    return (name, (← items.mapM (readRecord fields)).map (extend fun _ => .absent))
  return ⟨extend (fun _ => .absent) inputs, extend (fun _ => []) lists⟩

end Recheck
