import Rulec.Check.Context
import Rulec.Check.Reduction

/-! Checks the stages of a rule in turn: an item that runs once, or a pass over a list. -/

namespace Rulec

variable [Strings]

def Spread.slot (s : Spread) (outer : Slots) : Slot := { static := s.static outer.scope }

def Spread.check (s : Spread) (ctx : Context) (over : String) (inner : Scope) : Check Unit := within s.name do
  let outer := ctx.slots.scope
  checkBound outer [s.total, s.whole]
  checkBound inner [s.weight]
  ensure (s.wellTyped outer inner) "types" "the total or the weight does not suit a spread"
  ensure ({ step := s.whole, over, total := s.whole, part := s.weight } ∈ ctx.totals) "phase"
    s!"{s.whole} is not an earlier sum of {s.weight}"
  let (total, whole) := ((outer.get s.total).extent, (outer.get s.whole).extent)
  ensure (Extent.fits ⟨0, total.high * whole.high, whole.scale⟩) "int64" "a value may not fit int64"

def Certificate.checkSteps (c : Certificate) (outer slots : Slots) (m : Model) : List Step → Check (Slots × Model)
  | [] => .ok (slots, m)
  | .item item :: rest => do
    let (slots, m) ← item.add (c.evidence item) [] slots m
    c.checkSteps outer slots m rest
  | .spread s :: rest => do
    let bound := [(s.name, s.slot outer)]
    let m ← m.declareSlots bound
    c.checkSteps outer (slots.add bound) (m.assume (Cmp.le.facts (.var s.name) (outer.form s.total))) rest

/-- `again` says whether a later pass is over the same list. Only then does this one give its bounds. -/
def Certificate.checkPass (c : Certificate) (ctx : Context) (p : Pass) (again : Bool) : Check Context := do
  let (outer, element) := (ctx.slots, ctx.enter c.rule p.over)
  ensure ((Stage.pass p).names.Nodup ∧ p.spreads.all (·.total ∉ (Stage.pass p).names)) "names" "a name is bound twice"
  every p.spreads (·.check ctx p.over element.slots.scope)
  let (inner, m) ← c.checkSteps outer element.slots element.model p.steps
  every p.reductions fun r => do
    r.check outer.scope inner.scope (c.rule.lengthLimits p.over)
    r.checkAllocations c outer inner ctx.model m
  let m := m.assume (if again then p.reductions.flatMap (·.boundFacts outer inner) else [])
  let bound := p.reductions.map fun r => (r.name, r.slot outer inner)
  return { ctx with
    slots := outer.add bound, model := ← (ctx.model.hide m).declareSlots bound
    lists := extend ctx.lists [(p.over, ⟨inner, m⟩)] }

def Certificate.checkOnce (c : Certificate) (ctx : Context) (item : Item) : Check Context := do
  let known ← within item.title (ctx.checkLemmas c.rule (c.evidence item).lemmas)
  let (slots, model) ← item.add (c.evidence item) known ctx.slots ctx.model
  return { ctx with slots, model }

def Stage.isOver (list : String) : Stage → Bool
  | .once _ => false
  | .pass p => p.over = list

def Stage.check (c : Certificate) (ctx : Context) (later : List Stage) : Stage → Check Context
  | .once item => c.checkOnce ctx item
  | .pass p => c.checkPass ctx p (later.any (·.isOver p.over))

def Certificate.checkStage (c : Certificate) (ctx : Context) (stage : Stage) (later : List Stage) : Check Context := do
  ensure (ctx.totals.all fun t => t.total ∉ stage.names && t.part ∉ stage.names) "names" "a name is bound twice"
  ensure (stage.totals.all (·.part ∈ c.rule.perElement)) "phase" "a column is no value of the elements"
  let next ← stage.check c ctx later
  return { next with totals := ctx.totals ++ stage.totals }

def Certificate.checkStages (c : Certificate) (ctx : Context) : List Stage → Check Context
  | [] => .ok ctx
  | stage :: rest => do c.checkStages (← c.checkStage ctx stage rest) rest

end Rulec
