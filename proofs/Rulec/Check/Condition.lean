import Rulec.Check.Rule

/-! The model at each constraint or guard that runs once, in which evidence can show that a call meets it. -/

namespace Rulec

structure Condition where
  name : String
  /-- Has the condition's variable, and does not yet assume that it is true. -/
  model : Model
  /-- Holds if it is not true. -/
  broken : Box

variable [Strings]

/-- The condition that the stage is, if it is one. -/
def Certificate.conditionAt (c : Certificate) (ctx : Context) : Stage → Check (List Condition)
  | .pass _ => .ok []
  | .once item => if item.isCondition then do
      let known ← ctx.checkLemmas c.rule (c.evidence item).lemmas
      let (bound, m) ← item.check (c.evidence item) known ctx.slots ctx.model
      let slots := ctx.slots.add bound
      let broken := [(item.title, Cell.noneOf [.bool true])]
      ensure (slots.reads broken) "types" "a constraint or guard is not a bool"
      return [⟨item.title, m, slots.box broken⟩]
    else .ok []

def Stage.isCondition : Stage → Bool
  | .once item => item.isCondition
  | .pass _ => false

def Certificate.conditionsAlong (c : Certificate) (ctx : Context) : List Stage → Check (List Condition)
  | [] => .ok []
  | stage :: rest => if (stage :: rest).all (!·.isCondition) then .ok [] else do
    return (← c.conditionAt ctx stage) ++ (← c.conditionsAlong (← c.checkStage ctx stage rest) rest)

@[nospecialize] def Certificate.conditions (c : Certificate) : Check (List Condition) := do
  c.conditionsAlong (← c.start) c.stages

/-- The pass refuses no call whose list is empty. -/
def Pass.takesEmpty (p : Pass) : Bool :=
  p.spreads.isEmpty && p.reductions.all fun | .tally t => t.admits [] | _ => true

end Rulec
