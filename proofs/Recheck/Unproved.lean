import Recheck.Reservations

/-! Runs the check on a certificate that has no usable evidence for some claims, and lists those claims.

An older certificate has no proof that a binding is on its step, and none for an `allocate` in a fold. Nor is
there one for a `claim` line that rulec left undecided. Such a claim is tried on a few calls. One that breaks it fails
the certificate, and otherwise it is listed as not proved. -/

namespace Recheck

open Rulec

/-- The certificate without the claim that this binding is on its step. -/
def withoutStepClaim (c : Certificate) (name : String) : Certificate :=
  let item : Item → Item
    | .define d => .define { d with binding := d.binding && d.name ≠ name }
    | other => other
  { c with stages := c.stages.map fun
    | .once i => .once (item i)
    | .pass p => .pass { p with steps := p.steps.map fun | .item i => .item (item i) | other => other } }

/-- Checks the certificate, less each claim that it cannot prove. Returns what passed, and the bindings whose claims
were left out. The proof of `finish` does not cover a held string that flows into a tested value. -/
partial def checkProvable (c : Certificate) (bindings : List String := []) : Check (Certificate × List String) := do
  let .error failure := c.check | return (c, bindings)
  if failure.why = noStepProof ∧ failure.location ∉ bindings then
    return ← checkProvable (withoutStepClaim c failure.location) (bindings ++ [failure.location])
  let some ev := c.machine | throw failure
  unless failure.why = classTooCoarse ∧ ev.machine.held.any (·.type.kind = .string) ∧ "finish" ∉ ev.undecided do
    throw failure
  checkProvable { c with machine := some { ev with undecided := "finish" :: ev.undecided } } bindings

/-- The value at this position among those that the input admits, or the last if there are too few. -/
def sampleValue (d : Decl) (position : Nat) : Value :=
  let present := d.type.values.filter (· ≠ .absent)
  if d.type.kind.ordered then .num (min (d.low + position * d.step) d.high)
  else present.getD (min position (present.length - 1)) (.text "")

/-- The calls that reach the rows, and four with one element in each list and every value at its first, second,
third or last. -/
def sampleCalls (c : Certificate) : List Call :=
  c.sets.flatMap (·.2.reach.filterMap (·.call?)) ++ [0, 1, 2, 2 ^ 64].map fun position =>
    let record (decls : List Decl) := extend (fun _ => .absent) (decls.map fun d => (d.name, sampleValue d position))
    { inputs := record c.inputs, lists := fun _ => [record c.fields] }

def tryBindings (bindings : List String) (outcome : Outcome) : Check Unit :=
  every outcome.visits fun visit => do
    let .define d := visit.item | return
    within d.name <| ensure (d.name ∈ bindings → isMultiple (d.expr.eval visit.env).number (d.type.step.getD 1))
      "claim" "a call gives it a value between two steps"

def tryClaims (claims : List (String × Rat × Rat)) (outcome : Outcome) : Check Unit :=
  every outcome.visits fun visit => do
    let .define d := visit.item | return
    let value := (d.expr.eval visit.env).number
    ensure ((claims.lookup d.name).all fun (low, high) => low ≤ value && value ≤ high)
      "claim" "a call breaks a claim or the range of an output"

def tryAllocations (walk : Walk) : Check Unit := every walk.pass.reductions fun r => do
  let .fold f := r | return
  let tried := (walk.env, f.endAllocations) :: walk.elements.map (·, f.armAllocations)
  every tried fun (env, allocations) => every allocations fun (t, c, s) =>
    let (total, part, whole) := ((env t).number, (env c).number, (env s).number)
    within f.name <| ensure (0 ≤ total ∧ 0 ≤ part ∧ 0 < whole ∧ part ≤ whole)
      "claim" "a call breaks the conditions of allocate"

/-- The document with the certificate that passed, and a reservation for each binding that is not proved. -/
def prove (doc : Document) : Check (Document × List Reservation) := do
  let (c, bindings) ← checkProvable doc.certificate
  let claims := doc.entries.filterMap fun entry => entry.undecided.map (entry.title, ·)
  if bindings ≠ [] ∨ claims ≠ [] ∨ c.lacksFoldEvidence then
    let indexed := c.runner.indexed
    every ((sampleCalls c).filter c.rule.admits) fun call => do
      let outcome := indexed.run call
      tryBindings bindings outcome
      tryClaims claims outcome
      if c.lacksFoldEvidence then every outcome.walks tryAllocations
  return ({ doc with certificate := c }, bindings.map fun name => .notProved s!"that {name} is on its input's step")

end Recheck
