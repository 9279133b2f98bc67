import Rulec.Spec.Scopes

/-! Defines the terms in which the theorems are stated. -/

namespace Rulec

/-! ### Rows -/

/-- The name of a set, and the index of one of its rows. -/
abbrev RowId := String × Nat

def Visit.fired (visit : Visit) : Option RowId :=
  match visit.item, visit.rows with
  | .set s, row :: _ => some (s.name, row.index)
  | _, _ => none

def Outcome.trace (outcome : Outcome) : List RowId := outcome.visits.filterMap Visit.fired

/-- The row matches, and beats every other row that matches. -/
def RowSet.Wins (set : RowSet) (env : Env) (row : Row) : Prop :=
  row ∈ set.rows ∧ row.matches env ∧ ∀ other ∈ set.rows, other.matches env → other ≠ row → set.Beats row other

/-- The call never matches both rows of one of these pairs. -/
def Outcome.Avoids (outcome : Outcome) (pairs : List (RowId × RowId)) : Prop :=
  ∀ pair ∈ pairs, ∀ visit ∈ outcome.visits, ∀ set, visit.item = .set set →
    ∀ a ∈ visit.rows, ∀ b ∈ visit.rows, pair ≠ ((set.name, a.index), (set.name, b.index))

/-! ### Refusals -/

/-- The element's arm is `take_unique`, or else `take_first`. -/
def Fold.Takes (f : Fold) (element : Env) (unique : Bool) : Prop :=
  ∃ e, f.arms.lookup (element f.column) = some (.take unique e)

/-- Every reason for which a reduction refuses its elements. -/
inductive Reduction.Refuses (elements : List Env) : Reduction → Refusal → Prop
  /-- A count or a sum ends outside its range. -/
  | totalOutOfRange {t : Tally} : t.value elements < t.low ∨ t.high < t.value elements →
    Refuses elements (.tally t) .input
  /-- Before any stop, `take_unique` meets an element when an earlier one has been taken. -/
  | takenTwice {f : Fold} (earlier : List Env) (element : Env) (later : List Env) :
    elements = earlier ++ element :: later → (∀ other ∈ earlier, (Reduction.fold f).stopsAt other = false) →
    (∃ first ∈ earlier, ∃ unique, f.Takes first unique) → f.Takes element true →
    Refuses elements (.fold f) .contradiction

/-- Every reason for refusing an admitted call. A rule without a list or a guard has none. -/
inductive Outcome.Refuses (outcome : Outcome) : Refusal → Prop
  /-- A guard is not true, once or for some element. -/
  | guardFails (visit : Visit) (d : Definition) : visit ∈ outcome.visits → visit.item = .define d → d.guard →
    d.expr.eval visit.env ≠ .bool true → Refuses outcome .input
  /-- The weights of a spread add up to 0, and its total is not 0. -/
  | nothingToShareBy (walk : Walk) (s : Spread) : walk ∈ outcome.walks → s ∈ walk.pass.spreads → s.refuses walk.env →
    Refuses outcome .input
  | reduction {refusal} (walk : Walk) (r : Reduction) : walk ∈ outcome.walks → r ∈ walk.pass.reductions →
    r.Refuses walk.elements refusal → Refuses outcome refusal

/-! ### Values -/

def int64Max : Rat := 9223372036854775807

/-- `q` times `scale` is a signed 64-bit integer. -/
def FitsInt64 (q : Rat) (scale : Nat) : Prop := ∃ n : Int, q * scale = n ∧ -int64Max ≤ n ∧ n ≤ int64Max

/-- The value is of its type, in its interval, and a 64-bit integer at its scale. -/
def Static.Stores (s : Static) (v : Value) : Prop := s.Holds v ∧ ∀ q, v = .num q → FitsInt64 q s.extent.scale

/-- Both numbers fit int64 when they are brought to one scale. -/
def FitTogether (a b : Value) (scaleA scaleB : Nat) : Prop :=
  ∀ q, a = .num q ∨ b = .num q → FitsInt64 q (scaleA.lcm scaleB)

/-- What `allocate` asks of its arguments. -/
def CanAllocate (total part whole : Rat) : Prop := 0 ≤ total ∧ 0 ≤ part ∧ 0 < whole ∧ part ≤ whole

/-- Generated code may store a value as a count of any step that is a positive multiple of 1 / its scale. -/
def IsStepAt (step : Rat) (scale : Nat) : Prop := ∃ n : Nat, 0 < n ∧ step * scale = n

/-- To `allocate`, generated code multiplies the counts of the total and the part, and then by the numerator of
this ratio of the three steps. It divides by the count of the whole, and then by the denominator. -/
def allocateRatio (totalStep partStep wholeStep : Rat) : Rat := totalStep * partStep / wholeStep

