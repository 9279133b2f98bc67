import Rulec.Check.Definition

/-! Checks a count, a sum, a `min`, a `max` or a fold. -/

namespace Rulec

variable [Strings]

def Fold.expressions (f : Fold) (outer inner : Scope) : List (Expr × Scope) :=
  f.answers outer inner ++ (f.stored ++ f.keys).map (·, inner)

def Arm.expressions : Arm → List Expr
  | .next | .stop => []
  | .stopWith e | .take _ e => [e]
  | .keepMax e key => [e, key]

/-- The arguments of each `allocate` that is worked out for an element. -/
def Fold.armAllocations (f : Fold) : List (String × String × String) :=
  (f.arms.flatMap (·.2.expressions)).flatMap (·.allocations)

/-- The arguments of each `allocate` in `empty` and `exhausted`. -/
def Fold.endAllocations (f : Fold) : List (String × String × String) := f.empty.allocations ++ f.exhausted.allocations

/-- The model has no variable for `held`, so it is no argument. -/
def checkAllocations (slots : Slots) (m : Model) (ev : Evidence) (first : Nat) (all : List (String × String × String)) :
    Check Unit :=
  every all.zipIdx fun ((t, c, s), k) => do
    ensure ("held" ∉ [t, c, s] ∧ (Expr.allocate t c s).wellTyped slots.scope) "types" "allocate cannot take these names"
    checkAllocation slots m ev (first + k) t c s

/-- The fold has an `allocate`, and the certificate is from before there were proofs for it. -/
def Certificate.lacksEvidence (c : Certificate) : Reduction → Bool
  | .fold f => (c.foldEvidence f).isNone && !(f.armAllocations ++ f.endAllocations).isEmpty
  | _ => false

def Certificate.lacksFoldEvidence (c : Certificate) : Bool := c.rule.passes.any (·.reductions.any c.lacksEvidence)

/-- `empty` and `exhausted` get the outer model, since there may be no element. -/
def Reduction.checkAllocations (c : Certificate) (outer inner : Slots) (outerModel innerModel : Model) :
    Reduction → Check Unit
  | .fold f => if c.lacksEvidence (.fold f) then .ok () else within f.name do
    let ev := (c.foldEvidence f).getD {}
    Rulec.checkAllocations inner innerModel ev 1 f.armAllocations
    Rulec.checkAllocations outer outerModel ev (1 + f.armAllocations.length) f.endAllocations
  | _ => .ok ()

/-- It is a sum whose column can be negative. -/
def Tally.signed (t : Tally) (inner : Scope) : Bool := t.counted.isNone && (inner.get t.column).extent.low < 0

/-- A running sum fits int64. A signed one may leave its range on the way, so only a limit on the length bounds it. -/
def Tally.runningFits (t : Tally) (inner : Scope) (limits : List Rat) : Bool :=
  let column := (inner.get t.column).extent
  if t.signed inner then limits.any fun length => (Op.mul.extent column ⟨-length, length, 1⟩).fits
  else t.counted.isSome || (Op.add.extent (t.static inner).extent column).fits

def Tally.check (t : Tally) (inner : Scope) (limits : List Rat) : Check Unit := within t.name do
  checkBound inner [t.column]
  ensure (t.wellTyped inner ∧ (t.signed inner → limits ≠ [])) "types"
    "the column, type or range does not suit a count or sum"
  ensure ((t.static inner).extent.fits ∧ t.runningFits inner limits) "int64" "a value may not fit int64"

def Extreme.check (x : Extreme) (outer inner : Scope) : Check Unit := within x.name do
  checkBound inner (x.column :: x.filter.toList)
  checkBound outer x.empty.reads
  ensure (x.wellTyped outer inner) "types" "types or units do not agree"
  ensure (x.empty.allocations = []) "claim" "an allocate has no proofs here"
  ensure (x.empty.fits outer ∧ (x.static outer inner).extent.fits) "int64" "a value may not fit int64"

def Fold.check (f : Fold) (outer inner : Scope) : Check Unit := within f.name do
  let column := inner.get f.column
  checkBound inner [f.column]
  every (f.expressions outer inner) fun (e, scope) => checkBound scope e.reads
  ensure (f.wellTyped outer inner) "types" "types or units do not agree"
  ensure ((f.expressions outer inner).all (fun (e, scope) => e.fits scope)
    ∧ (f.accumulator outer inner).extent.fits ∧ (f.static outer inner).extent.fits
    ∧ f.keys.all fun a => f.keys.all fun b => (Expr.compare .lt a b).fits inner) "int64" "a value may not fit int64"
  ensure (column.type.values.all fun v => !column.possible v || (f.arms.lookup v).isSome) "fold" "a verdict has no arm"

/-- `limits` are those on the length of the list. -/
def Reduction.check (outer inner : Scope) (limits : List Rat) : Reduction → Check Unit
  | .tally t => t.check inner limits
  | .extreme x => x.check outer inner
  | .fold f => f.check outer inner

def Reduction.slot (r : Reduction) (outer inner : Slots) : Slot :=
  let static := r.static outer.scope inner.scope
  ⟨static, match r with
    | .tally t => if t.counted.isSome then 1 else (inner.get t.column).step
    | _ => (static.extent.scale : Rat)⁻¹⟩

/-- A column that compares in this way with the reduction's value, in every element. -/
def Reduction.bound (inner : Scope) : Reduction → Option (String × Cmp)
  | .tally t =>
    let column := (inner.get t.column).type
    let adds : Bool := match t.counted with
      | some v => v = .bool true && column.kind = .bool && !column.optional
      | none => !t.signed inner
    if adds then some (t.column, .le) else none
  | .extreme x => if x.filter.isNone then some (x.column, if x.greatest then .le else .ge) else none
  | .fold _ => none

def Reduction.boundFacts (r : Reduction) (outer inner : Slots) : List Fact :=
  (r.bound inner.scope).toList.flatMap fun (column, op) =>
    op.facts (inner.form column) ((r.slot outer inner).form r.name)

end Rulec
