import Rulec.Spec.Items

/-! The type, interval and scale of every name and expression, and when units agree. -/

namespace Rulec

/-! ### Types -/

/-- `number` or `rate`. -/
def Kind.scalar (k : Kind) : Bool := k = .number || k = .rate

/-- Money, or a dimension with arithmetic. -/
def Kind.quantity : Kind → Bool
  | .measure dimension _ => dimension ≠ "temperature" && dimension ≠ "sound"
  | _ => false

def Kind.numeric (k : Kind) : Bool := k.ordered && !(k matches .date | .time | .digits _)

/-- The same kind and unit, and no two different tax flags. -/
def Ty.agrees (a b : Ty) : Bool := a.kind = b.kind && (a.tax = b.tax || a.tax = none || b.tax = none)

/-- A cell or a fold's answer of type `a` may be bound to a name of type `b`. -/
def Ty.fills (a b : Ty) : Bool := a.agrees b && (!a.optional || b.optional)

/-- A definition may also exchange `number` and `rate`. -/
def Ty.defines (a b : Ty) : Bool :=
  a.fills b || (a.kind.scalar && b.kind.scalar && (!a.optional || b.optional))

/-- Every value of a `bool` or enum type. -/
def Ty.values (t : Ty) : List Value :=
  (if t.optional then [.absent] else []) ++ match t.kind with
    | .bool => [.bool false, .bool true]
    | .enum _ values => values.map .text
    | _ => []

def Op.type : Op → Ty → Ty → Ty
  | .mul, a, b => if a.kind = .number || b.kind.quantity then b else a
  | .add, a, b | .sub, a, b | .min, a, b | .max, a, b => if a.kind.quantity && a.tax = none then b else a

def Op.takes : Op → Ty → Ty → Bool
  | .add, a, b | .sub, a, b => a.agrees b && (a.kind.quantity || a.kind.scalar)
  | .mul, a, b => (a.kind.scalar && (b.kind.scalar || b.kind.quantity)) || (a.kind.quantity && b.kind.scalar)
  | .min, a, b | .max, a, b => a.agrees b && a.kind.ordered

/-- A value of type `a` may be rounded to this grid. -/
def Ty.roundsTo (a : Ty) (grid : Rat) (gridType : Ty) (gridScale : Nat) : Bool :=
  !a.optional && a.kind.numeric && 0 < grid && 0 < gridScale && isMultiple (grid * gridScale) 1
    && (a.agrees gridType || (a.kind.scalar && gridType.kind.scalar))

/-! ### Intervals and scales -/

structure Extent where
  low : Rat := 0
  high : Rat := 0
  scale : Nat := 1
  deriving DecidableEq, Inhabited

/-- `q` is in the interval, and is whole when multiplied by the scale. -/
def Extent.Holds (e : Extent) (q : Rat) : Prop := e.low ≤ q ∧ q ≤ e.high ∧ ∃ n : Int, q * e.scale = n

def Extent.hull (a b : Extent) : Extent := ⟨min a.low b.low, max a.high b.high, a.scale.lcm b.scale⟩

def Extent.hullOf : List Extent → Extent
  | [] => {}
  | first :: rest => rest.foldl hull first

def Op.extent (op : Op) (a b : Extent) : Extent :=
  match op with
  | .sub => ⟨a.low - b.high, a.high - b.low, a.scale.lcm b.scale⟩
  | .mul =>
    ⟨Min.min (Min.min (a.low * b.low) (a.low * b.high)) (Min.min (a.high * b.low) (a.high * b.high)),
      Max.max (Max.max (a.low * b.low) (a.low * b.high)) (Max.max (a.high * b.low) (a.high * b.high)),
      a.scale * b.scale⟩
  | .add | .min | .max => ⟨op.apply a.low b.low, op.apply a.high b.high, a.scale.lcm b.scale⟩

def Extent.rounded (a : Extent) (grid : Rat) (scale : Nat) : Extent :=
  ⟨(a.low / grid).floor * grid, (a.high / grid).ceil * grid, scale⟩

def Extent.converted (a : Extent) (factor : Rat) : Extent := ⟨a.low * factor, a.high * factor, (factor / a.scale).den⟩

