import Rulec.Spec.Syntax

/-! What an expression, a table and an item mean. -/

namespace Rulec

/-- The value of each name. -/
abbrev Env := String → Value

/-- `known` with some names bound anew. -/
def extend {α} (known : String → α) (bindings : List (String × α)) (x : String) : α :=
  match bindings.lookup x with
  | some v => v
  | none => known x

/-- Typing sees to it that only numbers are asked for theirs. -/
def Value.number : Value → Rat
  | .num q => q
  | _ => 0

def Kind.ordered : Kind → Bool
  | .bool | .string | .enum .. => false
  | _ => true

def Ty.admits (t : Ty) : Value → Bool
  | .absent => t.optional
  | .num _ => t.kind.ordered
  | .bool _ => t.kind = .bool
  | .text s => match t.kind with
    | .enum _ values => s ∈ values
    | kind => kind = .string

def isMultiple (q step : Rat) : Bool := (q / step).floor * step = q

def Decl.step (d : Decl) : Rat := d.type.step.getD 1

def Decl.admits (d : Decl) : Value → Bool
  | .num q => d.type.admits (.num q) && d.low ≤ q && q ≤ d.high && isMultiple q d.step
  | v => d.type.admits v

/-! ### Expressions -/

def Op.apply : Op → Rat → Rat → Rat
  | .add, a, b => a + b
  | .sub, a, b => a - b
  | .mul, a, b => a * b
  | .min, a, b => Min.min a b
  | .max, a, b => Max.max a b

def Cmp.holds : Cmp → Rat → Rat → Bool
  | .lt, a, b => a < b
  | .le, a, b => a ≤ b
  | .gt, a, b => b < a
  | .ge, a, b => b ≤ a
  | .eq, a, b => a = b

/-- Whether a magnitude with whole part `n` and fraction `f` becomes `n + 1`. -/
def Mode.goesUp (n : Int) (f : Rat) : Mode → Bool
  | .down => false
  | .up => 0 < f
  | .halfUp => 1 ≤ 2 * f
  | .halfDown => 1 < 2 * f
  | .halfEven => 1 < 2 * f || (2 * f = 1 && n % 2 = 1)

def Mode.magnitude (mode : Mode) (q : Rat) : Int :=
  if mode.goesUp q.floor (q - q.floor) then q.floor + 1 else q.floor

def Mode.whole (mode : Mode) (q : Rat) : Int :=
  if 0 ≤ q then mode.magnitude q else -mode.magnitude (-q)

def Mode.round (mode : Mode) (q grid : Rat) : Rat := mode.whole (q / grid) * grid

/-- It is 0 if `whole` is, as is any rational divided by 0. -/
def allocate (total part whole : Rat) : Int := (total * part / whole).floor

def quotient (a b : Rat) : Rat := if 0 < b then a / b else 0

def remainder (a : Rat) (modulus : Nat) : Rat := a - modulus * (a / modulus).floor

/-- The floor of the square root, or 0 for a negative number. -/
def floorRoot (a : Rat) : Int := a.floor.toNat.sqrt

def Expr.eval (env : Env) : Expr → Value
  | .name x => env x
  | .literal v .. => v
  | .arith op a b => .num (op.apply (a.eval env).number (b.eval env).number)
  | .divide a c _ => .num ((a.eval env).number / c)
  | .compare .eq a b => .bool (a.eval env = b.eval env)
  | .compare op a b => .bool (op.holds (a.eval env).number (b.eval env).number)
  | .round mode a grid .. => .num (mode.round (a.eval env).number grid)
  | .allocate t c s => .num (Rulec.allocate (env t).number (env c).number (env s).number)
  | .remap x pairs _ => (pairs.lookup (env x)).getD .absent
  | .branch test a b => if test.eval env = .bool true then a.eval env else b.eval env
  | .convert a factor _ => .num ((a.eval env).number * factor)
  | .quotient mode a b grid .. => .num (mode.round (Rulec.quotient (a.eval env).number (b.eval env).number) grid)
  | .remainder a modulus => .num (Rulec.remainder (a.eval env).number modulus)
  | .root a => .num (floorRoot (a.eval env).number)
  | .orElse x fallback => if env x = .absent then fallback.eval env else env x
  | .rank a values => .num ((values.map Value.text).idxOf (a.eval env) : Nat)

/-! ### Tables -/

def Cell.accepts : Cell → Value → Bool
  | .oneOf values, v => v ∈ values
  | .noneOf values, v => v ∉ values
  | .bounds limits, .num q => limits.all fun (op, limit) => op.holds q limit
  | .startsWith prefixes, .text s => prefixes.any (·.isPrefixOf s.toList)
  | _, _ => false

def Row.matches (row : Row) (env : Env) : Bool :=
  row.cells.all fun (column, cell) => cell.accepts (env column)

def Row.output (row : Row) (column : String) : OutCell :=
  (row.outputs.lookup column).getD (.value .absent)

def OutCell.eval (env : Env) : OutCell → Value
  | .value v => v
  | .name x => env x

def Row.outranks (a b : Row) : Bool :=
  (a.first && a.table = b.table && a.number < b.number)
    || (b.table, none) ∈ a.overrides || (b.table, some b.number) ∈ a.overrides

/-- Precedence among the rows of a set. -/
inductive RowSet.Beats (set : RowSet) : Row → Row → Prop
  | directly {a b} : a.outranks b → set.Beats a b
  | through {a b c} : b ∈ set.rows → set.Beats a b → set.Beats b c → set.Beats a c

/-! ### Items -/

def Item.matching (env : Env) : Item → List Row
  | .define _ => []
  | .set s => s.rows.filter (·.matches env)

/-- What an item binds, given its matching rows. The first one fires; a gap binds nothing. -/
def Item.values (env : Env) : Item → List Row → List (String × Value)
  | .define d, _ => [(d.name, d.expr.eval env)]
  | .set s, row :: _ => s.outputs.map fun (x, _) => (x, (row.output x).eval env)
  | .set _, [] => []

/-- An item was run on `env`, and `rows` matched. -/
structure Visit where
  item : Item
  env : Env
  rows : List Row

/-- The values that it leaves. Inlined, so that they are worked out once and not at each look-up. -/
@[macro_inline] def Visit.after (visit : Visit) : Env := extend visit.env (visit.item.values visit.env visit.rows)

/-- It met a constraint or a guard that is not true. -/
def Visit.refuses (visit : Visit) : Bool :=
  match visit.item with
  | .define d => (d.constraint || d.guard) && d.expr.eval visit.env ≠ .bool true
  | .set _ => false

end Rulec
