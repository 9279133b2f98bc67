import Rulec.Spec.Syntax

/-! What a rule means: `Rule.run` takes a call to its outcome. -/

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

def runItems : List Item → Env → Env × List Visit
  | [], env => (env, [])
  | item :: rest, env =>
    let rows := item.matching env
    let later := runItems rest (extend env (item.values env rows))
    (later.1, ⟨item, env, rows⟩ :: later.2)

/-- It met a constraint that is not true. -/
def Visit.refuses (visit : Visit) : Bool :=
  match visit.item with
  | .define d => d.constraint && d.expr.eval visit.env ≠ .bool true
  | .set _ => false

/-- No item runs after one that refuses the call. -/
def upToRefusal : List Visit → List Visit
  | [] => []
  | visit :: rest => visit :: if visit.refuses then [] else upToRefusal rest

/-! ### Walking the elements. Here an element is the `Env` that its items leave. -/

/-- Why a call has no answer. -/
inductive Refusal | input | contradiction | noArm
  deriving DecidableEq

def Tally.value (t : Tally) (elements : List Env) : Rat :=
  match t.counted with
  | some v => (elements.countP fun element => element t.column = v : Nat)
  | none => (elements.map fun element => (element t.column).number).sum

def Tally.admits (t : Tally) (elements : List Env) : Bool :=
  t.low ≤ t.value elements && t.value elements ≤ t.high
    && (t.counted.isNone || (elements.length : Rat) ≤ t.high)

def Fold.finish (f : Fold) (env : Env) (taken : Option Value) (kept : Option (Value × Rat)) : Value :=
  f.exhausted.eval (extend env [("held", taken.getD ((kept.map (·.1)).getD (f.empty.eval env)))])

def Fold.loop (f : Fold) (env : Env) (taken : Option Value) (kept : Option (Value × Rat)) :
    List Env → Except Refusal Value
  | [] => .ok (f.finish env taken kept)
  | element :: rest =>
    match f.arms.lookup (element f.column) with
    | none => .error .noArm
    | some .next => f.loop env taken kept rest
    | some .stop => .ok (f.finish env taken kept)
    | some (.stopWith e) => .ok (e.eval element)
    | some (.take unique e) =>
      if unique && taken.isSome then .error .contradiction
      else f.loop env (some (taken.getD (e.eval element))) kept rest
    | some (.keepMax e key) =>
      let k := (key.eval element).number
      f.loop env taken (if kept.all (·.2 < k) then some (e.eval element, k) else kept) rest

def Walk.values (env : Env) (elements : List Env) : Walk → Except Refusal (List (String × Value))
  | .tallies all =>
    if all.all (·.admits elements) then .ok (all.map fun t => (t.name, .num (t.value elements)))
    else .error .input
  | .fold f =>
    if elements.isEmpty then .ok [(f.name, f.empty.eval env)]
    else (f.loop env none none elements).map fun v => [(f.name, v)]

/-- No element after this one is visited. -/
def Walk.stopsAt (element : Env) : Walk → Bool
  | .tallies _ => false
  | .fold f => f.arms.lookup (element f.column) matches some .stop | some (.stopWith _)

/-! ### Calls -/

structure Call where
  inputs : Env
  elements : List Env := []

def Constraint.holds (c : Constraint) (env : Env) : Bool :=
  c.op.holds (env c.left).number (env c.right).number

/-- What is tested before any item runs. -/
def Rule.inBounds (rule : Rule) (call : Call) : Bool :=
  rule.inputs.all (fun d => d.admits (call.inputs d.name))
    && call.elements.all (fun element => rule.fields.all fun d => d.admits (element d.name))
    && rule.constraints.all (·.holds call.inputs)

/-- The inputs and fields are in their ranges, and every constraint holds. -/
def Rule.admits (rule : Rule) (call : Call) : Bool :=
  rule.inBounds call && !(runItems (rule.items .before) call.inputs).2.any Visit.refuses

def Rule.enter (rule : Rule) (env element : Env) : Env :=
  extend env (rule.fields.map fun d => (d.name, element d.name))

structure Outcome where
  /-- Every item that ran, in order. -/
  visits : List Visit
  /-- The final values, from which `Output.value` reads the answer. -/
  result : Except Refusal Env

def Rule.runWith (rule : Rule) (phase : Phase → Env → Env × List Visit) (call : Call) : Outcome :=
  if rule.inBounds call then
    let before := phase .before call.inputs
    if before.2.any Visit.refuses then ⟨upToRefusal before.2, .error .input⟩ else
    let each := call.elements.map fun element => phase .each (rule.enter before.1 element)
    let visited := each.take (each.findIdx (rule.walk.stopsAt ·.1) + 1)
    let visits := before.2 ++ visited.flatMap (·.2)
    match rule.walk.values before.1 (each.map (·.1)) with
    | .error refusal => ⟨visits, .error refusal⟩
    | .ok walked =>
      let after := phase .after (extend before.1 walked)
      ⟨visits ++ after.2, .ok after.1⟩
  else ⟨[], .error .input⟩

def Rule.run (rule : Rule) : Call → Outcome :=
  rule.runWith fun phase => runItems (rule.items phase)

def Output.value (o : Output) (env : Env) : Value :=
  match o.rounding, env o.source with
  | some (mode, grid), .num q => .num (mode.round q grid)
  | _, v => v

def ListOutput.value (o : ListOutput) (env : Env) : List Value := (o.items.map env).filter (· ≠ .absent)

end Rulec