/-- The interval of a quotient before it is rounded. A positive divisor is at least 1 over its scale. Every
number is whole at scale 0, so that scale claims nothing. -/
def Extent.divided (a b : Extent) : Extent :=
  let least := max b.low (b.scale : Rat)⁻¹
  let positive := Op.mul.extent a ⟨(max b.high least)⁻¹, least⁻¹, 0⟩
  if b.low ≤ 0 then positive.hull {} else positive

/-- What is known of a name before any call. -/
structure Static where
  type : Ty
  extent : Extent := {}
  /-- False of values that no row can write. A fold needs no arm for them. -/
  possible : Value → Bool := fun _ => true
  deriving Inhabited

def Static.Holds (s : Static) (v : Value) : Prop :=
  s.type.admits v ∧ ∀ q, v = .num q → s.extent.Holds q

abbrev Scope := String → Option Static

def Scope.get (scope : Scope) (x : String) : Static := (scope x).getD default

def Scope.add (scope : Scope) (names : List (String × Static)) : Scope :=
  extend scope (names.map fun (x, s) => (x, some s))

/-- Every name in scope has a value of its type, in its interval and on its scale. -/
def Scope.Holds (scope : Scope) (env : Env) : Prop :=
  ∀ x s, scope x = some s → s.Holds (env x) ∧ s.possible (env x)

/-! ### Expressions -/

def Expr.type (scope : Scope) : Expr → Ty
  | .name x | .allocate x .. => (scope.get x).type
  | .literal _ type _ | .remap _ _ type | .convert _ _ type => type
  | .arith op a b => op.type (a.type scope) (b.type scope)
  | .divide a _ divisor => if divisor.kind.scalar then a.type scope else { kind := .number }
  | .compare .. => { kind := .bool }
  | .round _ a .. | .quotient _ a .. => a.type scope
  | .branch _ a b => Op.add.type (a.type scope) (b.type scope)
  | .remainder .. | .root _ | .rank .. => { kind := .number }
  | .orElse x fallback => Op.add.type { (scope.get x).type with optional := false } (fallback.type scope)

def Expr.extent (scope : Scope) : Expr → Extent
  | .name x => (scope.get x).extent
  | .literal v _ scale => ⟨v.number, v.number, scale⟩
  | .arith op a b => op.extent (a.extent scope) (b.extent scope)
  | .divide a c _ => let e := a.extent scope; ⟨e.low / c, e.high / c, e.scale * c⟩
  | .round _ a grid _ scale => (a.extent scope).rounded grid scale
  | .allocate total .. => ⟨0, max (scope.get total).extent.high 0, 1⟩
  | .compare .. | .remap .. => {}
  | .branch _ a b => (a.extent scope).hull (b.extent scope)
  | .convert a factor _ => (a.extent scope).converted factor
  | .quotient _ a b grid _ scale => ((a.extent scope).divided (b.extent scope)).rounded grid scale
  | .remainder _ modulus => ⟨0, (modulus - 1 : Int), 1⟩
  | .root a => let e := a.extent scope; ⟨floorRoot e.low, floorRoot e.high, 1⟩
  | .orElse x fallback => (scope.get x).extent.hull (fallback.extent scope)
  | .rank _ values => ⟨0, (values.length - 1 : Int), 1⟩

def Expr.static (scope : Scope) (e : Expr) : Static := { type := e.type scope, extent := e.extent scope }

/-- The expression and all that is inside it, left to right. -/
def Expr.parts (e : Expr) : List Expr :=
  e :: match e with
    | .arith _ a b | .compare _ a b | .quotient _ a b .. => a.parts ++ b.parts
    | .divide a .. | .round _ a .. | .convert a .. | .remainder a _ | .root a | .rank a _ => a.parts
    | .branch test a b => test.parts ++ (a.parts ++ b.parts)
    | .orElse x fallback => .name x :: fallback.parts
    | .allocate t c s => [.name t, .name c, .name s]
    | .remap x .. => [.name x]
    | .name _ | .literal .. => []

