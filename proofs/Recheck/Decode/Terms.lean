import Recheck.Decode.Basic
import Rulec.Check.Certificate

/-! Reads types, values, expressions, cells, trees and calls from their JSON. -/

namespace Recheck

open Rulec Json

abbrev Enums := List (String × List String)

def plainKinds : List (String × Kind) :=
  [("bool", .bool), ("string", .string), ("date", .date), ("number", .number), ("rate", .rate)]

def dimensions : List String := ["money", "mass", "length", "area", "volume", "duration", "temperature", "sound"]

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
  if kind ∈ dimensions then return .measure kind (← json.read "unit" asText)
  json.read "kind" (asOneOf plainKinds)

def readType (enums : Enums) (json : Json) : Check Ty := do
  let kind ← readKind enums json
  let tax ← json.read? "tax" (asOneOf (["incl_tax", "excl_tax"].map fun flag => (flag, flag)))
  let step ← json.read? "step" asRat
  ensure (step.all fun q => kind = .rate && 0 < q) "types" "only a rate has a step, and it is positive"
  ensure (tax.isNone ∨ kind matches .measure "money" _) "types" "only money has a tax flag"
  return { kind, tax, step, optional := (← json.read? "optional" asBool).getD false }

def readValue : Json → Check Value
  | .list [.text "number", q] => .num <$> q.asRat
  | .list [.text "bool", .bool b] => .ok (.bool b)
  | .list [.text "text", .text s] => .ok (.text s)
  | .list [.text "none"] => .ok .absent
  | _ => malformed "a value"

/-- `a op b`, where `op` is written as in a rule. -/
def combine (op : String) (a b : Expr) : Check Expr :=
  match operators.lookup op, comparisons.lookup op, modes.lookup op, b with
  | some op, _, _, _ => .ok (.arith op a b)
  | _, some op, _, _ => .ok (.compare op a b)
  | _, _, some mode, .literal (.num grid) type scale => .ok (.round mode a grid type scale)
  | _, _, some _, _ => fail "types" "a grid is not a literal"
  | _, _, _, _ => do
    ensure (op = "/") "unreadable" s!"there is no operation {op}"
    let .literal (.num c) type _ := b | fail "types" "a divisor is not a literal"
    ensure (c.den = 1 ∧ 0 < c) "types" "a divisor is not a positive whole number"
    return .divide a c.num.toNat type

/-- A remap's values are of the type `image`. -/
def readExpr (enums : Enums) (image : Ty) : Json → Check Expr
  | .list [.text "name", .text x] => .ok (.name x)
  | .list [.text "literal", value, type, scale] => do
    let (value, type) := (← readValue value, ← readType enums type)
    ensure (value.number.den = 1 ∨ type.kind ≠ .date) "types" "a date is a fraction"
    return .literal value type (← scale.asNat)
  | .list [.text "allocate", .list [.text "name", .text t], .list [.text "name", .text c],
      .list [.text "name", .text s]] =>
    .ok (.allocate t c s)
  | .list [.text "remap", .list [.text "name", .text x], pairs] => do
    let pairs ← pairs.asList (asPair asText asText)
    ensure (distinct (pairs.map (·.1))) "types" "a remap has a value twice"
    return .remap x (pairs.map fun (a, b) => (.text a, .text b)) image
  | .list [.text op, a, b] => do combine op (← readExpr enums image a) (← readExpr enums image b)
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
  elements : Option (String × List Decl)

/-- Whether the value is of the input's type and in its range is for `Rule.admits` to say. -/
def readWire (d : Decl) : Json → Option Value
  | .null => some .absent
  | .bool b => some (.bool b)
  | .int n => if d.type.kind = .date then none else some (.num (n * d.step))
  | .text s => if d.type.kind = .date then (dateOf s.toList).map (.num ·) else some (.text s)
  | _ => none

def readRecord (decls : List Decl) (json : Json) : Check (List (String × Value)) := do
  ensure (json matches .object _) "call" "a call or an element is not an object"
  decls.mapM fun d =>
    return (d.name, ← need ((json.find? d.name).bind (readWire d)) "call" s!"a call has no value of {d.name}")

def Signature.readCall (s : Signature) (json : Json) : Check Call := do
  let inputs ← readRecord s.inputs json
  let elements ← match s.elements with
    | none => pure []
    | some (name, fields) => do
      let some (.list items) := json.find? name | fail "call" s!"a call has no list {name}"
      items.mapM (readRecord fields)
  return ⟨extend (fun _ => .absent) inputs, elements.map (extend fun _ => .absent)⟩

end Recheck
