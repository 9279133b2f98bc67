import Rulec.Check.Certificate
import Rulec.Check.Expr

/-! Checks a definition, and adds it to the model. -/

namespace Rulec

variable [Strings]

def Evidence.refutes (ev : Evidence) (m : Model) (key : String) (facts : List Fact) : Check Unit := do
  m.refutes { facts } (← need (ev.proofs.lookup key) "claim" s!"the proof {key} is missing")

def checkAllocation (slots : Slots) (m : Model) (ev : Evidence) (k : Nat) (t c s : String) : Check Unit := do
  ev.refutes m s!"allocate:{k}:total" (Cmp.lt.facts (slots.form t) (.const 0))
  ev.refutes m s!"allocate:{k}:part" (Cmp.lt.facts (slots.form c) (.const 0))
  ev.refutes m s!"allocate:{k}:whole" (Cmp.le.facts (slots.form s) (.const 0))
  ev.refutes m s!"allocate:{k}:share" (Cmp.gt.facts (slots.form c) (slots.form s))

/-- `known` are the facts that the definition's lemmas give. -/
def checkClaim (m : Model) (ev : Evidence) (known : List Fact) (x : String) (slot : Slot) (low high : Rat) :
    Check Unit := do
  ensure (slot.kind.ordered ∧ !slot.static.type.optional) "claim" "only a present, ordered value has a range"
  (if low ≤ slot.static.extent.low then .ok ()
    else ev.refutes m "below" (Cmp.lt.facts (slot.form x) (.const low) ++ known))
  (if slot.static.extent.high ≤ high then .ok ()
    else ev.refutes m "above" (Cmp.gt.facts (slot.form x) (.const high) ++ known))

def noStepProof : String := "the proof step is missing"

/-- Every value is a multiple of `unit`: plainly so, or because none lies between two multiples. -/
def checkOnStep (m : Model) (ev : Evidence) (x : String) (slot : Slot) (unit : Rat) : Check Unit :=
  let extent := slot.static.extent
  if !slot.kind.ordered || isMultiple slot.step unit || (extent.low = extent.high && isMultiple extent.low unit)
  then .ok () else do
    ensure (0 < unit) "types" "a step is not positive"
    let count := x ++ "#steps"
    let m ← m.declare [{ name := count, domain := .range (extent.low / unit).floor (extent.high / unit).floor }]
    let rest := (slot.form x).sub (.var count unit)
    m.refutes { box := [(x, slot.present)], facts := Cmp.gt.facts rest (.const 0) ++ Cmp.lt.facts rest (.const unit) }
      (← need (ev.proofs.lookup "step") "claim" noStepProof)

def remapChoice (x operand : String) (slot old : Slot) (pairs : List (Value × Value)) : List Alternative :=
  (pairs ++ if old.static.type.optional then [(Value.absent, Value.absent)] else []).map fun (v, w) =>
    { box := [(operand, .point (old.code v)), (x, .point (slot.code w))] }

/-- Gives the defined name its variable, and returns that variable's step. -/
def Definition.build (d : Definition) (slots : Slots) (m : Model) : Check (Rat × Model) :=
  let static := d.static slots.scope
  match d.expr with
  | .name x => do
    let slot : Slot := ⟨static, (slots.get x).step⟩
    let operand ← m.find x
    let domain := if d.type.optional then slot.orAbsent [operand.domain] else slot.domain
    let m ← m.declare [{ name := d.name, domain }]
    return (slot.step, m.assume (Cmp.eq.facts (.var d.name) (.var x)))
  | .literal v .. => do
    let slot : Slot := ⟨static, gcdOf [v.number]⟩
    ensure (0 < slot.step ∧ isMultiple v.number slot.step) "interval" "the value has no step"
    let domain := if d.type.optional then slot.orAbsent [.point (slot.code v)] else slot.domain
    let m ← m.declare [{ name := d.name, domain }]
    return (slot.step, m.assume (Cmp.eq.facts (.var d.name) (.const (slot.code v))))
  | .remap x pairs _ => do
    let slot : Slot := { static }
    let old := slots.get x
    ensure (old.static.type.values.all fun v => v = .absent || (pairs.lookup v).isSome) "types" "the remap is not total"
    let choice := (remapChoice d.name x slot old pairs).toArray
    return (1, ← m.declare [{ name := d.name, domain := slot.domain, choice }])
  | .compare op a b => do
    let left ← a.build slots d.name m 0
    let right ← b.build slots d.name left.model left.count
    return (1, ← right.model.compare d.name (a.type slots.scope).kind op a b left.form right.form)
  | e => do
    let built ← e.build slots d.name m 0
    let slot : Slot := ⟨static, built.form.step⟩
    ensure (!(e.type slots.scope).optional ∧ 0 < slot.step ∧ built.form.onStep slot.step)
      "interval" "the value has no step"
    let m ← built.model.declare [{ name := d.name, domain := slot.domain }]
    return (slot.step, m.assume (Cmp.eq.facts (slot.form d.name) built.form))

def Definition.check (d : Definition) (ev : Evidence) (known : List Fact) (slots : Slots) (m : Model) :
    Check (List (String × Slot) × Model) := do
  let static := d.static slots.scope
  checkBound slots.scope d.expr.reads
  ensure ((Item.define d).wellTyped slots.scope) "types" "types or units do not agree"
  ensure (ev.extent = if d.type.kind.ordered then some (static.extent.low, static.extent.high, static.extent.scale)
    else none)
    "interval" s!"the extent is {static.extent.low} to {static.extent.high} at scale {static.extent.scale}"
  ensure (d.expr.fits slots.scope) "int64" "a value may not fit int64"
  every d.expr.allocations.zipIdx fun ((t, c, s), k) => checkAllocation slots m ev (k + 1) t c s
  let (step, m) ← d.build slots m
  every d.claim.toList fun (low, high) => checkClaim m ev known d.name ⟨static, step⟩ low high
  (if d.binding then checkOnStep m ev d.name ⟨static, step⟩ (d.type.step.getD 1) else .ok ())
  return ([(d.name, ⟨static, step⟩)], m)

end Rulec
