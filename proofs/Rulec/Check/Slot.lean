import Std.Data.HashMap
import Rulec.Check.Model
import Rulec.Spec.Claims

/-! Encodes each value as an integer, its code, and each cell as the set of codes that it accepts. -/

namespace Rulec

/-- Under each start of each text, the text with its position. -/
def byStart (texts : List (List Char)) : Std.HashMap (List Char) (List (List Char × Nat)) :=
  let filed := texts.zipIdx.flatMap fun entry =>
    (List.range (entry.1.length + 1)).map fun length => (entry.1.take length, entry)
  filed.foldr (fun (start, entry) table => table.insert start (entry :: table.getD start [])) ∅

/-- The strings that a rule can tell apart. Any choice is sound; a poor one fails the check. -/
class Strings where
  /-- Without the empty prefix, which always comes first. -/
  prefixes : List (List Char)
  exact : List String
  /-- Made once, since a table may have a prefix in each row. -/
  index : { table // table = byStart ([] :: prefixes) } := ⟨_, rfl⟩

variable [Strings]

/-- The prefixes that begin with `start`, each with its code. -/
def Strings.extending (start : List Char) : List (List Char × Nat) := Strings.index.val.getD start []

def Kind.prefixes : Kind → List (List Char)
  | .string => [] :: Strings.prefixes
  | _ => []

/-- The values of an unordered kind that have a code to themselves. -/
def Kind.listed : Kind → List Value
  | .bool => [.bool false, .bool true]
  | .enum _ values => values.map .text
  | .string => Strings.exact.map .text
  | _ => []

/-- Where `v` is in `k.listed`. An enum may be long, so its list is not made. -/
def Kind.position : Kind → Value → Option Nat
  | .enum _ values, .text s => values.idxOf? s
  | k, v => k.listed.idxOf? v

def longestPrefix (s : List Char) : List (List Char) → List Char
  | [] => []
  | p :: rest =>
    let best := longestPrefix s rest
    if p.isPrefixOf s ∧ best.length < p.length then p else best

def Value.chars : Value → List Char
  | .text s => s.toList
  | _ => []

/-- The code of a present value of an unordered kind. -/
def Kind.code (k : Kind) (v : Value) : Nat :=
  match k.position v with
  | some position => k.prefixes.length + position
  | none => k.prefixes.idxOf (longestPrefix v.chars Strings.prefixes)

/-- How a name is stored in an integer variable: a number is the variable times `step`. -/
structure Slot where
  static : Static
  step : Rat := 1
  deriving Inhabited

def Extent.codes (e : Extent) (step : Rat) : IntSet := .range (e.low / step).ceil (e.high / step).floor

namespace Slot

def kind (s : Slot) : Kind := s.static.type.kind

def bottom (s : Slot) : Int := if s.kind.ordered then (s.static.extent.low / s.step).ceil else 0

def top (s : Slot) : Int :=
  if s.kind.ordered then (s.static.extent.high / s.step).floor
  else (s.kind.prefixes.length + s.kind.listed.length : Nat) - 1

def code (s : Slot) : Value → Int
  | .absent => s.bottom - 1
  | .num q => (q / s.step).floor
  | v => s.kind.code v

def present (s : Slot) : IntSet := .range s.bottom s.top

/-- `codes`, and that of absent if the type is optional. -/
def orAbsent (s : Slot) (codes : List IntSet) : IntSet :=
  .unionOf (if s.static.type.optional then .point (s.code .absent) :: codes else codes)

def domain (s : Slot) : IntSet := s.orAbsent [s.present]

/-- No other value of the slot has the code of `v`. -/
def pins (s : Slot) : Value → Bool
  | .absent => true
  | .num q => s.kind.ordered && s.static.extent.low ≤ q && isMultiple q s.step
  | v => (s.kind.position v).isSome

def codesOf (s : Slot) (values : List Value) : IntSet :=
  .unionOf ((values.filter s.pins).map fun v => .point (s.code v))

def limit (s : Slot) (op : Cmp) (q : Rat) : IntSet :=
  match op with
  | .lt => .range s.bottom ((q / s.step).ceil - 1)
  | .le => .range s.bottom (q / s.step).floor
  | .gt => .range ((q / s.step).floor + 1) s.top
  | .ge => .range (q / s.step).ceil s.top
  | .eq => .range (q / s.step).ceil (q / s.step).floor

/-- The codes of the values that a cell accepts. -/
def accepted (s : Slot) : Cell → IntSet
  | .oneOf values => s.codesOf values
  | .noneOf values => (IntSet.range (s.bottom - 1) (max (s.bottom - 1) s.top)).diff (s.codesOf values)
  | .bounds limits => limits.foldr (fun (op, q) => (s.limit op q).inter) s.present
  | .startsWith starts => .unionOf (s.codesOf (s.kind.listed.filter (Cell.startsWith starts).accepts)
      :: (starts.flatMap Strings.extending).map fun entry => .point entry.2)

/-- The cell treats all values with one code alike. -/
def reads (s : Slot) : Cell → Bool
  | .oneOf values | .noneOf values => s.kind ≠ .string || values.all s.pins
  | .bounds _ => s.kind.ordered
  | .startsWith starts => s.kind = .string && starts.all fun p => (Strings.extending p).any (·.1 = p)

/-- A number as itself, and any other value as its code. -/
def form (s : Slot) (x : String) : Form := .var x (if s.kind.ordered then s.step else 1)

end Slot

abbrev Slots := String → Option Slot

def Slots.get (slots : Slots) (x : String) : Slot := (slots x).getD default

def Slots.scope (slots : Slots) : Scope := fun x => (slots x).map (·.static)

/-- Inlined, so that the list is made once and not at each look-up. -/
@[macro_inline] def Slots.add (slots : Slots) (names : List (String × Slot)) : Slots :=
  extend slots (names.map fun (x, s) => (x, some s))

def Slots.form (slots : Slots) (x : String) : Form := (slots.get x).form x

def Slots.reads (slots : Slots) (cells : List (String × Cell)) : Bool :=
  cells.all fun (x, cell) => (slots x).any (·.reads cell)

def Slots.box (slots : Slots) (cells : List (String × Cell)) : Box :=
  cells.map fun (x, cell) => (x, (slots.get x).accepted cell)

def Decl.slot (d : Decl) : Slot := ⟨d.static, d.step⟩

end Rulec