/-- Both products of an `allocate` fit int64, whichever steps its arguments are counted in. -/
def ProductsFit (total part : Rat) (totalScale partScale wholeScale : Nat) : Prop :=
  ∀ (t c : Int) (totalStep partStep wholeStep : Rat), total = t * totalStep → part = c * partStep →
    IsStepAt totalStep totalScale → IsStepAt partStep partScale → IsStepAt wholeStep wholeScale →
    FitsInt64 (t * c : Int) 1 ∧ FitsInt64 (t * c * (allocateRatio totalStep partStep wholeStep).num : Int) 1

/-- To divide, generated code multiplies the dividend's integer by the numerator of this ratio, and the divisor's by
its denominator. The quotient of the two products is a count of the grid. -/
def quotientRatio (dividendScale divisorScale : Nat) (grid : Rat) : Rat := divisorScale / (dividendScale * grid)

/-- The outermost operation can be carried out in int64. -/
def Expr.OperandsFit (scope : Scope) (env : Env) : Expr → Prop
  | .arith .mul .. => True
  | .arith _ a b | .compare _ a b => FitTogether (a.eval env) (b.eval env) (a.extent scope).scale (b.extent scope).scale
  | .round _ a grid _ scale => FitTogether (a.eval env) (.num grid) (a.extent scope).scale scale
  | .allocate t c s => CanAllocate (env t).number (env c).number (env s).number
    ∧ ProductsFit (env t).number (env c).number
      (scope.get t).extent.scale (scope.get c).extent.scale (scope.get s).extent.scale
  | .quotient _ a b grid .. =>
    let ratio := quotientRatio (a.extent scope).scale (b.extent scope).scale grid
    FitsInt64 (a.eval env).number ((a.extent scope).scale * ratio.num.natAbs)
      ∧ FitsInt64 (b.eval env).number ((b.extent scope).scale * ratio.den)
      ∧ FitsInt64 1 ratio.num.natAbs ∧ FitsInt64 1 ratio.den
  | _ => True

/-- Nothing in the expression leaves its type, its interval or int64, not even in an arm that is not chosen. -/
def Expr.Safe (e : Expr) (scope : Scope) (env : Env) : Prop :=
  ∀ part ∈ e.parts, (part.static scope).Stores (part.eval env) ∧ part.OperandsFit scope env

/-- A definition is safe and keeps to its claimed range, and a binding to its input's step.
What a row writes fits its column. -/
def Item.Safe (scope : Scope) (env : Env) : Item → Prop
  | .define d => d.expr.Safe scope env
    ∧ (∀ range ∈ d.claim, ∃ q, d.expr.eval env = .num q ∧ range.1 ≤ q ∧ q ≤ range.2)
    ∧ (d.binding → ∀ q, d.expr.eval env = .num q → ∃ n : Int, q = n * d.type.step.getD 1)
  | .set s => ∀ column ∈ s.outputs, ∀ row ∈ s.rows,
    (s.static scope column.1 column.2).Stores ((row.output column.1).eval env)

/-- The fold's expressions are safe, and whatever it may hold fits `held`. -/
structure Fold.Safe (f : Fold) (outer inner : Scope) (env : Env) (elements : List Env) : Prop where
  empty : f.empty.Safe outer env ∧ (f.accumulator outer inner).Stores (f.empty.eval env)
  arms : ∀ element ∈ elements, ∀ e ∈ f.stopped ++ f.stored ++ f.keys, e.Safe inner element
  stored : ∀ element ∈ elements, ∀ e ∈ f.stored, (f.accumulator outer inner).Stores (e.eval element)
  exhausted : ∀ v, (f.accumulator outer inner).Holds v →
    f.exhausted.Safe (f.closing outer inner) (extend env [("held", v)])

/-- Its value is of its type, in its interval and in int64, and its expressions are safe. -/
def Reduction.Safe (r : Reduction) (outer inner : Scope) (env : Env) (elements : List Env) : Prop :=
  (∀ v, r.result env elements = .ok v → (r.static outer inner).Stores v) ∧ match r with
    | .tally _ => True
    | .extreme x => x.empty.Safe outer env
    | .fold f => f.Safe outer inner env elements

/-- The output is of its type, and rounding it is safe. -/
def Output.Safe (o : Output) (scope : Scope) (env : Env) : Prop :=
  o.type.admits (o.value env) ∧ ∀ mode grid, o.rounding = some (mode, grid) → env o.source ≠ .absent →
    ∃ n : Int, o.value env = .num (n * grid) ∧ FitsInt64 (n * grid) grid.den
      ∧ FitTogether (env o.source) (.num grid) (scope.get o.source).extent.scale grid.den

/-- Each member of the list is of the output's type, on its grid, and the stored value of one of its items. -/
def ListOutput.Safe (o : ListOutput) (scope : Scope) (env : Env) : Prop :=
  ∀ v ∈ o.value env, o.type.admits v ∧ (∀ grid ∈ o.grid, ∃ n : Int, v = .num (n * grid))
    ∧ ∃ x ∈ o.items, (scope.get x).Stores v

/-! ### Tax flags -/

