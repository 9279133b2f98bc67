import Rulec.Check.Item

/-! What the check knows between two stages of a rule, and the lemmas that carry facts from elements to totals. -/

namespace Rulec

/-- The names and the model of an element, as the last pass over its list left them. -/
structure Element where
  slots : Slots := fun _ => none
  model : Model := {}

/-- A sum, a count or a spread, as an equation: the parts of a list's elements add up to the total. -/
structure Total where
  step : String
  over : String
  (total part : String)
  /-- Whether a part is 1 for `true` and 0 for any other value. -/
  counts : Bool := false
  /-- Whether the parts are shares, which are never negative. -/
  shares : Bool := false
  deriving DecidableEq

def Tally.total (t : Tally) (over : String) : Total :=
  { step := t.name, over, total := t.name, part := t.column, counts := t.counted.isSome }

def Spread.asTotal (s : Spread) (over : String) : Total :=
  { step := s.name, over, total := s.total, part := s.name, shares := true }

def Stage.totals : Stage → List Total
  | .once _ => []
  | .pass p => p.spreads.map (·.asTotal p.over) ++ p.reductions.filterMap fun
    | .tally t => if t.counted.all (· = .bool true) then some (t.total p.over) else none
    | _ => none

structure Context where
  /-- The names that are bound once. -/
  slots : Slots
  /-- Has no variable or fact of any element. -/
  model : Model
  lists : String → Element := fun _ => {}
  totals : List Total := []

/-- The names and the model with which a pass over the list would begin. -/
def Context.enter (ctx : Context) (rule : Rule) (list : String) : Element :=
  ⟨overlay rule.perElement (ctx.lists list).slots ctx.slots, ctx.model.reveal (ctx.lists list).model⟩

/-- The name is never absent, and is a `bool` if it is counted and otherwise ordered. -/
def Slots.adds (slots : Slots) (x : String) (counts : Bool) : Bool :=
  (slots.scope x).any fun s => !s.type.optional && if counts then s.type.kind = .bool else s.type.kind.ordered

/-- The weighted sum of the parts, and that of the totals. -/
def Context.weigh (ctx : Context) (inner : Slots) (over : String) : List (String × Rat) → Check (Form × Form)
  | [] => .ok ({}, {})
  | (step, weight) :: rest => do
    let t ← need (ctx.totals.find? fun t => t.step = step && t.over = over) "lemma"
      s!"{step} is no earlier sum, count of true or spread over {over}"
    ensure (ctx.slots.adds t.total false ∧ inner.adds t.part t.counts) "lemma" s!"{step} has no parts that add up"
    let (parts, totals) ← ctx.weigh inner over rest
    return (parts.addScaled weight (inner.form t.part), totals.addScaled weight (ctx.slots.form t.total))

/-- The facts about totals that these lemmas prove. -/
def Context.checkLemmas (ctx : Context) (rule : Rule) : List Lemma → Check (List Fact)
  | [] => .ok []
  | lemma :: rest => do
    ensure (lemma.weights ≠ []) "lemma" "a lemma has no weights"
    let element := ctx.enter rule lemma.over
    let (parts, totals) ← ctx.weigh element.slots lemma.over lemma.weights
    element.model.refutes { facts := Cmp.gt.facts parts (.const 0) } lemma.tree
    return Cmp.le.facts totals (.const 0) ++ (← ctx.checkLemmas rule rest)

end Rulec