/-- The operands of the outermost operation are of types that it takes. Only `orElse` and `remap` take an optional. -/
def Expr.operandsAgree (scope : Scope) : Expr → Bool
  | .name x => (scope x).isSome
  | .literal v type scale => type.admits v && 0 < scale && isMultiple (v.number * scale) 1
  | .arith op a b =>
    let (a, b) := (a.type scope, b.type scope)
    !a.optional && !b.optional && op.takes a b
  | .divide a c divisor =>
    let a := a.type scope
    !a.optional && 0 < c && (a.kind.quantity || a.kind.scalar) && (divisor.kind.scalar || a.agrees divisor)
  | .compare op a b =>
    let (a, b) := (a.type scope, b.type scope)
    !a.optional && !b.optional && a.agrees b && (op = .eq || a.kind.ordered)
  | .round _ a grid type scale => (a.type scope).roundsTo grid type scale
  | .allocate t c s =>
    [t, c, s].all (fun x => !(scope.get x).type.optional && (scope.get x).type.kind.numeric)
      && (scope.get c).type.agrees (scope.get s).type
  | .remap x pairs image =>
    let operand := (scope.get x).type
    operand.kind matches .enum .. && !image.kind.ordered
      && operand.values.all fun v => image.admits ((pairs.lookup v).getD .absent)
  | .branch test a b =>
    let (test, a, b) := (test.type scope, a.type scope, b.type scope)
    !test.optional && test.kind = .bool && !a.optional && !b.optional && a.agrees b
  | .convert a factor type =>
    let (a, extent) := (a.type scope, a.extent scope)
    !a.optional && a.kind.ordered && 0 < extent.scale && 0 < factor && type.kind.ordered && !type.optional
      && (type.kind.numeric || (extent.converted factor).scale = 1)
  | .quotient _ a b grid type scale =>
    (a.type scope).roundsTo grid type scale
      && !(b.type scope).optional && (b.type scope).kind.scalar && 0 < (b.extent scope).scale
  | .remainder a modulus =>
    !(a.type scope).optional && (a.type scope).kind = .number && (a.extent scope).scale = 1 && 0 < modulus
  | .root a => !(a.type scope).optional && (a.type scope).kind.scalar
  | .orElse x fallback =>
    let (x, fallback) := ((scope.get x).type, fallback.type scope)
    x.optional && !fallback.optional && x.agrees fallback
  | .rank a values => !(a.type scope).optional && match (a.type scope).kind with
    | .enum _ declared => declared = values
    | _ => false

def Expr.wellTyped (scope : Scope) (e : Expr) : Bool := e.parts.all (·.operandsAgree scope)

/-! ### Items -/

def Decl.static (d : Decl) : Static := { type := d.type, extent := ⟨d.low, d.high, d.step.den⟩ }

def Definition.static (d : Definition) (scope : Scope) : Static where
  type := d.type
  extent := d.expr.extent scope
  possible v := match d.expr with
    | .name x => (scope.get x).possible v
    | .literal w .. => v = w
    | _ => true

def OutCell.extent (scope : Scope) : OutCell → Option Extent
  | .value (.num q) => some ⟨q, q, q.den⟩
  | .value _ => none
  | .name x => some (scope.get x).extent

def RowSet.static (set : RowSet) (scope : Scope) (column : String) (type : Ty) : Static where
  type := type
  extent := .hullOf (set.rows.filterMap fun row => (row.output column).extent scope)
  possible v := set.rows.any fun row => match row.output column with
    | .value w => v = w
    | .name x => (scope.get x).possible v && row.cells.all fun (y, cell) => y ≠ x || cell.accepts v

def Item.statics (scope : Scope) : Item → List (String × Static)
  | .define d => [(d.name, d.static scope)]
  | .set s => s.outputs.map fun (x, type) => (x, s.static scope x type)

def Cell.suits (type : Ty) : Cell → Bool
  | .oneOf values | .noneOf values => values.all type.admits
  | .bounds _ => type.kind.ordered
  | .startsWith _ => type.kind = .string

def OutCell.suits (scope : Scope) (type : Ty) : OutCell → Bool
  | .value v => type.admits v
  | .name x => (scope x).any (·.type.fills type)

def Row.wellTyped (scope : Scope) (outputs : List (String × Ty)) (row : Row) : Bool :=
  row.cells.all (fun (x, cell) => (scope x).any (cell.suits ·.type))
    && outputs.all fun (x, type) => (row.output x).suits scope type

def Item.wellTyped (scope : Scope) : Item → Bool
  | .define d => d.expr.wellTyped scope && (d.expr.type scope).defines d.type
  | .set s => s.rows.all (·.wellTyped scope s.outputs)

end Rulec