/-- The named amounts that an expression's value is made of. Money over money is a number, and is made of none.
Nor is a `convert` that changes the flag or leaves no amount: such a change is taken as the author's. -/
def Expr.amounts (scope : Scope) : Expr → List String
  | .name x | .allocate x .. => if (scope.get x).type.kind.quantity then [x] else []
  | .arith _ a b | .branch _ a b => a.amounts scope ++ b.amounts scope
  | .orElse x fallback => (if (scope.get x).type.kind.quantity then [x] else []) ++ fallback.amounts scope
  | .convert a _ type => if type.kind.quantity ∧ type.tax = (a.type scope).tax then a.amounts scope else []
  | .divide a _ divisor => if divisor.kind.scalar then a.amounts scope else []
  | .round _ a .. | .quotient _ a .. => a.amounts scope
  | .literal .. | .compare .. | .remap .. | .remainder .. | .root _ | .rank .. => []

/-- Some amount that the expression is made of has this tax flag. -/
def Expr.Carries (e : Expr) (scope : Scope) (flag : String) : Prop :=
  ∃ x ∈ e.amounts scope, (scope.get x).type.tax = some flag

/-- The amounts that the outermost operation combines, compares or chooses between. -/
def Expr.meeting : Expr → List Expr
  | .arith _ a b | .compare _ a b | .branch _ a b => [a, b]
  | .orElse x fallback => [.name x, fallback]
  | .allocate _ part whole => [.name part, .name whole]
  | _ => []

/-- An expression that is given to a name with a declared type: with its scope, and that type. -/
abbrev Declaration := Expr × Scope × Ty

def Item.declarations (scope : Scope) : Item → List Declaration
  | .define d => [(d.expr, scope, d.type)]
  | .set s => s.rows.flatMap fun row => s.outputs.flatMap fun (x, type) =>
    match row.output x with | .name y => [(.name y, scope, type)] | .value _ => []

def Reduction.declarations (outer inner : Scope) : Reduction → List Declaration
  | .tally _ => []
  | .extreme x => (x.answers outer inner).map fun (e, scope) => (e, scope, x.type)
  | .fold f => (f.answers outer inner ++ f.stored.map (·, inner)).map fun (e, scope) => (e, scope, f.type)

def Rule.scopedPasses (rule : Rule) : List (Pass × Scopes) :=
  rule.scopedStages.filterMap fun | (.pass p, scopes) => some (p, scopes) | (.once _, _) => none

/-- Each reduction, with the scope before its pass and that of an element. -/
def Rule.scopedReductions (rule : Rule) : List (Reduction × Scope × Scope) :=
  rule.scopedPasses.flatMap fun (p, scopes) => p.reductions.map (·, scopes.outer, p.inner rule scopes)

def Rule.declarations (rule : Rule) : List Declaration :=
  rule.scopedItems.flatMap (fun (item, scope) => item.declarations scope)
  ++ rule.scopedReductions.flatMap (fun (r, outer, inner) => r.declarations outer inner)
  ++ rule.scopedPasses.flatMap (fun (p, scopes) => p.spreads.map fun s => (.name s.total, scopes.outer, s.type))
  ++ rule.outputs.map (fun o => (.name o.source, rule.finalScopes.outer, o.type))
  ++ rule.eachOutputs.map (fun (list, o) => (.name o.source, rule.finalScopes.lists list, o.type))
  ++ rule.listOutputs.flatMap fun o =>
    o.items.map fun x => (.name x, rule.finalScopes.outer, { o.type with optional := true })

/-- Every expression of the rule, with its scope. A fold compares each two of its keys. -/
def Rule.expressions (rule : Rule) : List (Expr × Scope) :=
  rule.declarations.map (fun (e, scope, _) => (e, scope))
  ++ rule.constraints.map (·.expr, rule.inputScope)
  ++ rule.scopedReductions.flatMap fun
    | (.fold f, outer, inner) => (f.closings outer inner).map (f.exhausted, ·)
      ++ f.keys.flatMap fun a => f.keys.map fun b => (.compare .lt a b, inner)
    | _ => []

/-! ### Machines -/

/-- With the held inputs as in `held`, a sequence of calls leads from one state to another and gives these answers. -/
inductive Machine.Run (m : Machine) (rule : Rule) (held : Env) : Value → List Env → Value → Prop
  | stay (state) : m.Run rule held state [] state
  | call (call : Call) {answer answers last} :
    (∀ d ∈ m.held, call.inputs d.name = held d.name) → (rule.run call).result = .ok answer →
    m.Run rule held (m.output.value answer) answers last →
    m.Run rule held (call.inputs m.input.name) (answer :: answers) last

/-- Some first call with these held values is answered. A constraint can leave held values without any. -/
def Machine.CanStart (m : Machine) (rule : Rule) (held : Env) : Prop :=
  ∃ (call : Call) (answer : Env), (∀ d ∈ m.held, call.inputs d.name = held d.name)
    ∧ call.inputs m.input.name = m.initial ∧ (rule.run call).result = .ok answer

end Rulec
