import Rulec.Check.Rule

/-! The model at each `constraint` step, in which evidence can show that a call meets it. -/

namespace Rulec

structure Condition where
  name : String
  /-- Has the constraint's variable, and does not yet assume that it is true. -/
  model : Model
  /-- Holds if it is not true. -/
  broken : Box

variable [Strings]

def conditionsAlong (slots : Slots) (m : Model) : List (Item × Evidence) → Check (List Condition)
  | [] => .ok []
  | (item, ev) :: rest =>
    if ((item, ev) :: rest).all (!·.1.isConstraint) then .ok [] else do
      let (bound, m) ← item.check ev slots m
      let slots := slots.add bound
      let broken := [(item.title, Cell.noneOf [.bool true])]
      ensure (item.isConstraint → slots.reads broken) "types" "a constraint is not a bool"
      let later ← conditionsAlong slots (item.assume slots m) rest
      return if item.isConstraint then ⟨item.title, m, slots.box broken⟩ :: later else later

@[nospecialize] def Certificate.conditions (c : Certificate) : Check (List Condition) := do
  conditionsAlong c.inputSlots (← c.checkInputs) (c.items .before)

end Rulec
